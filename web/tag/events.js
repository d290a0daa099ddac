// Sends events, and keeps orders and sign-ins in the browser until the server has them.

import { ask } from "./api.js";
import { settings, warn } from "./settings.js";
import { consent, memorise, memory, randomId, signedIn, unexpired, visitorId } from "./shopper.js";

/**
 * @import { Event as ApiEvent, Item as ApiItem } from "../types/api.js"
 * @import { User } from "./shopper.js"
 * @typedef {ApiItem} Item
 * @typedef {Pick<ApiEvent, "items" | "attributionToken" | "eventId" | "orderId" | "page">} Facts
 * @typedef {Facts & { type: string, market?: string }} ShopperEvent
 * @typedef {{ id: string, visitorId?: string, user?: User, time?: Date, events: ShopperEvent[] }} Batch
 */

const MOST_WAITING = 200;
const MOST_UNSENT = 20;
const RETRIES = 3;

/** These events have no shopper yet. They are of whoever is there when they leave. @type {ShopperEvent[]} */
export const outbox = [];
/** The ids of the stored batches that this page is already sending. */
const begun = new Set();
/** A user whom the browser remembers may have left since, so the page gets a moment to say so. */
let isUserKnown = false;

const unsent = () => memory().unsent ?? [];

/** Sends an event with the others of this moment. @param {string} type @param {Facts} [facts] */
export function record(type, facts) {
  if (consent() === false || outbox.length >= MOST_WAITING) return;
  outbox.push({ type: `EVENT_TYPE_${type}`, market: settings.market, ...facts });
  queueMicrotask(flush);
}

/** Takes the user as they stand, and sends the events that waited for the page to name one. */
export function acceptUser() {
  isUserKnown = true;
  return flush();
}

export async function flush() {
  // A page that the browser renders ahead of time may never be seen.
  if (!consent() || /** @type {{ prerendering?: boolean }} */ (document).prerendering) return;
  const batches = unsent().filter(({ id }) => !begun.has(id));
  const user = signedIn();
  if (outbox.length && (isUserKnown || !user)) {
    const batch = { id: randomId(), visitorId: visitorId(), user, events: outbox.splice(0) };
    const events = batch.events.filter(({ type }) => /PURCHASE|SIGN_IN/.test(type));
    if (events.length) memorise({ unsent: [...unsent(), { ...batch, events, time: new Date() }].slice(-MOST_UNSENT) });
    batches.push(batch);
  }
  await Promise.all(batches.map((batch) => deliver(batch, 0)));
}

/** A repeat counts once, by its id or its token. @param {Batch} batch @param {number} tries */
async function deliver(batch, tries) {
  const isThis = (/** @type {Batch} */ { id }) => id === batch.id;
  // An order that has outlived its user's token is still the visitor's.
  const { userId, userToken } = unexpired(batch.user) ?? {};
  const events = batch.events.map((event) => ({ visitorId: batch.visitorId, userId, time: batch.time, ...event }));
  begun.add(batch.id);
  try {
    for (const { reason } of (await ask("events", { userToken, events })).refused) warn(reason);
  } catch (error) {
    warn(error);
    const { status = 503 } = /** @type {{ status?: number }} */ (error);
    const isWanted = () => unsent().some(isThis) || (tries < RETRIES && batch.visitorId === visitorId());
    const retry = () => isWanted() && deliver(batch, tries + 1);
    if (status >= 429) return void setTimeout(retry, 1000 * 3 ** Math.min(tries, RETRIES));
  }
  if (unsent().some(isThis)) memorise({ unsent: unsent().filter((other) => !isThis(other)) });
}
