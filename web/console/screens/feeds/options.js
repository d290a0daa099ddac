// What a file may need to be told about itself: the options of `vitrine import`.

import { call } from "../../api.js";
import { words } from "../../format.js";
import { timeZone } from "../../session.js";
import { h } from "../../ui/element.js";
import { bind, checkField, fieldRow, selectField, textField, varying } from "../../ui/fields.js";
import { stack } from "../../ui/parts.js";
import { LABELS } from "./labels.js";
import { commaList, entry } from "./bindings.js";

/** @import { FeedSetup, ImportOptions } from "../../types.js" */
/** @import { Content } from "../../ui/element.js" */
/** @import { Bound } from "../../ui/fields.js" */

export const CATALOG = "FEED_KIND_CATALOG";
export const EVENTS = "FEED_KIND_EVENTS";
/** @type {[FeedSetup["kind"], string, string][]} */
export const KINDS = [
  [CATALOG, "Products", "A catalogue or a translation"],
  [EVENTS, "Orders or events", "What shoppers did"],
];

const PRODUCT_TEXT = ["title", "category", "brand", "url", "image_url"];
const CATALOG_COLUMNS = [
  ["id", "group_id", "sku"],
  PRODUCT_TEXT,
  ["price", "sale_price", "cost", "currency", "availability", "tags"],
].flat();
const EVENT_COLUMNS = [
  ["timestamp", "type", "product_id", "user_id", "visitor_id"],
  ["order_id", "order_status", "quantity", "price", "currency"],
].flat();
const EVENT_TYPES = ["view", "add_to_cart", "purchase", "refund", "return", "cancel"];
const ENCODINGS = ["windows-1252", "windows-1250", "windows-1251", "iso-8859-15", "shift_jis", "gbk", "big5", "euc-kr"];

/** The options of a file that says nothing else: it is in the shop's currency and time zone. */
export async function defaultOptions() {
  const { currency } = await call("GET /v1/catalog");
  /** @type {ImportOptions} */
  const options = {
    full: false,
    noFinalNewline: false,
    fillCatalog: false,
    shortRows: false,
    currency,
    timezone: timeZone(),
    locale: "",
    market: "",
    dateOrder: "",
    decimal: "",
    encoding: "",
    categorySeparator: "",
    map: {},
    set: {},
    types: {},
    ignore: [],
  };
  return options;
}

/** Unsets what only the other kind of file has. @param {ImportOptions} options */
export function changeKind(options) {
  const unset = { full: false, maxLoss: undefined, noFinalNewline: false, fillCatalog: false, locale: "", market: "" };
  Object.assign(options, unset, { map: {}, set: {}, types: {} });
}

/** The options as an upload's query has them. @param {ImportOptions} options */
export function optionsQuery({ map, set, types, ...others }) {
  const pairs = (/** @type {Record<string, string>} */ table) => Object.entries(table).map((pair) => pair.join("="));
  return { ...others, map: pairs(map), set: pairs(set), types: pairs(types) };
}

/** The file's words for one type of event. @param {Record<string, string>} types @param {string} type @returns {Bound<string[]>} */
function wordsFor(types, type) {
  const get = () => Object.keys(types).filter((word) => types[word] === type);
  return {
    get,
    set(given) {
      for (const word of get()) delete types[word];
      for (const word of given) types[word] = type;
    },
  };
}

/** @param {string} flag @param {Bound<string>} bound @param {string} unset @param {string[]} names */
function oneOf(flag, bound, unset, names) {
  const all = [...new Set(["", ...names, bound.get()])];
  return selectField(
    LABELS[flag],
    bound,
    all.map((name) => [name, name || unset]),
  );
}

/** @param {string} title @param {...Content} content */
const folded = (title, ...content) => h("details", {}, h("summary", {}, title), stack(...content));

