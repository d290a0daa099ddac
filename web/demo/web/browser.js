// What the demo's scripts need of the page: its elements, its storage and the tag.

/** @typedef {((...call: unknown[]) => unknown) & { q?: unknown[][] }} Tag */

const host = /** @type {{ vitrine?: Tag }} */ (window);
const early = /** @type {unknown[][]} */ ([]);
host.vitrine ??= Object.assign((/** @type {unknown[]} */ ...call) => early.push(call), { q: early });

/** Calls the tag, whether or not it has loaded. @param {unknown[]} call */
export const tag = (...call) => host.vitrine?.(...call);

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} within
 */
export const find = (selector, within = document) => /** @type {T} */ (within.querySelector(selector));

/** @param {string} key */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`demo:${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  try {
    localStorage.setItem(`demo:${key}`, JSON.stringify(value));
  } catch {
    // With storage blocked the shop can be browsed, but its cart stays empty.
  }
}
