import { isSame } from "../merchandising/merge.js";
import { redraw } from "../place.js";
import { kept } from "../session.js";
import { button, notice } from "./parts.js";

/**
 * Keeps a form's edits in the tab, so that a reload, a stray click or a new sign-in loses nothing.
 * `before` stays what the edits were made to, which is how a colleague's later change is noticed.
 * @template {object} T
 * @param {string} name
 * @param {{ before: T | undefined, item: T }} fresh
 */
export function unsaved(name, fresh) {
  const slot = kept(`unsaved.${name}`, fresh);
  const found = slot.get();
  const state = { before: found.before, item: structuredClone(found.item) };
  const discard = () => {
    slot.forget();
    redraw();
  };
  return {
    state,
    keep: () => (isSame(state.item, fresh.item) ? slot.forget() : slot.set(state)),
    forget: slot.forget,
    notice:
      found !== fresh &&
      notice("info", "These are your unsaved edits from earlier. ", button("Discard them", discard, { kind: "small" })),
  };
}
