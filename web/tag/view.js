// What the elements that draw cards have in common: when they load, and what they show until then.

/// <reference path="./style.d.ts" />

import { ask } from "./api.js";
import { TOKEN_LIFE } from "./attribution.js";
import { make } from "./cards.js";
import { settled, views } from "./commands.js";
import { Locale } from "./locale.js";
import { MINUTE, warn } from "./settings.js";
import { identity, memorise } from "./shopper.js";

/** Unlike a `style` element, this needs nothing of a Content Security Policy. */
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

export class View extends HTMLElement {
  #root = this.attachShadow({ mode: "open" });
  /** Only the latest load may draw. */
  #turn = 0;
  #loadedAt = 0;

  connectedCallback() {
    this.#root.adoptedStyleSheets = [sheet];
    views.add(this);
    this.refresh();
  }

  disconnectedCallback() {
    views.delete(this);
  }

  /** @param {string} _name @param {string | null} before @param {string | null} after */
  attributeChangedCallback(_name, before, after) {
    if (before !== after && views.has(this)) this.refresh();
  }

  /** The changes of one moment make one request. */
  async refresh() {
    const turn = ++this.#turn;
    const isLatest = () => turn === this.#turn && this.isConnected;
    if (!this.#root.firstChild) this.#root.append(...this.placeholders());
    this.ariaBusy = "true";
    await Promise.resolve();
    await settled;
    if (!isLatest()) return;
    this.#loadedAt = Date.now();
    const { sections, ...outcome } = await this.load(new Locale(this)).catch((error) => ({ sections: [], error }));
    if (!isLatest()) return;
    // With nothing to show, the element's own children stand in.
    this.#root.replaceChildren(...(sections.length ? sections : [make("slot", "")]));
    this.ariaBusy = null;
    if ("error" in outcome) warn(outcome.error);
    const [type, detail] = "error" in outcome ? ["error", outcome.error] : ["load", outcome.reply];
    this.dispatchEvent(new CustomEvent(`vitrine-${type}`, { detail, bubbles: true }));
  }

  /** So that a shopper who comes back to an old tab clicks on tokens that are still valid. */
  refreshIfStale() {
    if (Date.now() - this.#loadedAt > TOKEN_LIFE - 5 * MINUTE) this.refresh();
  }

  /** @returns {Element[]} */
  placeholders() {
    return [];
  }

  /** @param {Locale} _locale @returns {Promise<{ sections: Element[], reply?: unknown }>} */
  async load(_locale) {
    return { sections: [] };
  }

  /** An attribute's comma-separated ids. @param {string} name */
  ids(name) {
    return (this.getAttribute(name) ?? "").split(",").map((id) => id.trim()).filter(Boolean);
  }

  /** @param {string} title @param {number} usualLevel */
  headingOf(title, usualLevel) {
    const level = this.getAttribute("heading-level")?.match(/^[1-6]$/) ?? usualLevel;
    return make(/** @type {"h2"} */ (`h${level}`), "heading", make("bdi", "", title));
  }
}

/**
 * A user whose token is refused gets the visitor's answer.
 * @param {string} route @param {Record<string, unknown>} fields @param {string} [method]
 */
export function askAsShopper(route, fields, method) {
  const send = () => ask(route, { ...identity(), ...fields }, method);
  return send().catch((error) => {
    if (error.status !== 401) throw error;
    warn(error);
    memorise({ user: undefined });
    return send();
  });
}
