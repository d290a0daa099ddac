// How products and cards look.

import { money } from "../format.js";
import { webAddress } from "../session.js";
import { h } from "./element.js";
import { icon } from "./icon.js";
import { twoLines } from "./parts.js";

/** @import { Content } from "./element.js" */
/** @import { Product } from "../types.js" */

/** It stands beside its title, so it needs no text of its own. @param {string} [link] */
export function picture(link = "") {
  const src = webAddress(link);
  const onerror = () => frame.replaceChildren(icon("banners"));
  /** @type {HTMLElement} */
  const frame = h("span", "picture", src ? h("img", { src, alt: "", loading: "lazy", onerror }) : icon("banners"));
  return frame;
}

/** @param {Product} product */
export function price({ price, regularPrice, currency }) {
  const before = regularPrice && h("s", {}, money(regularPrice, currency));
  return price !== undefined && h("span", "price", money(price, currency), before);
}

/** @param {string | undefined} image @param {Content} title @param {Content} detail */
export const pictured = (image, title, detail) => h("span", "pictured", picture(image), twoLines(title, detail));

/** Text that opens a page of the shop, if its link is a web address. @param {string} text @param {string} link */
export function shopLink(text, link) {
  const href = webAddress(link);
  return href ? h("a", { href, target: "_blank", rel: "noreferrer" }, text) : text;
}
