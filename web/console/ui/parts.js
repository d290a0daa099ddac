// What every screen is made of.

import { h } from "./element.js";
import { icon } from "./icon.js";

/** @import { Content } from "./element.js" */
/** @import { IconName } from "./icon.js" */
/** @typedef {"good" | "bad" | "warn" | "info" | "plain"} Tone */
/** @typedef {{ kind?: "primary" | "danger" | "quiet" | "small", icon?: IconName, label?: string }} Look */

/** @param {Content} title @param {Content} lead @param {...Content} actions */
export function heading(title, lead, ...actions) {
  const text = h("div", {}, h("h1", { dir: "auto" }, title), lead && h("p", "muted", lead));
  return h("header", "heading", text, h("div", "actions", ...actions));
}

/** @param {string} text @param {string} href */
export const backLink = (text, href) => h("a", { class: "back", href }, icon("back"), text);

/** @param {string | { title: Content, lead?: Content, actions?: Content }} head @param {...Content} content */
export function panel(head, ...content) {
  const { title, lead, actions } = typeof head === "string" ? { title: head } : head;
  const text = h("div", {}, h("h2", {}, title), lead && h("p", "muted", lead));
  return h("section", "panel", title && h("header", {}, text, actions && h("div", "actions", actions)), ...content);
}

/** @param {...Content} content */
export const stack = (...content) => h("div", "stack", ...content);

/** @param {IconName} picture @param {string} title @param {Content} advice @param {...Content} actions */
export function empty(picture, title, advice, ...actions) {
  const buttons = h("div", "actions", ...actions);
  return h("div", "empty", icon(picture), h("strong", {}, title), h("p", "muted", advice), buttons);
}

/** @param {Tone} tone @param {...Content} content */
export function notice(tone, ...content) {
  const picture = { good: "check", bad: "warning", warn: "warning", info: "info", plain: "info" }[tone];
  const attributes = { class: `notice ${tone}`, role: tone === "bad" ? "alert" : undefined };
  return h("div", attributes, icon(/** @type {IconName} */ (picture)), h("div", {}, ...content));
}

/** @param {string} text @param {Tone} [tone] */
export const badge = (text, tone = "plain") => h("span", `badge ${tone}`, text);

/** @param {Content} title @param {Content} detail */
export function twoLines(title, detail) {
  return h("span", "two-lines", h("bdi", {}, title), detail && h("small", {}, detail));
}

/** @param {string} text @param {(event: MouseEvent) => unknown} onclick @param {Look} [look] */
export function button(text, onclick, look = {}) {
  const named = { "aria-label": look.label, title: text ? undefined : look.label };
  const attributes = { type: "button", class: `button ${look.kind ?? ""}`, onclick, ...named };
  return h("button", attributes, look.icon && icon(look.icon), text);
}

/** @param {string} text @param {string} href @param {Look} [look] */
export function linkButton(text, href, look = {}) {
  return h(
    "a",
    { class: `button ${look.kind ?? ""}`, href, "aria-label": look.label },
    look.icon && icon(look.icon),
    text,
  );
}

/** @param {string} label @param {[text: string, href: string, isCurrent: boolean][]} links */
export function tabs(label, links) {
  const items = links.map(([text, href, isCurrent]) => h("a", { href, "aria-current": isCurrent && "page" }, text));
  return h("nav", { class: "tabs", "aria-label": label }, items);
}

/** @param {[term: string, detail: Content][]} pairs */
export function facts(pairs) {
  return h(
    "dl",
    "facts",
    pairs.map(([term, detail]) => h("div", {}, h("dt", {}, term), h("dd", {}, detail))),
  );
}

/** @param {{ label: string, value: string, note?: Content }[]} figures */
export function tiles(figures) {
  const items = figures.map(({ label, value, note }) =>
    h("div", "panel", h("dt", {}, label), h("dd", {}, h("strong", {}, value), note && h("small", {}, note))),
  );
  return h("dl", "tiles", items);
}

/** A bar beside a figure. @param {number} share From 0 to 1. @param {string} [tone] */
export function meter(share, tone = "") {
  return h("span", { class: `meter ${tone}`, style: { "--share": Math.max(0, Math.min(1, share || 0)) } });
}

export const brand = () => h("span", "brand", h("img", { src: "console/icon.svg", alt: "" }), "Vitrine");
