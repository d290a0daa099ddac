// Addresses: #/SHOP/SCREEN/ITEM?QUERY. A fragment reaches no server, so a shopper's id stays out of logs.

import { queryOf } from "./api.js";
import { session } from "./session.js";

/** @typedef {{ shop: string, screen: string, item: string, query: Record<string, string> }} Place */

/** A mistyped escape stays as it is, and so names no item. @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @returns {Place} */
export function here() {
  const [path, query] = location.hash.split("?");
  const [, shop = "", screen = "", item = ""] = path.split("/");
  return { shop, screen, item: decoded(item), query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {string} path Such as "rules/new". @param {Record<string, unknown>} [query] */
export const linkTo = (path, query = {}) => `#/${session.shop}/${path}${queryOf(query)}`;

/** A facet's id may hold any character. @param {string} list @param {string} id @param {Record<string, unknown>} [query] */
export const linkToItem = (list, id, query) => linkTo(`${list}/${encodeURIComponent(id)}`, query);

/** @param {string} path @param {Record<string, unknown>} [query] */
export function go(path, query) {
  const link = linkTo(path, query);
  if (link === location.hash) redraw();
  else location.hash = link;
}

export const redraw = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** Puts a screen's filters in its address, without drawing it again. @param {Record<string, unknown>} query */
export function note(query) {
  history.replaceState(null, "", location.hash.split("?")[0] + queryOf(query));
}
