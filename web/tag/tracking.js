// Impressions of the cards that were really seen, and clicks.

import { noteLead } from "./attribution.js";
import { record } from "./events.js";

/**
 * @import { Item } from "./events.js"
 * @typedef {{ token: string, item: Item & { position: number }, seen?: boolean }} Slot
 */

/** A card is seen once half of it has been on the screen for a second. */
const SEEN_SHARE = 0.5;
const SEEN_AFTER = 1000;
/** Cards that come into sight together are reported together. */
const GATHERING = 100;

/** @type {WeakMap<EventTarget, Slot>} */
const slots = new WeakMap();
/** The timers of the cards that are on the screen now. @type {Map<Element, number>} */
const dwelling = new Map();
/** Seen but not yet reported, by token. @type {Map<string, Item[]>} */
const sightings = new Map();

const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, intersectionRatio } of entries) {
      if (intersectionRatio >= SEEN_SHARE) dwell(target);
      else leave(target);
    }
  },
  { threshold: SEEN_SHARE },
);

/** @param {Element} card */
function leave(card) {
  clearTimeout(dwelling.get(card));
  dwelling.delete(card);
}

/** @param {Element} card */
function dwell(card) {
  const isShown = () =>
    !document.hidden && card.checkVisibility?.({ opacityProperty: true, visibilityProperty: true }) !== false;
  const wasShown = isShown();
  const judge = () => {
    if (wasShown && isShown()) see(card);
    else if (card.isConnected) dwell(card);
    else leave(card);
  };
  clearTimeout(dwelling.get(card));
  dwelling.set(card, setTimeout(judge, SEEN_AFTER));
}

/** @param {Element} card */
function see(card) {
  const slot = slots.get(card);
  leave(card);
  sight.unobserve(card);
  if (!slot || slot.seen) return;
  slot.seen = true;
  if (!sightings.size) setTimeout(reportSightings, GATHERING);
  sightings.set(slot.token, [...(sightings.get(slot.token) ?? []), slot.item]);
}

export function reportSightings() {
  for (const [attributionToken, items] of sightings) record("IMPRESSION", { attributionToken, items });
  sightings.clear();
}

/** A middle click opens a card too. A card that was clicked has been seen. @param {Event} event */
function noteClick(event) {
  const card = /** @type {Element} */ (event.currentTarget);
  const slot = slots.get(card);
  if (!slot || /** @type {MouseEvent} */ (event).button > 1) return;
  const { token, item } = slot;
  const link = /** @type {HTMLAnchorElement | null} */ (card.matches("a") ? card : card.querySelector("a"));
  see(card);
  reportSightings();
  record("CLICK", { attributionToken: token, items: [item] });
  if (item.productId) noteLead({ id: item.productId, token, position: item.position, path: link?.pathname, at: Date.now() });
}

/** Without a token, a card is not measured. @param {Element} card @param {string | null | undefined} token @param {Slot["item"]} item */
export function track(card, token, item) {
  const known = slots.get(card);
  if (known && known.token === token && JSON.stringify(known.item) === JSON.stringify(item)) return;
  slots.delete(card);
  leave(card);
  sight.unobserve(card);
  if (!token) return;
  slots.set(card, { token, item });
  sight.observe(card);
  for (const type of ["click", "auxclick"]) card.addEventListener(type, noteClick, true);
}
