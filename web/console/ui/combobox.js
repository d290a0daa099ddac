import { messageOf } from "../api.js";
import { fill, h, uniqueId } from "./element.js";
import { icon } from "./icon.js";

/** @import { Content } from "./element.js" */
/** @typedef {{ value: string, label: string, shown: Content }} Option */

/**
 * A search box with a list of suggestions, as in the ARIA combobox pattern.
 * @param {string} placeholder
 * @param {(text: string) => Promise<Option[]>} search
 * @param {(option: Option) => void} pick
 * @param {() => void} typed Called when the text changes.
 */
export function combobox(placeholder, search, pick, typed) {
  const list = h("div", { id: uniqueId(), role: "listbox", "aria-label": "Suggestions", hidden: true });
  const status = h("p", { class: "muted", role: "status" });
  const roles = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": "false" };
  const input = h("input", { type: "text", autocomplete: "off", placeholder, onkeydown, onblur: close, ...roles });
  /** @type {Option[]} */
  let options = [];
  let [active, turn] = [0, 0];

  async function suggest() {
    const own = ++turn;
    await new Promise((resolve) => setTimeout(resolve, input.value ? 120 : 0));
    const found = own === turn ? await search(input.value).catch(messageOf) : [];
    if (own === turn)
      show(typeof found === "string" ? [] : found, typeof found === "string" ? found : "Nothing matches.");
  }

  /** @param {Option[]} found @param {string} otherwise */
  function show(found, otherwise) {
    options = found;
    const items = found.map((option) =>
      h("div", { id: uniqueId(), role: "option", onclick: () => choose(option) }, option.shown),
    );
    fill(list, items).hidden = !found.length;
    fill(status, !found.length && otherwise);
    input.ariaExpanded = String(found.length > 0);
    activate(0);
  }

  /** @param {number} index */
  function activate(index) {
    active = index;
    for (const [nth, item] of [...list.children].entries()) item.ariaSelected = String(nth === index);
    list.children[index]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function close() {
    turn++;
    show([], "");
  }

  /** @param {Option} option */
  function choose(option) {
    input.value = "";
    close();
    pick(option);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (step !== undefined) options.length ? activate((active + step) % options.length) : suggest();
    else if (event.key === "Enter") options[active] && choose(options[active]);
    else if (event.key === "Escape" && options.length) close();
    else return;
    event.preventDefault();
  }

  input.addEventListener("click", suggest);
  input.addEventListener("input", (event) => {
    // Searching changes nothing in the form, and Enter must not take what an older search found.
    event.stopPropagation();
    options = [];
    typed();
    suggest();
  });
  /** A click on the list must not take the focus, which would close it. @param {Event} event */
  const onmousedown = (event) => event.preventDefault();
  return {
    input,
    node: h("div", "combobox", icon("search"), input, h("div", { class: "popup", onmousedown }, list, status)),
  };
}
