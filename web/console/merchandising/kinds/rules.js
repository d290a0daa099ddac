import { freshId } from "../../format.js";
import { brands, cards, categories, named, products } from "../../lookup.js";
import { h } from "../../ui/element.js";
import {
  bind,
  choiceField,
  fieldRow,
  numberField,
  selectField,
  sliderField,
  textField,
  varying,
} from "../../ui/fields.js";
import { panel, stack, twoLines } from "../../ui/parts.js";
import { pickOne } from "../../ui/picker.js";
import { audienceInWords, audiencePanel, everyone } from "../audience.js";
import { anyProduct, filterFields, filterInWords } from "../filter.js";
import { LIST_KINDS, listsField, listsInWords } from "../lists.js";
import { firstMarket } from "../markets.js";
import { always, startOf, stateOf, timingInWords, timingPanel } from "../timing.js";

/** @import { Merchandising, Rule, Target } from "../../types.js" */
/** @import { IconName } from "../../ui/icon.js" */
/** @import { Source } from "../../ui/picker.js" */
/** @import { Kind } from "../items.js" */

const PIN = "RULE_ACTION_PIN";
const HIDE = "RULE_ACTION_HIDE";
const USUAL_STRENGTH = 3;

/** @type {Record<string, { verb: string, done: string, icon: IconName, hint: string }>} */
export const ACTIONS = {
  RULE_ACTION_PIN: { verb: "Pin", done: "Pinned", icon: "rules", hint: "To a place" },
  RULE_ACTION_BOOST: { verb: "Boost", done: "Boosted", icon: "up", hint: "Show it more" },
  RULE_ACTION_BURY: { verb: "Bury", done: "Buried", icon: "down", hint: "Show it less" },
  RULE_ACTION_HIDE: { verb: "Hide", done: "Hidden", icon: "hide", hint: "Never show it" },
};

const ACTION_NAMES = /** @type {Rule["action"][]} */ (Object.keys(ACTIONS));

/** @type {[Exclude<keyof Target, "filter">, string, Source][]} */
const TARGETS = [
  ["productId", "Product", products],
  ["brand", "Brand", brands],
  ["category", "Category", categories],
  ["cardId", "Collection card", cards],
];

/** @param {Target} target */
const aimOf = (target) => TARGETS.find(([field]) => target[field]) ?? TARGETS[0];

/** @param {Record<string, string>} given @returns {Rule} */
export function newRule({ action, productId = "", cardId = "", interestId, campaign, row, column }) {
  const target = { productId, cardId, brand: "", category: "" };
  const place = action === PIN ? { row: Number(row) || 0, column: Number(column) || 0 } : { row: 0, column: 0 };
  return {
    id: "",
    name: "",
    action: ACTION_NAMES.find((known) => known === action) ?? PIN,
    target,
    audience: everyone(interestId),
    timing: always(campaign),
    ...place,
    count: 0,
    strength: 0,
    lists: [],
  };
}

/** @param {Rule} rule @param {Merchandising} document */
export const ruleState = (rule, document) => stateOf(rule.timing, document);

/** @param {Target} target @param {"shown" | "label"} part */
function targetName(target, part) {
  if (target.filter) return filterInWords(target.filter);
  const [field, , source] = aimOf(target);
  return named(source, target[field], part);
}

/** @param {Target} target */
export const targetInWords = (target) =>
  target.brand || target.category || target.filter
    ? twoLines(targetName(target, "label"), target.filter ? "Products" : aimOf(target)[1])
    : targetName(target, "shown");

/** @param {Rule} rule */
function effect({ action, row, column, strength, lists = [] }) {
  if (action === PIN && lists.length && !lists.includes("home")) return `Pin to place ${column || 1}`;
  if (action === PIN) return `Pin to ${row ? `row ${row}` : "a fitting row"}, place ${column || 1}`;
  return action === HIDE ? "Hide" : `${ACTIONS[action].verb} ${Number((strength || USUAL_STRENGTH).toFixed(1))} times`;
}

