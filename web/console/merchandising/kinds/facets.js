import { facetInWords } from "../facet-ids.js";
import { translationsInWords } from "../translations.js";

/** @import { FacetEdit } from "../../types.js" */
/** @import { Described } from "../items.js" */

/** @param {FacetEdit} edit */
const choiceOf = (edit) => (edit.public === undefined ? "As usual" : edit.public ? "Published" : "Withdrawn");

/** @type {Described<FacetEdit> & { unedited: (id: string) => FacetEdit }} */
export const facets = {
  list: "facets",
  noun: "facet",
  lead: "What your catalogue says about its products. Cards and rows are named after the public ones.",
  advice: "The facets that you publish, withdraw, rename or translate will be listed here.",
  unedited: (id) => ({ id, name: "", names: {} }),
  title: ({ id }) => facetInWords(id),
  facts: (edit) => [
    ["For shoppers", choiceOf(edit)],
    ["Name in titles", edit.name || "The catalogue’s"],
    ["Translations", translationsInWords(edit.names)],
  ],
  state: () => "Live",
};
