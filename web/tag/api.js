// Calls to the storefront listener.

import { settings } from "./settings.js";

const TIMEOUT = 20_000;
/** A browser refuses to send more than 64 KiB past the end of a page. */
const KEEPALIVE_CHARACTERS = 30_000;

/**
 * The body goes as plain text, which needs no preflight.
 * @param {string} route
 * @param {Record<string, unknown>} fields
 */
export async function ask(route, fields) {
  const given = Object.entries({ shop: settings.shop, ...fields }).filter(([, value]) => value);
  const body = JSON.stringify(Object.fromEntries(given));
  const response = await fetch(`${settings.endpoint.replace(/\/$/, "")}/v1/${route}`, {
    method: "POST",
    body,
    signal: AbortSignal.timeout(TIMEOUT),
    keepalive: route === "events" && body.length < KEEPALIVE_CHARACTERS,
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error?.message), { status: response.status });
  return reply;
}