/** @param {ImportOptions} options */
function wholeCatalogue(options) {
  /** @type {Bound<string>} */
  const maxLoss = {
    get: () => String(options.maxLoss ?? ""),
    set(text) {
      options.maxLoss = text ? Number(text) : undefined;
    },
  };
  const guards = varying(
    () =>
      options.full && [
        textField(LABELS["max-loss"], maxLoss, { type: "number", min: 0, max: 100, placeholder: 50 }),
        checkField(LABELS["no-final-newline"], bind(options, "noFinalNewline"), "Even without a line break."),
      ],
  );
  const changed = () => {
    Object.assign(options, { maxLoss: undefined, noFinalNewline: false });
    guards.redraw();
  };
  return [checkField(LABELS.full, bind(options, "full", changed), "Products that it lacks go off sale."), guards.node];
}

/** @param {ImportOptions} options @param {() => void} columnsChanged */
function eventChoices(options, columnsChanged) {
  const type = entry(options.set, "type");
  /** @type {Bound<boolean>} */
  const onlyOrders = { get: () => type.get() === "purchase", set: (is) => type.set(is ? "purchase" : "") };
  const fillChanged = () => {
    for (const column of PRODUCT_TEXT) delete options.map[column];
    columnsChanged();
  };
  return [
    checkField("Rows without a type are purchases", onlyOrders),
    checkField(LABELS["fill-catalog"], bind(options, "fillCatalog", fillChanged)),
  ];
}

/** @param {ImportOptions} options @param {string} kind */
function conventions(options, kind) {
  return [
    fieldRow(
      oneOf("currency", bind(options, "currency"), "From the file", Intl.supportedValuesOf("currency")),
      selectField(LABELS.decimal, bind(options, "decimal"), [
        ["", "From the file"],
        ["point", "19.99"],
        ["comma", "19,99"],
      ]),
      selectField(LABELS["date-order"], bind(options, "dateOrder"), [
        ["", "From the file"],
        ["dmy", "Day first"],
        ["mdy", "Month first"],
        ["ymd", "Year first"],
      ]),
      zoneField(options),
      oneOf("encoding", bind(options, "encoding"), "UTF-8", ENCODINGS),
      textField(LABELS["category-separator"], bind(options, "categorySeparator"), { placeholder: ">" }),
      kind === CATALOG && textField(LABELS.locale, bind(options, "locale"), { placeholder: "Such as de" }),
      kind === CATALOG && textField(LABELS.market, bind(options, "market"), { placeholder: "Such as se" }),
    ),
    checkField(LABELS["short-rows"], bind(options, "shortRows")),
  ];
}

/** @param {ImportOptions} options */
function zoneField(options) {
  /** @type {Bound<string>} */
  const zone = { ...bind(options, "timezone"), get: () => options.timezone || "UTC" };
  const zones = [...new Set([zone.get(), timeZone(), "UTC", ...Intl.supportedValuesOf("timeZone")])];
  return selectField(
    LABELS.timezone,
    zone,
    zones.map((name) => [name, name]),
    { hint: "For times that name none." },
  );
}

/** @param {ImportOptions} options @param {string} kind */
export function optionFields(options, kind) {
  const headings = varying(() => {
    const columns = kind === CATALOG ? CATALOG_COLUMNS : [...EVENT_COLUMNS, ...(options.fillCatalog ? PRODUCT_TEXT : [])];
    return fieldRow(
      columns.map((name) => textField(`${words(name)} is under`, entry(options.map, name), { placeholder: name })),
    );
  });
  const ignored = textField(LABELS.ignore, commaList(bind(options, "ignore")), {
    hint: "Their headings, with commas between.",
  });
  const types = EVENT_TYPES.map((type) =>
    textField(`${words(type)} is called`, commaList(wordsFor(options.types, type)), { placeholder: type }),
  );
  return [
    kind === CATALOG ? wholeCatalogue(options) : eventChoices(options, headings.redraw),
    folded("Currency, numbers and dates", conventions(options, kind)),
    folded(LABELS.map, headings.node, ignored),
    kind === EVENTS && folded(LABELS.types, fieldRow(types)),
  ];
}
