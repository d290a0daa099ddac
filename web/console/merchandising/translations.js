import { languageName } from "../format.js";
import { h } from "../ui/element.js";
import { announceChange, bind, fieldRow, textField, varying } from "../ui/fields.js";
import { button } from "../ui/parts.js";

/** @import { ByLocale } from "../types.js" */

/** @param {ByLocale} texts */
export function translationsInWords(texts) {
  const items = Object.entries(texts).map(([locale, text]) =>
    h("li", {}, `${languageName(locale)}: `, h("bdi", {}, text)),
  );
  return items.length ? h("ul", "chips", items) : "None";
}

/** Edits texts by locale, in place. @param {Record<string, ByLocale>} texts By the label of their field. */
export function translations(texts) {
  const labels = Object.keys(texts);
  const locales = new Set(Object.values(texts).flatMap(Object.keys));
  /** @param {string} locale @returns {Record<string, string>} */
  const lineOf = (locale) => ({
    locale,
    ...Object.fromEntries(labels.map((label) => [label, texts[label][locale] ?? ""])),
  });
  const lines = [...locales].map(lineOf);

  function write() {
    for (const [label, byLocale] of Object.entries(texts)) {
      for (const locale of Object.keys(byLocale)) delete byLocale[locale];
      for (const line of lines.filter((line) => line.locale && line[label])) byLocale[line.locale] = line[label];
    }
  }

  /** @param {Record<string, string>} line */
  function remove(line) {
    lines.splice(lines.indexOf(line), 1);
    write();
    list.redraw();
    announceChange(add);
    add.focus();
  }

  const list = varying(() =>
    lines.map((line) =>
      fieldRow(
        textField("Language code", bind(line, "locale", write), { placeholder: "de", required: true }),
        labels.map((label) => textField(`Translated ${label}`, bind(line, label, write))),
        button("", () => remove(line), { kind: "quiet", icon: "close", label: "Remove this translation" }),
      ),
    ),
  );
  const append = () => {
    lines.push(lineOf(""));
    list.redraw();
    list.node.lastElementChild?.querySelector("input")?.focus();
  };
  const add = button("Add a translation", append, { kind: "small", icon: "add" });
  return [list.node, h("div", "actions", add)];
}
