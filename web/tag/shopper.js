// Who is shopping, what they have agreed to, and what the browser keeps about them.
// Another tab may change any of it, and so may a page that the shopper comes back from. So it is read each time.

import { attempt, settings } from "./settings.js";

/**
 * @import { Batch } from "./events.js"
 * @typedef {{ userId: string, userToken: string }} User
 * @typedef {{ id: string, token: string, position: number, path?: string, at: number, added?: boolean }} Lead
 *
 * @typedef {object} Memory
 * @property {string} [visitorId] The visitor whose memory this is.
 * @property {User} [user]
 * @property {Lead[]} [leads]
 * @property {{ id: string, at: number }} [viewed]
 * @property {Batch[]} [unsent] These name their own shoppers, and outlast a sign-out.
 */

const COOKIE = "vitrine_visitor";
const COOKIE_SECONDS = 395 * 86_400;

/** @type {boolean | undefined} */
let answer;
/** The cookie as this page last saw it. @type {string | undefined} */
let lastCookie;
/** These two stand in for storage that is blocked. */
let ownId = "";
/** @type {Memory | undefined} */
let unsaved;

const storageKey = () => `vitrine:${settings.shop || "default"}`;
const cookie = () => attempt(() => document.cookie.match(`(?:^|; )${COOKIE}=([^;]{1,256})`)?.[1]);

/** It is undefined while the tag waits to be told. A cookie that has gone shows a refusal on another page. */
export function consent() {
  if (!(answer ?? !settings.consent)) return answer;
  const now = cookie();
  if (lastCookie && !now) setConsent(false);
  lastCookie = now;
  return answer ?? true;
}

/** @param {boolean} given */
export function setConsent(given) {
  answer = given;
  if (!given) forget();
}

export const randomId = () => [...crypto.getRandomValues(new Uint8Array(32))].map((byte) => (byte % 16).toString(16)).join("");

/** An empty id deletes the cookie. @param {string} id */
function setVisitor(id) {
  const domain = settings.cookieDomain ? `;domain=${settings.cookieDomain}` : "";
  const secure = location.protocol === "https:" ? ";secure" : "";
  attempt(() => {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API cannot be read synchronously.
    document.cookie = `${COOKIE}=${id};max-age=${id ? COOKIE_SECONDS : 0};path=/;samesite=lax${domain}${secure}`;
  });
  ownId = id;
  lastCookie = cookie();
}

/** It is a cookie so that the shop's server can read it. */
export function visitorId() {
  if (!consent()) return undefined;
  const id = lastCookie || ownId || randomId();
  if (id !== ownId) setVisitor(id);
  return id;
}

/** A sign-out on another subdomain changes only the cookie, so another visitor's memory is passed over. @returns {Memory} */
export function memory() {
  const kept = (consent() && (unsaved ?? attempt(() => JSON.parse(localStorage[storageKey()])))) || {};
  return kept.visitorId && kept.visitorId !== lastCookie ? { unsent: kept.unsent } : kept;
}

/** @param {Memory} change */
export function memorise(change) {
  if (!visitorId()) return;
  unsaved = { ...memory(), ...change, visitorId: lastCookie };
  attempt(() => {
    localStorage[storageKey()] = JSON.stringify(unsaved);
    unsaved = undefined;
  });
}

/** A user's token starts with the second at which it expires. @param {User | undefined} user */
export const unexpired = (user) => (user && +user.userToken.split(".")[0] * 1000 > Date.now() ? user : undefined);

export const signedIn = () => unexpired(memory().user);

/** Whether the browser holds an id, which a refusal must take out of the shop's cart too. */
export const hasVisitor = () => ownId || cookie();

/** With consent, a new id replaces the cookie in one step, since other pages take its absence for a refusal. */
export function forget() {
  const { unsent } = memory();
  setVisitor(consent() ? randomId() : "");
  unsaved = undefined;
  attempt(() => localStorage.removeItem(storageKey()));
  if (unsent?.length) memorise({ unsent });
}
