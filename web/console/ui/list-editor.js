import { h } from "./element.js";
import { announceChange, varying } from "./fields.js";
import { button } from "./parts.js";

/** @import { Content } from "./element.js" */

/**
 * Edits an ordered list in place, with buttons that the keyboard reaches.
 * @template T
 * @param {T[]} items
 * @param {{ noun: string, fewest: number, most: number, blank: () => T, title: (index: number) => string, fields: (item: T) => Content }} kind
 */
export function listEditor(items, { noun, fewest, most, blank, title, fields }) {
  /** @param {number} focused The item that the keyboard goes on from. @param {string} control */
  function changed(focused, control) {
    list.redraw();
    announceChange(list.node);
    const item = list.node.children[Math.min(focused, items.length - 1)];
    /** @type {HTMLElement?} */ (item.querySelector(control) ?? item.querySelector("button, select, input"))?.focus();
  }

  /** @param {number} from @param {number} to @param {"up" | "down"} way */
  function mover(from, to, way) {
    const move = () => {
      items.splice(to, 0, ...items.splice(from, 1));
      changed(to, `[aria-label$="${way}"]`);
    };
    return to in items && button("", move, { kind: "quiet", icon: way, label: `Move ${title(from)} ${way}` });
  }

  /** @param {T} item @param {number} index */
  function entry(item, index) {
    const remove = () => {
      items.splice(index, 1);
      changed(index, "select");
    };
    const remover =
      items.length > fewest && button("", remove, { kind: "quiet", icon: "close", label: `Remove ${title(index)}` });
    const tools = h("div", "actions", mover(index, index - 1, "up"), mover(index, index + 1, "down"), remover);
    return h(
      "div",
      { class: "entry stack", role: "group", "aria-label": title(index) },
      h("header", {}, h("h3", {}, title(index)), tools),
      fields(item),
    );
  }

  const append = () => changed(items.push(blank()), "select, input");
  const list = varying(() => [
    items.map(entry),
    items.length < most && h("div", "actions", button(`Add ${noun}`, append, { icon: "add" })),
  ]);
  return list.node;
}
