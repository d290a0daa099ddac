// Who is shopping, what they have agreed to, and what the browser keeps about them.

import { attempt, settings } from "./settings.js";

/**
 * @typedef {{ userId: string, userToken: string }} User
 * @typedef {{ id: string, token: string, position: number, path?: string, at: number, added?: boolean }} Lead
 * @typedef {{ user?: User, leads?: Lead[], viewed?: { id: string, at: number } }} Memory
 */

const COOKIE = "vitrine_visitor";
const COOKIE_SECONDS = 395 * 86_400;

/** @type {boolean | undefined} */
let answer;
/** These two stand in for storage that is blocked. */
let ownId = "";
/** @type {Memory} */
let unsaved = {};

/** It is undefined while the tag waits to be told. */
export const consent = () => answer ?? (settings.consent ? undefined : true);

export const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

const storageKey = () => `vitrine:${settings.shop || "default"}`;

/** @param {string} value @param {number} seconds */
function setCookie(value, seconds) {
  const domain = settings.cookieDomain ? `;domain=${settings.cookieDomain}` : "";
  const secure = location.protocol === "https:" ? ";secure" : "";
  attempt(() => {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API cannot be read synchronously.
    document.cookie = `${COOKIE}=${value};max-age=${seconds};path=/;samesite=lax${domain}${secure}`;
  });
}

/** It is a cookie so that the shop's server can read it, and is read each time since another tab may sign out. */
export function visitorId() {
  if (!consent()) return undefined;
  const cookies = attempt(() => document.cookie) ?? "";
  const id = cookies.match(`(?:^|; )${COOKIE}=([^;]{1,256})`)?.[1] ?? (ownId || randomId());
  if (id !== ownId) setCookie(id, COOKIE_SECONDS);
  ownId = id;
  return id;
}

/** @returns {Memory} */
export const memory = () => ({
  ...(consent() && attempt(() => JSON.parse(localStorage[storageKey()]))),
  ...unsaved,
});

/** @param {Memory} change */
export function memorise(change) {
  if (!consent()) return;
  Object.assign(unsaved, change);
  attempt(() => {
    localStorage[storageKey()] = JSON.stringify(memory());
    unsaved = {};
  });
}

/** A user's token starts with the second at which it expires. */
export function signedIn() {
  const { user } = memory();
  return user && Number.parseInt(user.userToken, 10) * 1000 > Date.now() ? user : undefined;
}

/** The fields that name the shopper in a request. */
export const identity = () => (consent() ? { visitorId: visitorId(), ...signedIn() } : {});

export function forget() {
  [ownId, unsaved] = ["", {}];
  setCookie("", 0);
  attempt(() => localStorage.removeItem(storageKey()));
}

/** @param {boolean} given */
export function setConsent(given) {
  answer = given;
  if (!given) forget();
}
