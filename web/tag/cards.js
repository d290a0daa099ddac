// Cards as elements. Whatever the catalogue says is only ever text, or a link to a web page.

import { attempt } from "./settings.js";
import { track } from "./tracking.js";

/**
 * @import { Card as ApiCard, Product } from "../types/api.js"
 * @import { Locale } from "./locale.js"
 *
 * Only a related card has a token of its own, since its row may draw on two lists.
 * @typedef {Pick<ApiCard, "id" | "kind" | "title" | "url"> & Partial<ApiCard> & { attributionToken?: string }} Card
 *
 * @typedef {Node | string | false | undefined} Child
 */

/**
 * Its names are both its classes and the parts that a shop can style.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {string} names @param {Child[]} children
 */
export function make(tag, names, ...children) {
  const element = document.createElement(tag);
  if (names) Object.assign(element, { className: names, part: names });
  element.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/** Text that keeps its own direction, while its line follows the page's. @param {string} names @param {Child} text */
const textLine = (names, text) => text && make("div", names, make("bdi", "", text));

/** @param {string | undefined} text */
function webUrl(text) {
  const url = text ? attempt(() => new URL(text, document.baseURI)) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

/** @param {Product} product @returns {Card} */
export const productCard = (product) => ({ ...product, kind: "CARD_KIND_PRODUCT", product });

/** @param {Product} product @param {Locale} locale */
function priceLine({ price, regularPrice, currency }, locale) {
  if (!price) return undefined;
  // Right-to-left text would turn "US$" into "$US".
  const piece = (/** @type {Intl.NumberFormatPart} */ { type, value }) => (type === "currency" ? make("bdi", "", value) : value);
  const money = (/** @type {string} */ amount) => make("bdi", "", ...locale.price(amount, currency).map(piece));
  const was = regularPrice && make("s", "was", make("span", "unseen", `${locale.label("was")} `), money(regularPrice));
  return make("div", was ? "price sale" : "price", money(price), was);
}

/** The card's title names it, so its picture says nothing. @param {string | undefined} src @param {boolean} isFirst */
function picture(src, isFirst) {
  const image = src && Object.assign(make("img", "image"), { alt: "", loading: isFirst ? "eager" : "lazy", src });
  if (image) image.onerror = () => image.remove();
  return make("div", "picture", image);
}

/** @param {Card} card @param {string} kind @param {Locale} locale */
function words({ title, product, productCount = 0, text, publishTime, explanation }, kind, locale) {
  const sold = kind === "product" ? product : undefined;
  return make(
    "div",
    "words",
    textLine("note", sold?.brand ?? (publishTime && locale.date(publishTime))),
    textLine("title", title),
    textLine("text", text),
    sold && priceLine(sold, locale),
    kind === "collection" && textLine("note", `${locale.label("all")} (${locale.number(productCount)})`),
    textLine("reason", explanation?.reason),
  );
}

/** @param {Card} card @param {{ locale: Locale, token?: string, position: number, isFirst: boolean }} place */
export function cardElement(card, { locale, token, position, isFirst }) {
  const kind = card.kind.replace("CARD_KIND_", "").toLowerCase();
  const image = picture(webUrl(card.imageUrl || card.product?.imageUrl), isFirst);
  const link = make("a", `card ${kind}`, image, words(card, kind, locale));
  const url = webUrl(card.url);
  if (url) {
    link.href = url;
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      const options = { detail: { card, url }, bubbles: true, composed: true, cancelable: true };
      if (!link.dispatchEvent(new CustomEvent("vitrine-click", options))) event.preventDefault();
    };
  }
  track(link, token, { [kind === "product" ? "productId" : "cardId"]: card.id, position });
  return make("li", "", link);
}

/** @param {number} length */
export const blankCards = (length) =>
  Array.from({ length }, () => make("li", "", make("div", "picture"), make("div", "words")));
