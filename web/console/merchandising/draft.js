// The changes that this browser has saved for a shop, and not yet published.

import { may, session } from "../session.js";
import { keyOf } from "./items.js";
import { isSame } from "./merge.js";

/** @import { List } from "../types/merchandising.js" */
/** @import { Edit } from "./items.js" */

const slot = () => `vitrine.${session.shop}.draft`;

/** @param {Edit[]} edits */
function store(edits) {
  localStorage.setItem(slot(), JSON.stringify(edits));
  dispatchEvent(new Event("vitrine:draft"));
}

/** @param {Edit} a @param {Edit} b */
const isOfOneItem = (a, b) => a.list === b.list && keyOf(a.list, a.id) === keyOf(b.list, b.id);

export const draft = {
  /** A role that cannot publish has none. @returns {Edit[]} */
  edits: () => (may("PUT /v1/merchandising") ? JSON.parse(localStorage.getItem(slot()) ?? "[]") : []),

  /** @param {List} list @param {string} id */
  editOf: (list, id) => draft.edits().find((edit) => isOfOneItem(edit, { list, id })),

  /** @param {Edit} edit */
  put(edit) {
    const others = draft.edits().filter((other) => !isOfOneItem(other, edit));
    store(isSame(edit.before, edit.after) ? others : [...others, edit]);
  },

  /** @param {Edit[]} edits */
  drop: (edits) => store(draft.edits().filter((kept) => !edits.some((edit) => isOfOneItem(edit, kept)))),
};
