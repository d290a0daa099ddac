// What the shop has told the tag.

/**
 * @typedef {object} Settings
 * @property {string} endpoint Where the storefront listener is.
 * @property {string} [shop]
 * @property {string} [market] Whose prices and stock to show.
 * @property {string} [consent] With "wait", nothing is stored or sent until the shopper agrees.
 * @property {string} [cookieDomain] Shares the visitor id between a shop's subdomains.
 * @property {string | boolean} [shopify] Keeps the attributes of Shopify's cart up to date.
 * @property {string | number} patience For how many milliseconds blank rows hold an element's place.
 * @property {Record<string, string>} [labels]
 */

const script = /** @type {HTMLScriptElement | null} */ (document.currentScript);

/** @type {Settings} */
export const settings = {
  endpoint: script?.src.replace(/\/[^/?]*(\?.*)?$/, "") ?? "",
  patience: 2500,
  ...script?.dataset,
};

export const MINUTE = 60_000;

/** A parameter of the page's address. @param {string} name */
export const inQuery = (name) => new URLSearchParams(location.search).get(name);

/** @param {unknown} problem */
export const warn = (problem) => console.warn("vitrine:", problem);

/** @param {() => void} action */
export const whenParsed = (action) =>
  document.readyState === "loading" ? document.addEventListener("DOMContentLoaded", action) : action();

/**
 * For what a browser may forbid and a page may have got wrong.
 * @template T
 * @param {() => T} action
 */
export function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A mistake in one call stops neither the shop's own script nor the next call. @param {() => unknown} call */
export function guarded(call) {
  try {
    return call();
  } catch (error) {
    return warn(error);
  }
}
