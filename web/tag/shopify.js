// Follows Shopify's consent banner. Its checkout runs no script, so the cart carries the shopper to the order's webhook.

import { leads } from "./attribution.js";
import { settings, warn, whenParsed } from "./settings.js";
import { consent, visitorId } from "./shopper.js";

/**
 * @typedef {object} Shopify
 * @property {{ root: string }} [routes]
 * @property {(features: object[], loaded: () => void) => void} [loadFeatures]
 * @property {Record<string, () => boolean>} [customerPrivacy]
 */

const host = /** @type {{ Shopify?: Shopify }} */ (window);
let written = "";

const hasSetting = () => settings.shopify || settings.shopify === "";

/** Two underscores hide an attribute from themes. Shopify takes an empty one for one to remove. */
export const cartAttributes = () => ({
  __vitrine_visitor: visitorId() ?? "",
  __vitrine_tokens: consent() ? JSON.stringify(Object.fromEntries(leads().map(({ id, token }) => [id, token]))) : "",
});

export function updateShopifyCart() {
  if (!hasSetting() || consent() === undefined) return;
  const body = JSON.stringify({ attributes: cartAttributes() });
  if (body === written) return;
  written = body;
  const headers = { "content-type": "application/json" };
  const url = `${host.Shopify?.routes?.root ?? "/"}cart/update.js`;
  fetch(url, { method: "POST", headers, body, keepalive: true }).catch((error) => {
    written = "";
    warn(error);
  });
}

/**
 * Makes the tag wait for Shopify's Customer Privacy API, unless the shop has said that it gives consent itself.
 * @param {(given: boolean) => void} tell
 * @returns {Promise<void> | undefined} The moment at which Shopify has answered.
 */
export function followShopify(tell) {
  if (settings.consent || !(hasSetting() || host.Shopify)) return undefined;
  settings.consent = "wait";
  return new Promise((answered) => {
    const follow = () => {
      const privacy = host.Shopify?.customerPrivacy;
      if (!privacy) return;
      const isAllowed = privacy.analyticsProcessingAllowed() && privacy.preferencesProcessingAllowed();
      // While the banner is open, the page's events wait for the shopper's choice.
      if (isAllowed || consent() || !privacy.shouldShowBanner?.()) tell(isAllowed);
      answered();
    };
    document.addEventListener("visitorConsentCollected", follow);
    addEventListener("pageshow", follow);
    whenParsed(() => {
      const shopify = host.Shopify;
      if (shopify?.customerPrivacy) follow();
      else if (shopify?.loadFeatures) shopify.loadFeatures([{ name: "consent-tracking-api", version: "0.1" }], follow);
      // A headless shop has no banner of Shopify's.
      else answered(tell(true));
    });
  });
}
