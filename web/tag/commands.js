// What a shop's own script can tell the tag.

import { dropCartLeads, freshLead, noteLead } from "./attribution.js";
import { acceptUser, flush, outbox, record } from "./events.js";
import { isWorthReporting, pageReport } from "./page.js";
import { guarded, inQuery, settings, whenParsed } from "./settings.js";
import { cartAttributes, updateShopifyCart } from "./shopify.js";
import { consent, forget, hasVisitor, memorise, memory, randomId, setConsent, signedIn, visitorId } from "./shopper.js";
import { refreshViews, waitFor } from "./view.js";

/**
 * @import { Settings } from "./settings.js"
 * @import { Lead } from "./shopper.js"
 * @typedef {string | number} Id
 * @typedef {{ userId?: Id, userToken?: string }} NamedUser
 * @typedef {{ productId?: Id, variantId?: Id, quantity?: number }} Line
 */

/** A card's own button adds its product within this time of the click. */
const QUICK_ADD = 5000;

/** What this page last reported a view of. @type {{ id?: string, path: string } | undefined} */
let viewed;
/** Calls that wait for consent, since they need what the browser keeps. @type {(() => void)[]} */
const held = [];
/** Whom to sign in once there is consent, or null for nobody. @type {NamedUser | null | undefined} */
let heldUser;
/** It is open only while a user is held, since a message drops a page from the back/forward cache. @type {BroadcastChannel | undefined} */
let otherTabs;
/** The shop's own `consent` call counts for more than its platform's banner. */
let isToldByShop = false;

/** Templates often give ids as numbers. @param {Id | undefined} id */
const asText = (id) => (id || id === 0 ? `${id}` : undefined);

/** @param {Line} line */
const asItem = ({ productId, variantId, quantity }) => ({ productId: asText(variantId ?? productId), quantity });

/** @template T @param {(argument: T) => unknown} command */
const withConsent = (command) => (/** @type {T} */ argument) => {
  if (consent()) command(argument);
  else if (consent() === undefined) held.push(() => command(argument));
};

/** @param {{ productId?: Id, articleId?: Id, contentHash?: string }} item */
function view({ productId, articleId, contentHash } = {}) {
  const id = asText(productId);
  viewed = { id, path: location.pathname };
  // A link in an e-mail brings its own token, and the product's position among the picks.
  const [token, position] = inQuery("_vitrine")?.split(".") ?? [];
  if (id && token) noteLead({ id, token, position: +position, at: Date.now() });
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
export const reportPage = () => withConsent(() => !viewed && isWorthReporting() && view())(undefined);

/** A variant's id does not name its product, which is then the page's, or that of the card just clicked. @param {Lead} lead */
const isAtHand = ({ id, path, at }) =>
  viewed?.id && viewed.path === location.pathname ? id === viewed.id : path === location.pathname || Date.now() - at < QUICK_ADD;

/** @param {Line | Line[]} lines */
function addToCart(lines) {
  [lines].flat().forEach((line, place) => {
    const named = freshLead(({ id }) => id === asText(line.productId ?? line.variantId));
    const lead = named ?? (line.productId || place ? undefined : freshLead(isAtHand));
    if (lead) noteLead({ ...lead, added: true });
    record("ADD_TO_CART", { eventId: randomId(), items: [asItem(line)], attributionToken: lead?.token });
  });
  updateShopifyCart();
}

/** The server credits each line to the listing that it was added from. @param {{ orderId?: Id, items: Line[] }} _ */
function order({ orderId, items }) {
  record("PURCHASE", { orderId: asText(orderId) ?? randomId(), items: items.map(asItem) });
  dropCartLeads();
}

/**
 * Without consent nothing is stored, so only a message can tell the tabs that hold a user of a sign-out.
 * @param {NamedUser | null | undefined} user @param {boolean} [isSignOut]
 */
function holdUser(user, isSignOut) {
  heldUser = user;
  otherTabs?.close();
  otherTabs = new BroadcastChannel("vitrine");
  otherTabs.onmessage = () => holdUser(null);
  if (isSignOut) otherTabs.postMessage(0);
  if (!user) otherTabs.close();
}

function startNewVisitor() {
  forget();
  queueMicrotask(updateShopifyCart);
}

/** What has happened so far is still the user's. */
function signOut() {
  acceptUser();
  outbox.length = held.length = 0;
  holdUser(undefined, true);
  startNewVisitor();
  refreshViews();
}

/**
 * Says who is on this page, so the events that have not left yet are theirs.
 * @param {NamedUser | null} named With null, nobody is signed in.
 */
function signIn(named = null) {
  const userId = asText(named?.userId);
  const last = memory().user;
  holdUser(consent() ? undefined : named, !userId);
  if (last && last.userId !== userId) startNewVisitor();
  if (userId && consent()) {
    if (!named?.userToken) throw new Error("signIn needs a userToken");
    if (!signedIn()) record("SIGN_IN", { eventId: randomId() });
    memorise({ user: { userId, userToken: `${named.userToken}` } });
  }
  waitFor(acceptUser());
  refreshViews();
}

/** @param {boolean} given */
function changeConsent(given) {
  if (consent() && !given) holdUser(signedIn());
  if (!given && hasVisitor()) queueMicrotask(updateShopifyCart);
  setConsent(given);
  if (!given) outbox.length = held.length = 0;
  else if (heldUser !== undefined) held.unshift(() => signIn(heldUser));
  for (const call of held.splice(0)) guarded(call);
  waitFor(flush());
  refreshViews();
}

/** @param {boolean} given */
export const followPlatform = (given) => (isToldByShop ? undefined : changeConsent(given));

/** @type {Record<string, (argument: any) => unknown>} */
export const commands = {
  view: withConsent(view),
  addToCart: withConsent(addToCart),
  order: withConsent(order),
  signIn,
  signOut,
  visitorId,
  cartAttributes,
  /** @param {Partial<Settings>} changes */
  config(changes) {
    Object.assign(settings, changes);
    refreshViews(0);
  },
  /** @param {boolean} given */
  consent(given) {
    isToldByShop = true;
    changeConsent(given === true);
  },
  /** @param {() => void} callback */
  ready: (callback) => callback(),
};
