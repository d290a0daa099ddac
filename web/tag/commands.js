// What a shop's own script can tell the tag.

import { flush, outbox, record } from "./api.js";
import { dropLeads, freshLead, noteLead } from "./attribution.js";
import { isWorthReporting, pageReport } from "./page.js";
import { guarded, settings } from "./settings.js";
import { cartAttributes, updateShopifyCart } from "./shopify.js";
import { consent, forget, memorise, memory, randomId, setConsent, signedIn, visitorId } from "./shopper.js";

/**
 * @import { Settings } from "./settings.js"
 * @typedef {string | number} Id
 * @typedef {{ productId?: Id, variantId?: Id, quantity?: number }} Line
 */

/** Elements on the page, which load again when the shopper changes. @type {Set<{ refresh(): void }>} */
export const views = new Set();
/** A page asked for any sooner would lack the history that a sign-in moves to the user. */
export let settled = Promise.resolve();
let isReported = false;
/** Calls that wait for consent, since they need what the browser keeps. @type {(() => void)[]} */
const held = [];

/** Templates often give ids as numbers. @param {Id | undefined} id */
const asText = (id) => (id || id === 0 ? `${id}` : undefined);

/** @param {Line} line */
const asItem = ({ productId, variantId, quantity }) => ({ productId: asText(variantId ?? productId), quantity });

/** @param {() => void} action */
export const whenParsed = (action) =>
  document.readyState === "loading" ? document.addEventListener("DOMContentLoaded", action) : action();

/** @template T @param {(argument: T) => unknown} command */
const withConsent = (command) => (/** @type {T} */ argument) => {
  if (consent()) command(argument);
  else if (consent() === undefined) held.push(() => command(argument));
};

function shopperChanged() {
  settled = flush();
  queueMicrotask(updateShopifyCart);
  for (const view of views) view.refresh();
}

/** @param {{ productId?: Id, articleId?: Id, contentHash?: string }} item */
function view({ productId, articleId, contentHash } = {}) {
  const id = asText(productId);
  isReported = true;
  // A page may know its product by another of its ids than the card did.
  const lead = id ? (freshLead((it) => it.id === id) ?? freshLead((it) => it.path === location.pathname)) : undefined;
  if (id && lead) noteLead({ ...lead, id, path: undefined });
  if (id) memorise({ viewed: { id, at: Date.now() } });
  whenParsed(() => {
    const page = { ...pageReport(id ?? asText(articleId)), ...(contentHash && { contentHash }) };
    const items = id ? [{ productId: id, position: lead?.position }] : [];
    record("VIEW", { eventId: randomId(), items, attributionToken: lead?.token, page });
    if (id) updateShopifyCart();
  });
}

/** For the pages that make no `view` call, such as articles and error pages. */
export const reportPage = () => withConsent(() => !isReported && isWorthReporting() && view())(undefined);

/** @param {Line | Line[]} lines */
function addToCart(lines) {
  for (const line of [lines].flat()) {
    const lead = freshLead(({ id }) => id === asText(line.productId ?? line.variantId));
    if (lead) noteLead({ ...lead, added: true });
    record("ADD_TO_CART", { eventId: randomId(), items: [asItem(line)], attributionToken: lead?.token });
  }
  updateShopifyCart();
}

/** The server credits each line to the listing that it was added from. @param {{ orderId?: Id, items: Line[] }} _ */
function order({ orderId, items }) {
  record("PURCHASE", { orderId: asText(orderId) ?? randomId(), items: items.map(asItem) });
  dropLeads(items.map((line) => asText(line.productId)));
}

function signOut() {
  flush();
  outbox.length = held.length = 0;
  forget();
  visitorId();
  shopperChanged();
}

/** @param {{ userId?: Id, userToken?: string } | null} [user] Without one, nobody is signed in. */
function signIn(user) {
  const userId = asText(user?.userId);
  const last = memory().user;
  if (last && last.userId !== userId) signOut();
  if (!userId) return;
  if (!user?.userToken) throw new Error("signIn needs a userToken");
  const isNews = !signedIn();
  memorise({ user: { userId, userToken: user.userToken } });
  if (!isNews) return;
  record("SIGN_IN", { eventId: randomId() });
  shopperChanged();
}

/** @type {Record<string, (argument: any) => unknown>} */
export const commands = {
  view: withConsent(view),
  addToCart: withConsent(addToCart),
  order: withConsent(order),
  signIn: withConsent(signIn),
  signOut,
  visitorId,
  cartAttributes,
  /** @param {Partial<Settings>} changes */
  config(changes) {
    Object.assign(settings, changes);
    for (const view of views) view.refresh();
  },
  /** @param {boolean} given */
  consent(given) {
    const before = consent();
    setConsent(given === true);
    if (!consent()) outbox.length = held.length = 0;
    for (const call of held.splice(0)) guarded(call);
    if (consent() !== before) shopperChanged();
  },
  /** @param {() => void} callback */
  ready: (callback) => callback(),
};
