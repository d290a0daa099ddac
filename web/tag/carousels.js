// <vitrine-home> and <vitrine-related>: rows of cards that scroll sideways.

import { blankCards, cardElement, make, productCard } from "./cards.js";
import { warn } from "./settings.js";
import { consent, memory } from "./shopper.js";
import { View } from "./view.js";

/**
 * @import { ComposeHomeResponse, Product } from "../types/api.js"
 * @import { Card } from "./cards.js"
 * @import { Locale } from "./locale.js"
 * @typedef {{ title: string, cards: Card[], attributionToken?: string }} Carousel
 */

const USUAL_ROWS = 5;
const USUAL_SLOTS = 10;
/** A view this recent may not have reached the server yet. */
const IN_FLIGHT = 3000;
const RETRY_AFTER = 5000;

/** @param {Element} list */
const forwards = (list) => (getComputedStyle(list).direction === "rtl" ? -1 : 1);

/** @param {HTMLElement} list @param {Locale} locale */
function arrows(list, locale) {
  const buttons = ["previous", "next"].map((name, place) => {
    const onclick = () => list.scrollBy({ left: (place ? 0.9 : -0.9) * forwards(list) * list.clientWidth });
    return Object.assign(make("button", `arrow ${name}`), { ariaLabel: locale.label(name), onclick });
  });
  const update = () => {
    const offset = Math.abs(list.scrollLeft);
    buttons[0].ariaDisabled = `${offset < 2}`;
    buttons[1].ariaDisabled = `${offset > list.scrollWidth - list.clientWidth - 2}`;
  };
  list.onscroll = update;
  new ResizeObserver(update).observe(list);
  return buttons;
}

/** @param {HTMLElement} list @param {KeyboardEvent} event */
function moveFocus(list, event) {
  const links = [...list.querySelectorAll("a")].filter((link) => link.href);
  const [place, step] = [links.indexOf(/** @type {HTMLAnchorElement} */ (event.target)), forwards(list)];
  const places = { ArrowRight: place + step, ArrowLeft: place - step, Home: 0, End: links.length - 1 };
  const link = links[places[/** @type {keyof typeof places} */ (event.key)]];
  if (!link || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.focus();
}

/** @param {View} view @param {Carousel} carousel @param {Locale} locale @param {boolean} isFirst */
function row(view, { title, cards, attributionToken }, locale, isFirst) {
  const cells = cards.map((card, place) => {
    const token = view.hasAttribute("preview") ? "" : (attributionToken ?? card.attributionToken);
    return cardElement(card, { locale, token, position: place + 1, isFirst });
  });
  const list = make("ul", "cards", ...cells);
  // Safari drops the role of a list without bullets.
  list.role = "list";
  list.onkeydown = (event) => moveFocus(list, event);
  // The browser would leave a card that is partly in sight where it is.
  list.addEventListener("focusin", () => {
    list.querySelector(":focus-visible")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  const head = make("div", "head", title ? view.headingOf(title, 2) : make("div", "heading"), ...arrows(list, locale));
  return Object.assign(make("section", "row", head, list), { ariaLabel: title || null });
}

/** @param {number} length */
const blankRows = (length) =>
  Array.from({ length }, () =>
    make("section", "row waiting", make("div", "head", make("div", "heading")), make("ul", "", ...blankCards(USUAL_SLOTS))),
  );

/**
 * An action that fails is tried again, once the element is in sight after a pause.
 * @param {Element} element @param {() => Promise<void>} action
 */
function whenInSight(element, action) {
  const sight = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.unobserve(element);
    action().catch((error) => {
      warn(error);
      setTimeout(() => sight.observe(element), RETRY_AFTER);
    });
  });
  sight.observe(element);
}

export class Home extends View {
  static observedAttributes = ["layout", "carousels", "slots", "cart", "exclude", "filter", "locale", "explain", "preview", "endless"];

  placeholders() {
    return blankRows(Math.min(Number(this.getAttribute("carousels")) || USUAL_ROWS, 10));
  }

  /** @param {Locale} locale */
  load(locale) {
    const { viewed } = memory();
    const fields = {
      layout: this.getAttribute("layout"),
      carousels: this.getAttribute("carousels"),
      slots: this.getAttribute("slots"),
      cart: consent() && this.ids("cart"),
      exclude: this.ids("exclude"),
      latestViews: viewed && Date.now() - viewed.at < IN_FLIGHT && [viewed.id],
      explain: this.hasAttribute("explain"),
      preview: this.hasAttribute("preview"),
    };
    /** @param {string} [pageToken] */
    const loadRows = async (pageToken) => {
      /** @type {ComposeHomeResponse} */
      const reply = await this.askAsShopper("home", locale, { ...fields, pageToken });
      const sections = reply.carousels.map((carousel, place) => row(this, carousel, locale, !place));
      const last = sections.at(-1);
      if (last && reply.nextPageToken && this.hasAttribute("endless")) {
        // A row that a refresh has removed has no parent, so a late answer adds nothing.
        whenInSight(last, async () => last.after(...(await loadRows(reply.nextPageToken)).sections));
      }
      return { reply, sections };
    };
    return loadRows();
  }
}

export class Related extends View {
  static observedAttributes = ["products", "list", "heading", "slots", "filter", "locale"];

  placeholders() {
    return blankRows(1);
  }

  /** Similar products make up a list that has too few events behind it. @param {Locale} locale */
  async load(locale) {
    const [productIds, limit] = [this.ids("products"), Number(this.getAttribute("slots")) || USUAL_SLOTS];
    if (!productIds.length) return {};
    const reply = await this.askAsShopper("related", locale, { productIds, limit });
    const cardsOf = (/** @type {string} */ list) =>
      /** @type {Product[]} */ (reply[list]).map((product) => ({ ...productCard(product), attributionToken: reply[`${list}Token`] }));
    const both = [this.getAttribute("list") ?? "alsoViewed", "similar"].flatMap(cardsOf);
    const cards = both.filter((card) => both.find(({ id }) => id === card.id) === card).slice(0, limit);
    const carousel = { title: this.getAttribute("heading") ?? "", cards };
    return { reply, sections: cards.length ? [row(this, carousel, locale, false)] : [] };
  }
}
