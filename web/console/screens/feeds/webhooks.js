// Whether Shopify's webhooks still come, and what to do if they have stopped.

import { call } from "../../api.js";
import { linkTo } from "../../place.js";
import { fromNow } from "../../time.js";
import { h } from "../../ui/element.js";
import { badge, notice, panel, stack, twoLines } from "../../ui/parts.js";

/** @import { Webhook } from "../../types.js" */

/** @type {Record<string, string>} */
const NAMES = { orders: "Orders", products: "Products", stock: "Stock" };

/** @param {Webhook} webhook */
function line({ kind, receiveTime, silent }) {
  const state = silent ? badge("Silent", "bad") : receiveTime ? badge("Arriving", "good") : badge("None yet");
  return h("li", {}, twoLines(NAMES[kind] ?? kind, receiveTime && `Last came ${fromNow(receiveTime)}`), state);
}

function catchingUp() {
  const upload = h("a", { href: linkTo("feeds/upload") }, "upload them");
  const steps = [
    "In Shopify, under Settings > Notifications > Webhooks, add again each one that is missing.",
    ["Export your products and your orders, and ", upload, ": the products as the whole catalogue."],
    "Select all products in Shopify and add a tag, so that it sends each one’s stock.",
    "Under Shopper, erase any customer who was deleted meanwhile.",
  ];
  return notice(
    "bad",
    h("p", {}, "Shopify deletes a webhook that has failed for 4 hours. Unless the shop has been quiet, catch up:"),
    steps.map((step, index) => h("p", {}, `${index + 1}. `, step)),
  );
}

/** Nothing, for a shop that takes no webhooks. */
export async function webhooks() {
  /** @type {{ webhooks: Webhook[] }} */
  const { webhooks } = await call("GET /v1/webhooks");
  const content = stack(webhooks.some(({ silent }) => silent) && catchingUp(), h("ul", "lines", webhooks.map(line)));
  return webhooks.length > 0 && panel("Shopify’s webhooks", content);
}
