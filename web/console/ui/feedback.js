// Saying what happened, and asking before what cannot be undone.

import { messageOf } from "../api.js";
import { h, uniqueId } from "./element.js";
import { icon } from "./icon.js";
import { button } from "./parts.js";

/** @import { Content } from "./element.js" */
/** @import { Look } from "./parts.js" */

/** @param {Content} message @param {"good" | "bad"} [tone] */
export function toast(message, tone = "good") {
  const dismiss = button("", () => node.remove(), { kind: "quiet", icon: "close", label: "Dismiss" });
  const node = h("div", `toast ${tone}`, icon(tone === "good" ? "check" : "warning"), h("span", {}, message), dismiss);
  document.getElementById("toasts")?.replaceChildren(node);
  if (tone === "good") setTimeout(() => node.remove(), 6000);
}

/**
 * A button whose work takes a while. It takes no second click meanwhile, and reports a failure.
 * @param {string} text @param {() => Promise<unknown>} work @param {Look} [look]
 */
export function action(text, work, look) {
  const node = button(text, () => whileBusy(node, work), look);
  return node;
}

/** Unlike `disabled`, this keeps the keyboard's place. @param {Element} control @param {() => Promise<unknown>} work */
export async function whileBusy(control, work) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  await work().catch((error) => toast(messageOf(error), "bad"));
  control.ariaDisabled = null;
}

/**
 * Opens a modal dialog. It ends with the chosen value, or with nothing if it is dismissed.
 * @template {string} Choice
 * @param {string} title
 * @param {Content} content
 * @param {[text: string, value: Choice, kind?: Look["kind"]][]} choices
 * @returns {Promise<Choice | undefined>}
 */
export function ask(title, content, choices) {
  const id = uniqueId();
  const buttons = choices.map(([text, value, kind]) => button(text, () => node.close(value), { kind }));
  const footer = h(
    "div",
    "actions",
    button(choices.length ? "Cancel" : "Close", () => node.close()),
    buttons,
  );
  /** @type {HTMLDialogElement} */
  const node = h("dialog", { "aria-labelledby": id }, h("h2", { id }, title), h("div", "stack", content), footer);
  document.body.append(node);
  node.showModal();
  addEventListener("hashchange", () => node.close(), { once: true });
  return new Promise((resolve) => {
    node.addEventListener("close", () => {
      node.remove();
      resolve(choices.find(([, value]) => value === node.returnValue)?.[1]);
    });
  });
}

/** @param {string} question @param {string} consequence @param {string} verb */
export async function confirmed(question, consequence, verb) {
  return (await ask(question, h("p", {}, consequence), [[verb, "yes", "danger"]])) === "yes";
}

/** @param {string} name @param {Blob} content */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
