// What a file may need to be told about itself: the options of `vitrine import`.

import { words } from "../../format.js";
import { h } from "../../ui/element.js";
import { bind, checkField, fieldRow, selectField, textField } from "../../ui/fields.js";
import { stack } from "../../ui/parts.js";

/** @type {Record<string, string[]>} */
const COLUMNS = {
  FEED_KIND_CATALOG: ["id", "title", "category", "brand", "price", "availability", "url", "image_url"],
  FEED_KIND_EVENTS: ["timestamp", "type", "product_id", "user_id", "visitor_id", "order_id", "quantity", "price"],
};

export function noOptions() {
  return {
    full: false,
    fillCatalog: false,
    onlyOrders: false,
    currency: "",
    locale: "",
    timezone: "",
    dateOrder: "",
    decimal: "",
    headings: /** @type {Record<string, string>} */ ({}),
  };
}

/** @typedef {ReturnType<typeof noOptions>} Options */

/** @param {Options} options */
export function optionsQuery({ headings, onlyOrders, ...others }) {
  const map = Object.entries(headings)
    .filter(([, heading]) => heading)
    .map((pair) => pair.join("="));
  return {
    ...Object.fromEntries(Object.entries(others).filter(([, value]) => value)),
    map,
    set: onlyOrders ? "type=purchase" : "",
  };
}

/** @param {string} unset @param {string[]} names @returns {[string, string][]} */
const oneOf = (unset, names) => ["", ...names].map((name) => [name, name || unset]);

/** @param {Options} options @param {string} kind */
export function optionFields(options, kind) {
  const own =
    kind === "FEED_KIND_CATALOG"
      ? [checkField("This is the whole catalogue", bind(options, "full"), "Products that it lacks are unpublished.")]
      : [
          checkField("Rows without a type are purchases", bind(options, "onlyOrders")),
          checkField("Add the products that the catalogue lacks", bind(options, "fillCatalog")),
        ];
  const conventions = fieldRow(
    selectField("Currency", bind(options, "currency"), oneOf("From the file", Intl.supportedValuesOf("currency"))),
    selectField("Decimals", bind(options, "decimal"), [
      ["", "From the file"],
      ["point", "19.99"],
      ["comma", "19,99"],
    ]),
    selectField("Dates", bind(options, "dateOrder"), [
      ["", "From the file"],
      ["dmy", "Day first"],
      ["mdy", "Month first"],
      ["ymd", "Year first"],
    ]),
    selectField("Time zone", bind(options, "timezone"), oneOf("From the file", Intl.supportedValuesOf("timeZone"))),
    kind === "FEED_KIND_CATALOG" &&
      textField("Translation into", bind(options, "locale"), { placeholder: "Such as de" }),
  );
  const headings = fieldRow(
    COLUMNS[kind].map((column) =>
      textField(`${words(column)} is under`, bind(options.headings, column), { placeholder: column }),
    ),
  );
  return [
    own,
    h("details", {}, h("summary", {}, "Currency, numbers and dates"), stack(conventions)),
    h("details", {}, h("summary", {}, "My columns have other headings"), stack(headings)),
  ];
}