/** @param {Rule} rule @param {keyof Target} aim */
function effectFields(rule, aim) {
  if (rule.action === HIDE)
    return h("p", "muted", "It stays off pages, landing lists and related products, whatever other rules say.");
  if (rule.action !== PIN) {
    const bound = { get: () => rule.strength || USUAL_STRENGTH, set: bind(rule, "strength").set };
    return sliderField("Strength", bound, {
      min: 1.5,
      max: 20,
      step: 0.5,
      show: (strength) => `${strength} times`,
      hint: "Its score is multiplied or divided by this, so it still has to suit the shopper.",
    });
  }
  const rows = Array.from(
    { length: 11 },
    (_, row) => /** @type {const} */ ([row, row ? `Row ${row}` : "First that fits it"]),
  );
  return fieldRow(
    selectField("Row", bind(rule, "row"), rows),
    numberField("Place in the row", bind(rule, "column"), { min: 1, max: 50, placeholder: 1 }),
    ["brand", "category", "filter"].includes(aim) &&
      numberField("How many products", bind(rule, "count"), { min: 1, max: 50, placeholder: 1 }),
  );
}

/** @param {Rule} rule @param {Merchandising} document */
function form(rule, document) {
  /** @type {{ aim: keyof Target }} */
  const choice = { aim: rule.target.filter ? "filter" : aimOf(rule.target)[0] };
  const hasLists = () => rule.action !== HIDE && choice.aim !== "cardId";
  const where = varying(
    () => hasLists() && panel("Where", listsField("On these lists (home pages, if none is ticked)", rule, LIST_KINDS)),
  );
  const details = varying(() => effectFields(rule, choice.aim));
  const picker = varying(() => [
    rule.target.filter && filterFields(rule.target.filter, rule.action === HIDE),
    TARGETS.map(
      ([field, label, source]) =>
        field === choice.aim &&
        pickOne(`Which ${label.toLowerCase()}`, source, bind(rule.target, field), { required: true }),
    ),
  ]);
  const redraw = () => {
    if (!hasLists()) rule.lists = [];
    for (const part of [picker, details, where]) part.redraw();
  };
  const actionChanged = () => {
    Object.assign(rule, { row: 0, column: 0, count: 0, strength: 0 });
    if (rule.target.filter && rule.action === HIDE) rule.target.filter.excludePurchased = false;
    redraw();
  };
  const aimChanged = () => {
    const filter = choice.aim === "filter" ? anyProduct() : undefined;
    Object.assign(rule, { target: { ...newRule({}).target, filter }, count: 0 });
    redraw();
  };
  const what = stack(
    choiceField(
      "Action",
      bind(rule, "action", actionChanged),
      ACTION_NAMES.map((action) => [action, ACTIONS[action].verb, ACTIONS[action].hint]),
    ),
    choiceField("Applies to a", bind(choice, "aim", aimChanged), [
      ...TARGETS.map(([field, label]) => /** @type {const} */ ([field, label])),
      ["filter", "Filter"],
    ]),
    picker.node,
    details.node,
    textField("Name", bind(rule, "name"), { maxlength: 120, hint: "Optional. Only your team sees it." }),
  );
  return [panel("What", what), where.node, audiencePanel(rule), timingPanel(rule, document)];
}

/** @type {Kind<Rule>} */
export const rules = {
  list: "rules",
  noun: "rule",
  lead: "Hide beats pin, which beats boost and bury. No rule shows what is sold out.",
  advice: "Pin a launch to the top, boost a brand for a week, or hide what should not be promoted.",
  blank: newRule,
  newId: ({ name, action, target }) => freshId(name || `${ACTIONS[action].verb} ${target[aimOf(target)[0]]}`),
  title: (rule) => rule.name || [`${ACTIONS[rule.action].verb} `, targetName(rule.target, "label")],
  facts: (rule, document) => [
    ["Does", [effect(rule), listsInWords(rule.lists)].filter(Boolean).join(" on ")],
    ["To", targetInWords(rule.target)],
    ["For", audienceInWords(rule.audience)],
    ["When", timingInWords(rule.timing, document)],
  ],
  state: ruleState,
  warnedState: "No effect",
  form,
  previewAt: ({ timing, audience }, document) => ({
    localTime: startOf(timing, document),
    market: firstMarket(audience ?? {}, document.campaigns.find(({ id }) => id === timing?.campaign) ?? {}),
  }),
};
