// Builds the page's elements. Text from the server only ever becomes text nodes.

/** @import {Card, Carousel, Product} from "./api.js" */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {Product} [product] */
function picture(product) {
  const image = element("img", "");
  image.alt = "";
  if (product?.imageUrl) image.src = product.imageUrl;
  return image;
}

/** @param {Product} product */
function price({ price, regularPrice, currency }) {
  if (!price || !currency) return "";
  const format = new Intl.NumberFormat("en-US", { style: "currency", currency });
  const scale = 10 ** (format.resolvedOptions().maximumFractionDigits ?? 2);
  const money = (/** @type {string} */ minorUnits) => format.format(Number(minorUnits) / scale);
  return Number(regularPrice) > Number(price)
    ? element("span", "price reduced", money(price), element("s", "", money(regularPrice ?? "")))
    : element("span", "price", money(price));
}

/**
 * @param {string | undefined} url
 * @param {string} className
 * @param {...(Node | string)} children
 */
function link(url, className, ...children) {
  const anchor = element("a", className, ...children);
  if (url?.startsWith("/")) anchor.href = url;
  return anchor;
}

/** @typedef {(product: Product, click: MouseEvent) => void} OnView */

/**
 * @param {Product} product
 * @param {OnView} onView
 */
export function productCard(product, onView) {
  const text = [element("span", "detail", product.brand ?? ""), element("span", "title", product.title)];
  const card = link(product.url, "card", picture(product), ...text, price(product));
  card.addEventListener("click", (click) => onView(product, click));
  return card;
}

/** @param {Card} card */
function collectionCard({ title, url, productCount = 0, product }) {
  const count = element("span", "detail", `${productCount} ${productCount === 1 ? "product" : "products"}`);
  return link(url, "card collection", picture(product), element("span", "title", title), count);
}

/**
 * @param {Carousel} carousel
 * @param {OnView} onView
 */
export function carouselSection({ title, cards = [] }, onView) {
  const row = element("div", "row");
  for (const card of cards) {
    const product = card.kind === "CARD_KIND_PRODUCT" && card.product;
    const shown = product ? productCard(product, onView) : collectionCard(card);
    if (card.explanation?.reason) shown.append(element("span", "reason", card.explanation.reason));
    row.append(shown);
  }
  return element("section", "", element("h2", "", title), row);
}

/** @param {Product} product */
export function productSection(product) {
  const text = [element("p", "detail", product.brand ?? ""), element("h1", "", product.title)];
  return element("section", "product", picture(product), element("div", "", ...text, price(product)));
}
