// The templates of titles in one language.

import { call } from "../../api.js";
import { languageName } from "../../format.js";
import { loadDocuments } from "../../merchandising/document.js";
import { draft } from "../../merchandising/draft.js";
import { find } from "../../merchandising/items.js";
import { titles } from "../../merchandising/kinds/titles.js";
import { describeTemplate, SECTIONS } from "../../merchandising/templates.js";
import { linkToItem, note } from "../../place.js";
import { h } from "../../ui/element.js";
import { bind, selectField } from "../../ui/fields.js";
import { live } from "../../ui/live.js";
import { badge, heading, panel, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { titleEditor } from "./editor.js";

/** @import { Place } from "../../place.js" */
/** @import { Merchandising, Templates } from "../../types.js" */

/** @param {string} locale Empty for the shop's own. @param {Merchandising} document */
async function sections(locale, document) {
  /** @type {Templates} */
  const { templates, shopLocale } = await call("GET /v1/titles", { locale });
  /** @param {string} id */
  const editedText = (id) => {
    const edit = find(document, "titles", id);
    return edit?.texts[locale || shopLocale] || (!locale && edit?.text);
  };
  const rows = templates.map(({ id, text }) => {
    // A brand's title follows a list's, unless it has an edit of its own.
    const edited = editedText(id) || editedText(id.replace(/_from$/, "_in"));
    return { id, text: edited || text, isEdited: Boolean(edited), ...describeTemplate(id) };
  });
  /** @param {(typeof rows)[0]} row */
  const status = ({ id, isEdited }) =>
    draft.editOf("titles", id) ? badge("In your draft", "warn") : isEdited && badge("Changed", "info");
  return SECTIONS.map((section) => {
    const own = rows.filter((row) => row.section === section);
    if (!own.length) return undefined;
    const list = table(
      section,
      [
        {
          title: "Title",
          cell: ({ id, name, use }) =>
            twoLines(h("a", { href: linkToItem("titles", id, { locale }), class: "name" }, name), use),
        },
        { title: "Text", cell: ({ text }) => h("bdi", {}, text.replaceAll("|", " | ")) },
        { title: "Status", cell: status },
      ],
      own,
    );
    list.classList.add("wide-name");
    return panel(section, list);
  });
}

/** @param {Record<string, string>} query */
async function body(query) {
  /** @type {[Templates, { working: Merchandising }]} */
  const [{ shopLocale, languages }, { working }] = await Promise.all([call("GET /v1/titles"), loadDocuments()]);
  const filter = { locale: query.locale === shopLocale ? "" : (query.locale ?? "") };
  const results = live(() => sections(filter.locale, working));
  const changed = () => {
    note(filter);
    results.reload();
  };
  const translated = working.titles.flatMap(({ texts }) => Object.keys(texts));
  const others = [...new Set([...languages, ...translated, filter.locale])]
    .filter((locale) => locale && locale !== shopLocale)
    .map((locale) => /** @type {const} */ ([locale, languageName(locale)]));
  const own = `${languageName(shopLocale)} (the shop’s own)`;
  return [
    h("div", "filters", selectField("Language", bind(filter, "locale", changed), [["", own], ...others])),
    results.node,
  ];
}

/** @param {Place} place */
export function titlesScreen({ item, query }) {
  if (item) return live(() => titleEditor(item, query.locale ?? "")).node;
  return [heading("Titles", titles.lead), live(() => body(query)).node];
}
