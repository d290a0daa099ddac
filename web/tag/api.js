// Calls to the storefront listener, and the events that wait to be sent.

import { settings, warn } from "./settings.js";
import { consent, identity } from "./shopper.js";

/**
 * @typedef {{ productId?: string, cardId?: string, quantity?: number, position?: number }} Item
 * @typedef {{ items?: Item[], attributionToken?: string, eventId?: string, orderId?: string, page?: object }} Facts
 */

const MOST_WAITING = 200;
const PATIENCE = 20_000;
const RETRIES = 3;
/** A browser refuses to send more than 64 KiB past the end of a page. */
const KEEPALIVE_CHARACTERS = 30_000;

/** @type {(Facts & { type: string })[]} */
export const outbox = [];

/**
 * The body goes as plain text, which needs no preflight.
 * @param {string} route
 * @param {Record<string, unknown>} fields
 */
export async function ask(route, fields, method = "POST") {
  const given = Object.entries({ shop: settings.shop, ...fields }).filter(([, value]) => value);
  const url = `${settings.endpoint.replace(/\/$/, "")}/v1/${route}`;
  const body = JSON.stringify(Object.fromEntries(given));
  const signal = AbortSignal.timeout(PATIENCE);
  const response = await (method === "GET"
    ? fetch(`${url}?${new URLSearchParams(/** @type {string[][]} */ (given))}`, { signal })
    : fetch(url, { method, body, signal, keepalive: route === "events" && body.length < KEEPALIVE_CHARACTERS }));
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error?.message), { status: response.status });
  return reply;
}

/** Sends an event with the others of this moment. @param {string} type @param {Facts} [facts] */
export function record(type, facts) {
  if (consent() === false || outbox.length >= MOST_WAITING) return;
  outbox.push({ type: `EVENT_TYPE_${type}`, ...facts });
  queueMicrotask(flush);
}

/** A page that the browser renders ahead of time may never be seen. */
export async function flush() {
  if (!outbox.length || !consent() || /** @type {{ prerendering?: boolean }} */ (document).prerendering) return;
  const { userToken, ...who } = /** @type {Record<string, string>} */ (identity());
  await deliver({ userToken, events: outbox.splice(0).map((event) => ({ ...who, ...event })) }, 0);
}

/** A repeat counts once, by its id or its token. @param {Record<string, unknown>} batch @param {number} tries */
async function deliver(batch, tries) {
  try {
    for (const { reason } of (await ask("events", batch)).refused) warn(reason);
  } catch (error) {
    const { status = 503 } = /** @type {{ status?: number }} */ (error);
    if (status < 429 || tries === RETRIES) warn(error);
    else setTimeout(() => consent() && deliver(batch, tries + 1), 1000 * 3 ** tries);
  }
}
