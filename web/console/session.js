// Who is signed in, and which shop they are looking at.

/** @import { Caller } from "./types.js" */

const KEY = "vitrine.key";

export const session = {
  /** @type {Caller} */
  caller: { role: "ROLE_UNSPECIFIED", name: "", keyNeeded: true, shops: [], routes: [], seesCost: false, storefrontPort: 0 },
  shop: "default",
};

/** A key lasts as long as its tab. */
export const key = {
  get: () => sessionStorage.getItem(KEY),
  /** @param {string} secret */
  set: (secret) => sessionStorage.setItem(KEY, secret),
  forget: () => sessionStorage.removeItem(KEY),
};

/** The server says which routes a role has, and checks them itself. @param {string} route Such as "PUT /v1/mixcards". */
export const may = (route) => session.caller.routes.includes(route);

export const timeZone = () => session.caller.shops.find(({ shop }) => shop === session.shop)?.timeZone ?? "UTC";

export function storefront() {
  return `${location.protocol}//${location.hostname}:${session.caller.storefrontPort}`;
}

/** A catalogue's link as a web address, or nothing if it is any other kind. @param {string} link */
export function webAddress(link) {
  const address = link ? URL.parse(link, storefront()) : null;
  return address && ["http:", "https:"].includes(address.protocol) ? address.href : undefined;
}

/** What the browser stores for one person starts with this, so that whoever signs in next does not see it. */
export function storagePrefix() {
  const { keyNeeded, role, name } = session.caller;
  return keyNeeded ? `vitrine.${role}/${encodeURIComponent(name)}/` : "vitrine.";
}

/** @param {string} name */
export const storageKey = (name) => `${storagePrefix()}${session.shop}.${name}`;

/**
 * A value that this tab keeps for the current person and shop, across reloads.
 * @template T
 * @param {string} name
 * @param {T} otherwise
 */
export function kept(name, otherwise) {
  const slot = storageKey(name);
  return {
    /** @returns {T} */
    get: () => JSON.parse(sessionStorage.getItem(slot) ?? "null") ?? otherwise,
    /** @param {T} value */
    set: (value) => sessionStorage.setItem(slot, JSON.stringify(value)),
    forget: () => sessionStorage.removeItem(slot),
  };
}
