// The conditions that a row's or a rule's products must meet.

import { listed } from "../format.js";
import { brands, categories, tags } from "../lookup.js";
import { bind, checkField, fieldRow, textField } from "../ui/fields.js";
import { listEditor } from "../ui/list-editor.js";
import { stack } from "../ui/parts.js";
import { pickMany } from "../ui/picker.js";

/** @import { ListFilter } from "../types.js" */

/** @returns {ListFilter} */
export const anyProduct = () => ({
  categories: [],
  brands: [],
  tags: [],
  attributes: [],
  minPrice: "",
  maxPrice: "",
  onSale: false,
  excludePurchased: false,
});

/** It is empty for a filter that sets nothing. @param {ListFilter} [filter] */
export function filterInWords(filter = anyProduct()) {
  const { categories, brands, tags, attributes, minPrice, maxPrice, onSale, excludePurchased } = filter;
  const conditions = [
    categories.join(" or "),
    brands.join(" or "),
    tags.length > 0 && `tagged ${tags.join(" or ")}`,
    ...attributes.map(({ name, values }) => `${name} ${values.join(" or ")}`),
    minPrice && `from ${minPrice}`,
    maxPrice && `up to ${maxPrice}`,
    onSale && "reduced",
    excludePurchased && "not bought yet",
  ];
  return listed(conditions.flatMap((condition) => condition || []));
}

/** @param {ListFilter["attributes"][0]} attribute */
function attributeFields(attribute) {
  const values = {
    get: () => attribute.values.join(", "),
    set: (/** @type {string} */ text) => bind(attribute, "values").set(text.split(",").flatMap((it) => it.trim() || [])),
  };
  return fieldRow(
    textField("Attribute", bind(attribute, "name"), { required: true, placeholder: "color" }),
    textField("Any of", values, { required: true, placeholder: "red, navy" }),
  );
}

/** @param {ListFilter} filter @param {boolean} [isForAHide] A hide cannot go by what a shopper has bought. */
export function filterFields(filter, isForAHide) {
  const amount = { type: "number", min: 0, step: "any", hint: "In the currency of the shopper’s market." };
  return stack(
    pickMany("In any of these categories", categories, bind(filter, "categories")),
    fieldRow(
      pickMany("Of any of these brands", brands, bind(filter, "brands")),
      pickMany("With any of these public tags", tags, bind(filter, "tags")),
    ),
    listEditor(filter.attributes, {
      noun: "a public attribute",
      fewest: 0,
      most: 10,
      blank: () => ({ name: "", values: [] }),
      title: (index) => `Attribute ${index + 1}`,
      fields: attributeFields,
    }),
    fieldRow(
      textField("Lowest price", bind(filter, "minPrice"), amount),
      textField("Highest price", bind(filter, "maxPrice"), amount),
    ),
    checkField("Only products that are reduced", bind(filter, "onSale")),
    !isForAHide && checkField("Only products that the shopper has not bought", bind(filter, "excludePurchased")),
  );
}
