import { listed, slugFor } from "../../format.js";
import { brands, categories } from "../../lookup.js";
import { session } from "../../session.js";
import { h } from "../../ui/element.js";
import { bind, fieldRow, numberField, selectField, sliderField, textField } from "../../ui/fields.js";
import { listEditor } from "../../ui/list-editor.js";
import { live } from "../../ui/live.js";
import { panel, stack } from "../../ui/parts.js";
import { pickOne } from "../../ui/picker.js";
import { fieldName } from "../field-names.js";
import { METRICS, topList } from "../top-list.js";

/** @import { Merchandising, Mixcard } from "../../types.js" */
/** @import { Kind } from "../items.js" */

/** Finance may rank by margin, and only an admin may save that. @param {Mixcard} mixcard */
function sliders({ coefficients }) {
  const scale = {
    min: -3,
    max: 3,
    step: 0.1,
    show: (/** @type {number} */ weight) => (weight ? `× ${weight.toFixed(1)}` : "Off"),
  };
  return METRICS.map((name, nth) => {
    const bound = { get: () => coefficients[name] ?? 0, set: bind(coefficients, name).set };
    return (
      (name !== "margin" || session.caller.seesCost) &&
      h("div", `series-${nth}`, sliderField(fieldName(name), bound, scale))
    );
  });
}

/** An attribute may be a cost, so it is for those who may weigh margin. @param {Mixcard} mixcard */
function attributesPanel(mixcard) {
  mixcard.attributes ??= [];
  const list = listEditor(mixcard.attributes, {
    noun: "an attribute",
    fewest: 0,
    most: 5,
    blank: () => ({ name: "", coefficient: 1 }),
    title: (index) => `Attribute ${index + 1}`,
    fields: (weight) =>
      fieldRow(
        textField("Column of the catalogue", bind(weight, "name"), { required: true, placeholder: "rating" }),
        numberField("Weight", bind(weight, "coefficient"), { required: true, step: "any" }),
      ),
  });
  return panel({ title: "Your own numbers", lead: "Such as a rating. Shoppers see only the order." }, list);
}

/** The fields that decide its ranking. @param {Mixcard} mixcard */
export const mixPanels = (mixcard) => [
  panel(
    { title: "The mix", lead: "Right favours a measure. Left counts against it." },
    h("div", "sliders", sliders(mixcard)),
  ),
  session.caller.seesCost && attributesPanel(mixcard),
  panel(
    "Only these products",
    stack(pickOne("Category", categories, bind(mixcard, "category")), pickOne("Brand", brands, bind(mixcard, "brand"))),
  ),
];

/** @param {Mixcard} mixcard */
export function topListPanel(mixcard) {
  const { node, reloadIn } = live(() => topList(mixcard));
  return {
    node: panel({ title: "Live top list", lead: "Products in stock, by the last 24 hours and 7 days." }, node),
    reloadIn,
  };
}

/** @param {Mixcard} mixcard */
function form(mixcard) {
  const rows = Array.from(
    { length: 11 },
    (_, row) => /** @type {const} */ ([row, row ? `Row ${row}` : "No row of its own"]),
  );
  const title = { required: true, maxlength: 120, hint: "Shoppers read it above the row." };
  return [
    panel(
      "",
      stack(
        textField("Title", bind(mixcard, "title"), title),
        selectField("On the home page", bind(mixcard, "homeRow"), rows),
      ),
    ),
    mixPanels(mixcard),
  ];
}

/** @param {Mixcard} mixcard @param {Merchandising} document */
const layoutsWith = ({ slug }, { layouts }) =>
  layouts.filter(({ rows }) => rows.some((row) => slug && row.mixcard === slug));

/** @param {Mixcard} mixcard */
export const isConfidential = ({ coefficients, attributes }) =>
  Boolean(coefficients.margin || attributes?.length) && !session.caller.seesCost;

/** What makes it confidential. @param {Mixcard} mixcard */
export const secretOf = ({ coefficients }) => (coefficients.margin ? "margin" : "an attribute");

/** @param {Mixcard} mixcard */
export const mixInWords = ({ coefficients, attributes = [] }) =>
  listed([
    ...METRICS.filter((name) => coefficients[name]).map((name) => `${fieldName(name)} × ${coefficients[name]}`),
    ...attributes.map(({ name, coefficient }) => `${name} × ${coefficient}`),
  ]);

/** @returns {Mixcard} */
export const newMixcard = () => ({
  slug: "",
  title: "",
  coefficients: { conversion: 1, revenue: 1 },
  category: "",
  brand: "",
  homeRow: 0,
  attributes: [],
});

/** @type {Kind<Mixcard>} */
export const mixcards = {
  list: "mixcards",
  noun: "mixcard",
  lead: "Rankings by your own measure.",
  advice: "Mix conversion, revenue and trend into a ranking of your own, and give it a row of the home page.",
  blank: newMixcard,
  newId: ({ title }, { mixcards }) =>
    slugFor(
      title,
      mixcards.map(({ slug }) => slug),
    ),
  title: ({ slug, title }) => title || slug,
  facts: (mixcard) => [
    ["Mix", mixInWords(mixcard)],
    ["Products", [mixcard.brand, mixcard.category].filter(Boolean).join(", ") || "All"],
    ["Asks for", mixcard.homeRow ? `Row ${mixcard.homeRow} of the home page` : "No row"],
  ],
  state: (mixcard, document) =>
    mixcard.homeRow ? "Live" : layoutsWith(mixcard, document).length ? "In a layout" : "On no page",
  warnedState: "Not in its row",
  lockedBecause: (mixcard) =>
    isConfidential(mixcard) ? `It weighs ${secretOf(mixcard)}, so only an admin can change it.` : undefined,
  afterDeletion(mixcard, document) {
    const names = layoutsWith(mixcard, document).map(({ id, name }) => name || id);
    return `${names.length ? `Its row in ${listed(names)} becomes automatic. ` : ""}The history keeps what it was.`;
  },
  form,
  aside: topListPanel,
  previewAt: ({ slug, homeRow }) => (homeRow ? {} : { firstRow: { mixcard: slug } }),
};
