// The changes that one person has saved in this browser for a shop, and not yet published.

import { may, storageKey, storagePrefix } from "../session.js";
import { isSame } from "./compare.js";
import { keyOf } from "./items.js";

/** @import { List } from "../types.js" */
/** @import { Edit } from "./items.js" */

/** @param {string} key @returns {Edit[]} */
const read = (key) => JSON.parse(localStorage.getItem(key) ?? "[]");

/** @param {Edit[]} edits */
function store(edits) {
  localStorage.setItem(storageKey("draft"), JSON.stringify(edits));
  dispatchEvent(new Event("vitrine:draft"));
}

/** @param {Edit} a @param {Edit} b */
const isOfOneItem = (a, b) => a.list === b.list && keyOf(a.list, a.id) === keyOf(b.list, b.id);

export const draft = {
  /** A role that cannot publish has none. @returns {Edit[]} */
  edits: () => (may("PUT /v1/merchandising") ? read(storageKey("draft")) : []),

  /** @param {List} list @param {string} id */
  editOf: (list, id) => draft.edits().find((edit) => isOfOneItem(edit, { list, id })),

  /** @param {Edit} edit */
  put(edit) {
    const others = draft.edits().filter((other) => !isOfOneItem(other, edit));
    store(isSame(edit.before, edit.after) ? others : [...others, edit]);
  },

  /** @param {Edit} edit */
  drop: (edit) => store(draft.edits().filter((kept) => !isOfOneItem(edit, kept))),

  /** Takes out the edits that have been published. What another tab has made of one since stays. @param {Edit[]} edits */
  settle(edits) {
    const remaining = draft.edits().flatMap((kept) => {
      const settled = edits.find((edit) => isOfOneItem(edit, kept));
      if (!settled) return kept;
      return isSame(settled.after, kept.after) ? [] : { ...kept, before: settled.after };
    });
    store(remaining);
  },
};

const ownKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(storagePrefix()));

export const draftsOfAllShops = {
  size: () => ownKeys().flatMap(read).length,
  discard() {
    for (const key of ownKeys()) localStorage.removeItem(key);
  },
};
