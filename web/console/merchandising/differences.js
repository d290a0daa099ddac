// Versions of one item side by side, in every field that differs.

import { count, counted, languageName } from "../format.js";
import { named, products } from "../lookup.js";
import { moment, wallClockName } from "../time.js";
import { h } from "../ui/element.js";
import { pictured } from "../ui/goods.js";
import { table } from "../ui/table.js";
import { interestInWords, shoppersInWords, traitsInWords } from "./audience.js";
import { fingerprint, isSame } from "./compare.js";
import { elementName, fieldName } from "./field-names.js";
import { find } from "./items.js";
import { layoutName, sourceName } from "./kinds/layouts.js";
import { ACTIONS, targetInWords } from "./kinds/rules.js";
import { listsInWords } from "./lists.js";
import { marketsInWords } from "./markets.js";
import { ALTERNATIVES, only } from "./merge.js";

/** @import { Item, Merchandising } from "../types.js" */
/** @import { Content } from "../ui/element.js" */
/** @typedef {{ name: string, value: any }} Field */

const BY_LOCALE = ["names", "texts", "titles"];
const PRODUCT_LISTS = ["productIds", "relatedProductIds"];
const MOST_PRODUCTS = 50;

/** @param {boolean} [isSo] */
const yesOrNo = (isSo) => (isSo ? "Yes" : "No");
/** @param {string} [text] @param {(text: string) => Content} [show] */
const orNone = (text, show = (text) => h("bdi", {}, text)) => (text ? show(text) : "None");
/** @param {unknown} value */
const orUsual = (value) =>
  value === undefined ? "As usual" : typeof value === "boolean" ? yesOrNo(value) : `${value}`;

/** @param {Item} attribute Of a filter, or of a mixcard. */
const attributeInWords = ({ name, values, coefficient }) => `${name} ${values?.join(" or ") ?? `× ${coefficient}`}`;

/** How a field's value reads, unless it is a plain text or number. @type {Record<string, (value: any, document: Merchandising) => Content>} */
const VALUES = {
  action: (action) => ACTIONS[action]?.verb,
  target: targetInWords,
  audience: (audience) => interestInWords(audience) || "Anything",
  shoppers: shoppersInWords,
  traits: (traits = []) => traitsInWords(traits) || "Any",
  rows: sourceName,
  markets: (markets) => marketsInWords(markets) || "All",
  lists: (lists) => listsInWords(lists) || "As usual",
  attributes: (attributes = []) => orNone(attributes.map(attributeInWords).join(", ")),
  arms: () => "In the experiment",
  start: (minute) => orNone(minute, wallClockName),
  end: (minute) => orNone(minute, wallClockName),
  startTime: (time) => orNone(time, moment),
  endTime: (time) => orNone(time, moment),
  stopTime: (time) => orNone(time, moment),
  campaign: (id, document) => orNone(id, () => find(document, "campaigns", id)?.name || id),
  layout: (id, document) => (id ? layoutName(id, document) : "As usual"),
  replaces: (id, document) => layoutName(id, document),
  imageUrl: (link) => orNone(link, () => pictured(link, link, "")),
  public: (isPublic) => (isPublic === undefined ? "As usual" : isPublic ? "Published" : "Withdrawn"),
  ...Object.fromEntries(["paused", "onSale", "excludePurchased", "unpersonalised"].map((name) => [name, yesOrNo])),
  ...Object.fromEntries(
    ["groupShare", "collectionRow", "clickWeight", "conversionWeight", "personalWeight"].map((name) => [name, orUsual]),
  ),
  ...Object.fromEntries(
    ["row", "column", "count", "strength", "slots", "weight"].map((name) => [
      name,
      (/** @type {number} */ value) => orUsual(value || undefined),
    ]),
  ),
};

/**
 * Lists every field of an object under its label, however deep it lies.
 * @param {Item} object @param {string} name Of the object, or of its list. @param {string} [element] Such as "Row 2".
 * @returns {[string, Field][]}
 */
