// The admin listener's JSON API.

import { sentence } from "./format.js";
import { key, session } from "./session.js";

/** @typedef {Record<string, unknown>} Fields */

export class ApiError extends Error {
  /** @param {string} code As in docs/api.md. @param {string} message */
  constructor(code, message) {
    super(sentence(message));
    this.code = code;
  }
}

/** @param {unknown} error @param {string} code */
export const failedWith = (error, code) => error instanceof ApiError && error.code === code;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** For `catch`: turns a missing thing into `undefined`. @param {unknown} error @returns {undefined} */
export function ifMissing(error) {
  if (!failedWith(error, "NOT_FOUND")) throw error;
}

/** Fields that are empty are left out. @param {Fields} fields */
export function queryOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.flatMap(([name, value]) => [value].flat().map((one) => [name, String(one)])));
  return query.size ? `?${query}` : "";
}

/**
 * Addresses are relative, so that a proxy can put the console under a path.
 * @param {string} method @param {string} path @param {BodyInit} [body]
 */
export async function send(method, path, body) {
  const secret = key.get();
  const headers = secret ? { authorization: `Bearer ${secret}` } : undefined;
  const response = await fetch(`.${path}`, { method, headers, body }).catch(() => {
    throw new ApiError("UNAVAILABLE", "Vitrine cannot be reached. Check your connection");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (response.status === 401) dispatchEvent(new Event("vitrine:refused"));
  throw new ApiError(error?.code ?? "UNAVAILABLE", error?.message ?? `the server answered ${response.status}`);
}

/**
 * Makes a call about the current shop.
 * @param {string} route Such as "GET /v1/catalog".
 * @param {Fields} [fields]
 * @returns {Promise<any>}
 */
export async function call(route, fields = {}) {
  const [method, path] = route.split(" ");
  const all = { shop: session.shop, ...fields };
  const inQuery = method === "GET" || method === "DELETE";
  return (await (inQuery ? send(method, path + queryOf(all)) : send(method, path, JSON.stringify(all)))).json();
}
