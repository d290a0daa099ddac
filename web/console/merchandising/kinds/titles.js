import { describeTemplate } from "../templates.js";
import { translationsInWords } from "../translations.js";

/** @import { TitleEdit } from "../../types.js" */
/** @import { Described } from "../items.js" */

/** @type {Described<TitleEdit> & { unedited: (id: string) => TitleEdit }} */
export const titles = {
  list: "titles",
  noun: "title",
  lead: "The wording of rows and cards, in each language. Vitrine fills in what stands in braces.",
  advice: "The titles that you reword or translate will be listed here.",
  unedited: (id) => ({ id, text: "", texts: {} }),
  title: ({ id }) => describeTemplate(id).name,
  facts: ({ text, texts }) => [
    ["Text", text || "As usual"],
    ["Translations", translationsInWords(texts)],
  ],
  state: () => "Live",
};
