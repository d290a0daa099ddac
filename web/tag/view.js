// What the elements that draw cards have in common: when they load, and what they show until then.

/// <reference path="./style.d.ts" />

import { ask } from "./api.js";
import { make } from "./cards.js";
import { Locale } from "./locale.js";
import { settings, warn } from "./settings.js";
import { memorise, signedIn, visitorId } from "./shopper.js";

/** @typedef {{ sections?: Element[], reply?: unknown, error?: { status?: number } }} Outcome */

/** Unlike a `style` element, this needs nothing of a Content Security Policy. */
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

/** The elements on the page. @type {Set<View>} */
const views = new Set();
/** @type {Promise<unknown> | undefined} */
let settled;
/** The elements that were there before the script have kept the shopper waiting since the page arrived. */
let waited = Date.now() - performance.timing.responseStart;
queueMicrotask(() => {
  waited = 0;
});

/**
 * Holds back requests for a moment, so that they reflect a sign-in or consent that is on its way.
 * @param {Promise<unknown> | undefined} change
 */
export function waitFor(change) {
  const timeout = new Promise((resolve) => setTimeout(resolve, +settings.patience / 2));
  settled = Promise.all([settled, Promise.race([change, timeout])]);
}

/** Loads again each element that is for another shopper or list by now, or has reached an age. @param {number} [age] */
export function refreshViews(age) {
  for (const view of views) view.refreshIfStale(age);
}

/** The element's own children. After a failure, those in the slot `error` come first. @param {unknown} hasFailed */
function fallback(hasFailed) {
  const usual = make("slot", "");
  return [hasFailed ? Object.assign(make("slot", "", usual), { name: "error" }) : usual];
}

export class View extends HTMLElement {
  #root = this.attachShadow({ mode: "open" });
  /** Only the latest load may draw. */
  #turn = 0;
  #loadedAt = 0;
  #subject = "";
  /** Set while the element shows placeholders, or its children in their stead. */
  #timer = 0;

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
    const subject = this.subject();
    // One shopper's cards must not stay on the screen while another's load.
    if (subject !== this.#subject && !this.#timer) this.#holdPlace();
    this.#subject = subject;
    this.#loadedAt = Date.now();
    this.ariaBusy = "true";
    await settled;
    if (!isLatest()) return;
    /** @type {Outcome} */
    const { sections = [], reply, error } = await this.load(new Locale(this)).catch((error) => ({ error }));
    if (!isLatest()) return;
    if (error) warn(error);
    if (subject !== this.subject()) return this.refreshIfStale();
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#draw(sections.length ? sections : fallback(error && error.status !== 404));
    this.announce(error, reply);
  }

  #holdPlace() {
    const time = +settings.patience - waited;
    const giveWay = () => this.#draw(fallback(true));
    if (time > 0) this.#draw(this.placeholders());
    else giveWay();
    this.#timer = setTimeout(giveWay, time);
  }

  /** @param {Element[]} children */
  #draw(children) {
    this.#root.replaceChildren(...children);
    this.ariaBusy = null;
  }

  refreshIfStale(age = Infinity) {
    if (this.subject() !== this.#subject || Date.now() - this.#loadedAt >= age) this.refresh();
  }

  /** Tells the page how a load has ended. @param {unknown} error @param {unknown} [reply] */
  announce(error, reply) {
    this.dispatchEvent(new CustomEvent(`vitrine-${error ? "error" : "load"}`, { detail: error ?? reply, bubbles: true }));
  }

  /** Whom and what the cards are for. */
  subject() {
    return `${visitorId()} ${signedIn()?.userId} ${settings.market}`;
  }

  /** @returns {Element[]} */
  placeholders() {
    return [];
  }

  /** @param {Locale} _locale @returns {Promise<Outcome>} */
  async load(_locale) {
    return {};
  }

  /** @param {string} name */
  option(name) {
    return this.getAttribute(name);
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

  /**
   * A user whose token is refused is forgotten, and the element then loads the visitor's cards.
   * @param {string} route @param {Locale} locale @param {Record<string, unknown>} fields 
   */
  askAsShopper(route, locale, fields) {
    const user = signedIn();
    const filter = JSON.parse(this.option("filter") || "null");
    const request = { visitorId: visitorId(), ...user, market: settings.market, locale: locale.tag, filter, ...fields };
    return ask(route, request).catch((error) => {
      if (error.status === 401 && user?.userToken === signedIn()?.userToken) memorise({ user: undefined });
      throw error;
    });
  }
}
