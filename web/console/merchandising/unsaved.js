// A form's edits, kept in the tab so that a reload, a stray click or a new sign-in loses nothing.

import { redraw } from "../place.js";
import { kept, storageKey } from "../session.js";
import { button, notice } from "../ui/parts.js";
import { isSame } from "./compare.js";

/** @import { Item, List } from "../types.js" */
/** @import { Edit } from "./items.js" */

/**
 * @typedef {object} Work
 * @property {Item} item What the form holds.
 * @property {Item} [before] The published version that the edits were made to, which shows a colleague's later change.
 * @property {Edit} [drafted] The draft's edit when the form was opened, which shows another tab's later change.
 * @property {Edit["attempts"]} [attempts] What the form held each time that it was sent to be published.
 */

/** @param {string} address Such as "rules/+new". @returns {Work | undefined} */
export const unsavedAt = (address) => kept(`unsaved.${address}`, undefined).get();

/** The existing items of a list that have unsaved edits. @param {List} list */
export function unsavedIn(list) {
  const prefix = storageKey(`unsaved.${list}/`);
  const ids = Object.keys(sessionStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  return ids.filter((id) => !id.startsWith("+new")).map((id) => ({ id, item: unsavedAt(`${list}/${id}`)?.item }));
}

/** @param {string} address @param {Work} fresh */
export function unsaved(address, fresh) {
  const slot = kept(`unsaved.${address}`, fresh);
  const found = slot.get();
  const state = { ...found, item: structuredClone(found.item) };
  const discard = () => {
    slot.forget();
    redraw();
  };
  return {
    state,
    keep: () => (found === fresh && !state.attempts && isSame(state.item, fresh.item) ? slot.forget() : slot.set(state)),
    forget: slot.forget,
    notice:
      found !== fresh &&
      notice("info", "These are your unsaved edits from earlier. ", button("Discard them", discard, { kind: "small" })),
  };
}
