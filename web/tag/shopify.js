// Shopify's checkout runs no script, so the cart itself carries the shopper to the order's webhook.

import { leads } from "./attribution.js";
import { settings, warn } from "./settings.js";
import { consent, visitorId } from "./shopper.js";

let written = "";

/** Shopify takes an empty attribute for one to remove. */
export const cartAttributes = () => ({
  _vitrine_visitor: visitorId() ?? "",
  _vitrine_tokens: consent() ? JSON.stringify(Object.fromEntries(leads().map(({ id, token }) => [id, token]))) : "",
});

export function updateShopifyCart() {
  if (!(settings.shopify || settings.shopify === "") || consent() === undefined) return;
  const body = JSON.stringify({ attributes: cartAttributes() });
  if (body === written) return;
  written = body;
  const root = /** @type {{ Shopify?: { routes?: { root: string } } }} */ (window).Shopify?.routes?.root ?? "/";
  const headers = { "content-type": "application/json" };
  fetch(`${root}cart/update.js`, { method: "POST", headers, body, keepalive: true }).catch((error) => {
    written = "";
    warn(error);
  });
}
