import { counted, slugFor } from "../../format.js";
import { brands, categories, products, tags } from "../../lookup.js";
import { wallClock } from "../../time.js";
import { bind, checkField, fieldRow, textField, timeField } from "../../ui/fields.js";
import { panel, stack } from "../../ui/parts.js";
import { pickMany, pickOne } from "../../ui/picker.js";
import { campaignField, startOf, stateOf, timingInWords } from "../timing.js";

/** @import { Collection, Merchandising } from "../../types.js" */
/** @import { Kind } from "../items.js" */

const BUILT_IN_THEMES = ["bestsellers", "trending", "deals", "new", "all"];

/** @param {Collection} collection */
function timingOf({ startTime, endTime, campaign }) {
  const [start, end] = [startTime, endTime].map((time) => time && wallClock(new Date(time)));
  return { start, end, campaign };
}

/** @param {Collection} collection */
function conditions({ category, brand, tag, minPrice, maxPrice, onSale }) {
  return [
    category,
    brand,
    tag && `tagged ${tag}`,
    minPrice && `from ${minPrice}`,
    maxPrice && `up to ${maxPrice}`,
    onSale && "reduced",
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {Collection} collection @param {Merchandising} document */
function form(collection, document) {
  const amount = { type: "number", min: 0, step: "any" };
  const byRule = stack(
    pickOne("Category", categories, bind(collection, "category")),
    fieldRow(pickOne("Brand", brands, bind(collection, "brand")), pickOne("Tag", tags, bind(collection, "tag"))),
    fieldRow(
      textField("Lowest price", bind(collection, "minPrice"), amount),
      textField("Highest price", bind(collection, "maxPrice"), amount),
    ),
    checkField("Only products that are reduced", bind(collection, "onSale")),
  );
  const span = fieldRow(
    timeField("Starts", bind(collection, "startTime")),
    timeField("Ends", bind(collection, "endTime"), { hint: "With an end, it is an offer." }),
  );
  return [
    panel(
      "",
      textField("Name", bind(collection, "name"), { required: true, maxlength: 120, hint: "Shoppers read it." }),
    ),
    panel(
      { title: "By hand", lead: "These come first, in this order." },
      pickMany("Add a product", products, bind(collection, "productIds"), { isOrdered: true }),
    ),
    panel({ title: "By rule", lead: "Then every product that meets all that you set here." }, byRule),
    panel("When", stack(span, campaignField(collection, document))),
  ];
}

/** @type {Kind<Collection>} */
export const collections = {
  list: "collections",
  noun: "collection",
  lead: "Your own groups of products. Each gets collection cards, and can fill a row of a layout.",
  advice: "Pick gifts by hand, or gather everything reduced from one brand by rule.",
  blank: ({ campaign = "" }) => ({
    slug: "",
    name: "",
    productIds: [],
    tag: "",
    category: "",
    brand: "",
    minPrice: "",
    maxPrice: "",
    onSale: false,
    campaign,
  }),
  newId: ({ name }, { collections }) => slugFor(name, [...BUILT_IN_THEMES, ...collections.map(({ slug }) => slug)]),
  title: ({ name }) => name,
  facts: (collection, document) => [
    ["By hand", collection.productIds.length ? counted(collection.productIds.length, "product") : "None"],
    ["By rule", conditions(collection) || "None"],
    ["When", timingInWords(timingOf(collection), document)],
  ],
  state: (collection, document) => stateOf(timingOf(collection), document),
  warnedState: "Empty",
  form,
  previewAt: (collection, document) => ({
    localTime: startOf(timingOf(collection), document),
    firstRow: { collection: collection.slug },
  }),
};
