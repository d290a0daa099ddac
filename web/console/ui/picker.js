// Choosing things from the shop by name.

import { combobox } from "./combobox.js";
import { fill, h } from "./element.js";
import { announceChange, field } from "./fields.js";
import { button } from "./parts.js";

/** @import { Option } from "./combobox.js" */
/** @import { Bound } from "./fields.js" */

/**
 * @typedef {object} Source
 * @property {string} placeholder
 * @property {(text: string) => Promise<Option[]>} search
 * @property {(value: string) => Promise<Option>} describe It never fails.
 */
/** @typedef {{ hint?: string, required?: boolean }} Extras */

/** A list may hold thousands, which nobody reads through. */
const SHOWN_AT_ONCE = 50;

/**
 * @param {string} label @param {Source} source @param {Bound<string[]>} bound
 * @param {Extras & { isSingle?: boolean, isOrdered?: boolean }} [extras]
 */
export function pickMany(label, source, bound, { hint, required, isSingle, isOrdered } = {}) {
  const chosen = h("ul", "chosen");
  /** @param {string} text */
  const others = async (text) => (await source.search(text)).filter(({ value }) => !bound.get().includes(value));
  /** @param {Option} option */
  const pick = ({ value }) => change(isSingle ? [value] : [...bound.get(), value]);
  const box = combobox(source.placeholder, others, pick, validate);
  const unpicked = h("small", { class: "unpicked bad", role: "status" });
  let shown = SHOWN_AT_ONCE;

  /** Text that stays in the box is in no value, so a form must not be saved as though it were. */
  function validate() {
    const text = box.input.value.trim();
    const isMissing = required && !bound.get().length;
    const problem = text && `“${text}” is not chosen. Pick one from the list, or empty the box.`;
    box.input.setCustomValidity(problem || (isMissing ? "Choose one from the list." : ""));
    if (!text) fill(unpicked);
  }

  box.input.addEventListener("blur", () => {
    if (!box.input.value.trim()) return;
    fill(unpicked, "Not picked from the list");
    announceChange(chosen);
  });

  /** @param {string[]} values */
  function change(values) {
    bound.set(values);
    draw();
    announceChange(chosen);
    (box.node.hidden ? chosen.querySelector("button") : box.input)?.focus();
  }

  /** @param {string} value */
  function moveUp(value) {
    const values = bound.get();
    const to = values.indexOf(value) - 1;
    change(values.toSpliced(to, 2, value, values[to]));
    chosen.children[to - Math.max(0, values.length - shown)]?.querySelector("button")?.focus();
  }

  /** @param {string} value */
  function item(value) {
    const remove = button("", () => change(bound.get().filter((other) => other !== value)), {
      kind: "quiet",
      icon: "close",
      label: "Remove",
    });
    const raise =
      isOrdered &&
      bound.get()[0] !== value &&
      button("", () => moveUp(value), { kind: "quiet", icon: "up", label: "Move up" });
    const name = h("span", "muted", "…");
    source.describe(value).then((option) => {
      name.replaceWith(h("span", {}, option.shown));
      remove.ariaLabel = `Remove ${option.label}`;
      if (raise) raise.ariaLabel = `Move ${option.label} up`;
    });
    return h("li", {}, name, raise, remove);
  }

  function showMore() {
    shown += SHOWN_AT_ONCE;
    draw();
  }

  function draw() {
    const values = bound.get();
    const more =
      values.length > shown && h("li", {}, button(`Show more of ${values.length}`, showMore, { kind: "small" }));
    fill(chosen, values.slice(-shown).map(item), more);
    box.node.hidden = Boolean(isSingle && values.length);
    validate();
  }

  draw();
  return field(label, box.input, hint, [box.node, unpicked, chosen]);
}

/** @param {string} label @param {Source} source @param {Bound<string>} bound Empty for none. @param {Extras} [extras] */
export function pickOne(label, source, bound, extras) {
  /** @type {Bound<string[]>} */
  const asList = { get: () => [bound.get()].filter(Boolean), set: ([value = ""]) => bound.set(value) };
  return pickMany(label, source, asList, { ...extras, isSingle: true });
}
