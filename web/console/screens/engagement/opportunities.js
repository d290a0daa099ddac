import { freshId, percent } from "../../format.js";
import { named, products } from "../../lookup.js";
import { loadPublished } from "../../merchandising/document.js";
import { ACTIONS, newRule, ruleState } from "../../merchandising/kinds/rules.js";
import { isASingleList, listsInWords } from "../../merchandising/lists.js";
import { KEPT_THEIRS, publish } from "../../merchandising/publish.js";
import { linkTo } from "../../place.js";
import { may } from "../../session.js";
import { fill, h } from "../../ui/element.js";
import { action, toast } from "../../ui/feedback.js";
import { empty, panel } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { figures } from "./columns.js";
import { loadReport } from "./subjects.js";

/** @import { Engagement, Merchandising, Rule } from "../../types.js" */
/** @import { Filter } from "./index.js" */

/** Of each list, so that both are in sight. The CSV has more. */
const ROWS = 10;

/**
 * Publishes a rule for the product in one click, and then offers to take it back.
 * @param {"RULE_ACTION_BOOST" | "RULE_ACTION_BURY"} kind @param {Engagement} row @param {Merchandising} published
 * @param {string[]} lists The list that the report is of, or none for home pages.
 */
function oneClick(kind, { productId, title }, published, lists) {
  const { verb, done, icon } = ACTIONS[kind];
  const node = h("span", "actions");
  /** @param {Rule} rule */
  const link = (rule) => h("a", { href: linkTo(`rules/${rule.id}`), class: "badge good" }, done);
  const offer = () => action(verb, add, { kind: "small", icon, label: `${verb} ${title}` });

  // Every press publishes the same rule, so that one whose answer was lost leaves no duplicate.
  const rule = { ...newRule({ action: kind, productId }), lists, id: freshId(`${verb} ${title}`) };

  async function remove() {
    const removed = await publish([{ list: "rules", id: rule.id, before: rule }], "Undone");
    if (removed?.length) fill(node, offer()).querySelector("button")?.focus();
    else if (removed) toast(KEPT_THEIRS);
  }

  async function add() {
    if (!(await publish([{ list: "rules", id: rule.id, after: rule }], "From the engagement report"))) return;
    fill(node, link(rule), action("Undo", remove, { kind: "small" }))
      .querySelector("button")
      ?.focus();
    toast(`${done} on ${listsInWords(lists) || "every shopper’s page"}.`);
  }

  const isHere = (/** @type {Rule} */ rule) => (rule.lists.length ? rule.lists : ["home"]).includes(lists[0] ?? "home");
  const existing = published.rules
    .filter((rule) => rule.action === kind && rule.target.productId === productId && isHere(rule))
    .find((rule) => ruleState(rule, published) === "Live");
  return fill(node, existing ? link(existing) : offer());
}

/** @param {Filter} filter */
export async function opportunities(filter) {
  const [report, published] = await Promise.all([
    loadReport(filter, ROWS),
    may("PUT /v1/merchandising") ? loadPublished() : undefined,
  ]);
  const { impressions, views, orders, conversion, revenue } = figures(report.currency);
  const average = percent(report.totals.ordersPerView);
  const lists = [filter.context].filter(isASingleList);
  /** @param {string} title @param {string} lead @param {Engagement[]} rows @param {"RULE_ACTION_BOOST" | "RULE_ACTION_BURY"} kind */
  const list = (title, lead, rows, kind) => {
    if (!rows.length)
      return panel({ title, lead }, empty("check", "Nothing stands out", "No product meets the bar in this period."));
    const product = { title: "Product", cell: (/** @type {Engagement} */ row) => named(products, row.productId) };
    const remedy = published !== undefined && {
      title: "",
      cell: (/** @type {Engagement} */ row) => oneClick(kind, row, published.merchandising, lists),
    };
    return panel(
      { title, lead },
      table(`${title}: products`, [product, impressions, views, orders, conversion, revenue, remedy], rows),
    );
  };
  return [
    list(
      "Sells well, rarely shown",
      `They convert at 1.5 times or more the average of ${average}, yet few shoppers see them.`,
      report.sellingRarelyShown,
      "RULE_ACTION_BOOST",
    ),
    list(
      "Viewed a lot, rarely bought",
      `They convert at under half the average of ${average}. Check their price, pictures and sizes.`,
      report.viewedRarelyBought,
      "RULE_ACTION_BURY",
    ),
  ];
}
