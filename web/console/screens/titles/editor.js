// One title's template, in every language.

import { call } from "../../api.js";
import { languageName } from "../../format.js";
import { loadDocuments } from "../../merchandising/document.js";
import { editor, missing } from "../../merchandising/editor.js";
import { OF_CARDS } from "../../merchandising/kinds/layouts.js";
import { titles } from "../../merchandising/kinds/titles.js";
import { describeTemplate, ROWS } from "../../merchandising/templates.js";
import { translations } from "../../merchandising/translations.js";
import { h } from "../../ui/element.js";
import { bind, textField } from "../../ui/fields.js";
import { panel, stack } from "../../ui/parts.js";

/** @import { ByLocale, Templates, TitleEdit } from "../../types.js" */

/** @param {Templates} answer @param {string} id */
const textIn = ({ templates }, id) => templates.find((template) => template.id === id)?.text;

/** The usual text in each built-in language but the shop's own. @param {string} id @param {Templates} own @returns {Promise<ByLocale>} */
async function usualTexts(id, { languages, shopLocale }) {
  const others = languages.filter((locale) => locale !== shopLocale);
  return Object.fromEntries(
    await Promise.all(others.map(async (locale) => [locale, textIn(await call("GET /v1/titles", { locale }), id)])),
  );
}

/** Each built-in language has a field, and any other can be added. @param {TitleEdit} edit @param {ByLocale} usual @param {(locale: string) => void} preview */
function translationFields(edit, usual, preview) {
  const builtIn = Object.fromEntries(Object.keys(usual).map((locale) => [locale, edit.texts[locale] ?? ""]));
  const others = Object.fromEntries(Object.entries(edit.texts).filter(([locale]) => !(locale in usual)));
  const oninput = () => {
    edit.texts = Object.fromEntries([builtIn, others].flatMap(Object.entries).filter(([, text]) => text));
  };
  const fields = Object.entries(usual).map(([locale, placeholder]) =>
    textField(
      languageName(locale),
      bind(builtIn, locale, () => preview(locale)),
      { placeholder },
    ),
  );
  return h("div", { class: "stack", oninput }, fields, translations({ text: others }));
}

/** @param {string} id @param {string} firstLocale The preview's language, until another is typed in. */
export async function titleEditor(id, firstLocale) {
  /** @type {Templates} */
  const own = await call("GET /v1/titles");
  const placeholder = textIn(own, id);
  if (placeholder === undefined) return missing(titles);
  const [usual, documents] = await Promise.all([usualTexts(id, own), loadDocuments()]);
  const { section, use } = describeTemplate(id);
  const scene = { locale: firstLocale, layout: section === ROWS ? "" : OF_CARDS };
  const preview = bind(scene, "locale").set;
  const hint = `The shop’s own language. An empty field keeps the usual text.${placeholder.includes("{") ? " Keep what stands in braces." : ""}`;
  /** @param {TitleEdit} edit */
  const form = (edit) => [
    panel(
      { title: "Text", lead: use },
      stack(
        textField(
          languageName(own.shopLocale),
          bind(edit, "text", () => preview("")),
          { placeholder, hint },
        ),
      ),
    ),
    panel("Other languages", translationFields(edit, usual, preview)),
  ];
  const kind = { ...titles, blank: () => titles.unedited(id), newId: () => id, form, previewAt: () => scene };
  return editor(kind, id, {}, documents);
}
