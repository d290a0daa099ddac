// The screen of one kind of item: their list, or one's editor.

import { words } from "../format.js";
import { namesLoaded } from "../lookup.js";
import { linkTo, linkToItem, note } from "../place.js";
import { may } from "../session.js";
import { h } from "../ui/element.js";
import { bind, selectField, textField, varying } from "../ui/fields.js";
import { live } from "../ui/live.js";
import { badge, empty, heading, linkButton, notice, panel } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { loadDocuments } from "./document.js";
import { draft } from "./draft.js";
import { editor } from "./editor.js";
import { find, idField, itemsOf, keyOf } from "./items.js";
import { about, briefly } from "./problems.js";
import { stateBadge } from "./timing.js";
import { unsavedIn } from "./unsaved.js";

/** @import { Place } from "../place.js" */
/** @import { Item, Merchandising } from "../types.js" */
/** @import { Described, Kind } from "./items.js" */

const FILTERED_FROM = 8;
const MOST_SHOWN = 100;

/** @typedef {(item: Item) => { state: string, warning?: string }} Status */

/** An item that shoppers do not get as it asks is not called live. @param {Described<any>} kind @param {Awaited<ReturnType<typeof loadDocuments>>} documents @returns {Status} */
function statusIn(kind, { published, working, warnings }) {
  return (item) => {
    const state = kind.state(item, working);
    // A collection can do without one of its products.
    const [warning] = about(warnings, item, published).filter(({ field }) => !field.includes("product_ids"));
    if (!warning || state === "Ended") return { state };
    return { state: state === "Live" ? (kind.warnedState ?? state) : state, warning: briefly(warning, published) };
  };
}

/** Links to this tab's unsaved edits of items that the list no longer has. @param {Described<any>} kind @param {Merchandising} document */
function orphans(kind, document) {
  return unsavedIn(kind.list)
    .filter(({ id }) => !kind.unedited && !find(document, kind.list, id))
    .map(({ id, item }) => {
      const link = h("a", { href: linkToItem(kind.list, id) }, kind.title(item));
      return notice("info", "You have unsaved edits to ", link, ", which has been deleted.");
    });
}

/** @param {ReturnType<Status>} status */
const statusCell = ({ state, warning }) => [
  warning ? badge(state, "warn") : stateBadge(state),
  warning && h("small", "warning", warning),
];

/** @param {Described<any>} kind @param {Item[]} items @param {Merchandising} document @param {Status} statusOf */
function itemTable(kind, items, document, statusOf) {
  const drafted = new Set(
    draft
      .edits()
      .filter(({ list }) => list === kind.list)
      .map(({ list, id }) => keyOf(list, id)),
  );
  const rows = items
    .slice(0, MOST_SHOWN)
    .map((item) => ({ item, id: item[idField(kind.list)], facts: kind.facts(item, document) }));
  const list = table(
    words(kind.list),
    [
      {
        title: words(kind.noun),
        cell: ({ item, id }) =>
          h("a", { href: linkToItem(kind.list, id), class: "name", dir: "auto" }, kind.title(item)),
      },
      ...rows[0].facts.map(([title], nth) => ({
        title,
        cell: (/** @type {(typeof rows)[0]} */ row) => row.facts[nth][1],
      })),
      {
        title: "Status",
        cell: ({ item, id }) =>
          drafted.has(keyOf(kind.list, id)) ? badge("In your draft", "warn") : statusCell(statusOf(item)),
      },
    ],
    rows,
  );
  return [
    list,
    items.length > MOST_SHOWN &&
      h("p", "muted", `These are the newest ${MOST_SHOWN} of ${items.length}. Search to find others.`),
  ];
}

/** @param {Described<any>} kind @param {Record<string, string>} query */
export async function listOf(kind, query) {
  const documents = await loadDocuments({ withWarnings: !kind.unedited });
  const { working } = documents;
  const statusOf = statusIn(kind, documents);
  const items = itemsOf(working, kind.list).toReversed();
  if (kind.list === "mixcards" && !working.hasAllMixcards)
    throw new Error("The shop’s mixcards cannot be read while ranking is down.");
  const nothing = empty(kind.list, `No ${kind.unedited ? "changes" : kind.list} yet`, kind.advice);
  if (!items.length) return [orphans(kind, working), panel("", nothing)];
  const filter = { text: query.text ?? "", state: query.state ?? "" };
  // These are never shown. They are elements because products' names arrive in them later.
  const texts = new Map(
    items.map((item) => [
      item,
      h(
        "p",
        {},
        kind.title(item),
        kind.facts(item, working).map(([, detail]) => [" ", detail]),
      ),
    ]),
  );
  const shown = varying(() => {
    const hasText = (/** @type {Item} */ item) =>
      texts.get(item)?.textContent?.toLowerCase().includes(filter.text.trim().toLowerCase());
    const matching = items.filter((item) => hasText(item) && (!filter.state || statusOf(item).state === filter.state));
    return matching.length
      ? itemTable(kind, matching, working, statusOf)
      : empty("search", "Nothing matches", "Try fewer words, or any status.");
  });
  if (filter.text) namesLoaded().then(shown.redraw);
  const changed = () => {
    note(filter);
    shown.redraw();
  };
  const states = [...new Set(["", ...items.map((item) => statusOf(item).state)])];
  const filters = [
    textField("Search", bind(filter, "text", changed), { type: "search" }),
    selectField(
      "Status",
      bind(filter, "state", changed),
      states.map((state) => [state, state || "Any"]),
    ),
  ];
  return [
    orphans(kind, working),
    (items.length >= FILTERED_FROM || filter.text || filter.state) && h("div", "filters", filters),
    panel("", shown.node),
  ];
}

/** @param {Kind<any>} kind */
export function screenOf(kind) {
  /** @param {Place} place */
  return ({ item, query }) => {
    if (item) return live(async () => editor(kind, item, query, await loadDocuments())).node;
    const create =
      may("PUT /v1/merchandising") &&
      linkButton(`New ${kind.noun}`, linkTo(`${kind.list}/+new`), { kind: "primary", icon: "add" });
    return [heading(words(kind.list), kind.lead, create), live(() => listOf(kind, query)).node];
  };
}