function fieldsOf(object, name, element = "") {
  const label = (/** @type {string} */ own) => (element ? `${element}: ${own[0].toLowerCase()}${own.slice(1)}` : own);
  const alternatives = ALTERNATIVES[name] ?? [];
  /** @type {[string, Field][]} */
  const fields = [];
  // An element has a line of its own even if all of it is as usual, so that adding one shows.
  if (name === "rows" || name === "arms")
    fields.push([element, { name, value: { ...only(object, alternatives), is: true } }]);
  else if (alternatives.length) fields.push([label(fieldName(name)), { name, value: only(object, alternatives) }]);
  for (const [field, value] of Object.entries(object)) {
    if (["id", "slug", ...alternatives].includes(field)) continue;
    if (BY_LOCALE.includes(field)) {
      for (const [locale, text] of Object.entries(value))
        fields.push([label(`${fieldName(field.slice(0, -1))} in ${languageName(locale)}`), { name: "", value: text }]);
    } else if (field === "rows" || field === "arms") {
      for (const [index, each] of value.entries()) fields.push(...fieldsOf(each, field, elementName(field, index)));
    } else if (value && typeof value === "object" && !Array.isArray(value))
      fields.push(...fieldsOf(value, field, element));
    else fields.push([label(fieldName(field)), { name: field, value }]);
  }
  return fields;
}

/** @param {string} title @param {string[]} ids */
function productList(title, ids) {
  const chips = ids.slice(0, MOST_PRODUCTS).map((id) => h("li", {}, named(products, id, "label")));
  const more = ids.length > MOST_PRODUCTS && h("li", {}, `and ${count(ids.length - MOST_PRODUCTS)} more`);
  return ids.length > 0 && h("div", {}, title && h("small", {}, title), h("ul", "chips", chips, more));
}

/** @param {string[]} ids @param {string[]} before */
function productChanges(ids, before) {
  const [had, has] = [new Set(before), new Set(ids)];
  const isReordered = !isSame(
    before.filter((id) => has.has(id)),
    ids.filter((id) => had.has(id)),
  );
  return [
    counted(ids.length, "product"),
    productList("Added", [...has.difference(had)]),
    productList("Removed", [...had.difference(has)]),
    isReordered && productList("In a new order", ids),
  ];
}

/** @param {Field} field @param {Merchandising} document @returns {Content} */
function valueInWords({ name, value }, document) {
  if (PRODUCT_LISTS.includes(name)) return value?.length ? productList("", value) : "None";
  if (value === undefined && (name === "rows" || name === "arms")) return "None";
  if (Object.hasOwn(VALUES, name)) return VALUES[name](value ?? (name in ALTERNATIVES ? {} : undefined), document);
  return orNone(fingerprint(value) && [value].flat().join(", "));
}

/**
 * With one version, it lists all that is set in it. Lists of products are compared with the first version's.
 * @param {[title: string, item: Item | undefined][]} versions
 * @param {Merchandising[]} documents These have the names of whatever the versions refer to.
 */
export function differences(versions, ...documents) {
  const names = { ...documents[0] };
  for (const list of /** @type {const} */ (["layouts", "collections", "mixcards", "banners", "campaigns"]))
    Object.assign(names, { [list]: documents.flatMap((document) => /** @type {Item[]} */ (document[list])) });
  const columns = versions.map(([title, item]) => ({ title, item, fields: new Map(item && fieldsOf(item, "")) }));
  const present = columns.filter(({ item }) => item);
  const lines = [...new Map(present.flatMap(({ fields }) => [...fields]))].filter(([label, { name }]) => {
    const values = new Set(present.map(({ fields }) => fingerprint(fields.get(label)?.value, name)));
    return values.size > 1 || (present.length === 1 && !values.has(""));
  });
  /** @param {(typeof columns)[0]} column @param {[string, Field]} line */
  const cell = ({ item, fields }, [label, { name }]) => {
    const value = fields.get(label)?.value;
    if (!item) return h("em", "muted", "Deleted");
    if (!PRODUCT_LISTS.includes(name) || item === present[0].item) return valueInWords({ name, value }, names);
    return productChanges(value ?? [], present[0].item?.[name] ?? []);
  };
  if (!lines.length) return h("p", "muted", "Nothing differs.");
  const node = table(
    "Differences",
    [
      { title: "What", cell: ([label]) => h("strong", {}, label) },
      ...columns.map((column) => ({
        title: column.title,
        cell: (/** @type {[string, Field]} */ line) => cell(column, line),
      })),
    ],
    lines,
  );
  node.classList.add("differences");
  return node;
}

/** One change to an item, which may be its making or its deletion. @param {Item | undefined} before @param {Item | undefined} after @param {Merchandising[]} documents */
export function beforeAndAfter(before, after, ...documents) {
  /** @type {[string, Item | undefined][]} */
  const versions = [
    ["Before", before],
    ["After", after],
  ];
  return differences(
    versions.filter(([, item]) => item),
    ...documents,
  );
}
