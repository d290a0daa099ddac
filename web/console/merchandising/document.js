import { call } from "../api.js";
import { words } from "../format.js";
import { draft } from "./draft.js";
import { withEdits } from "./items.js";

/** @import { Merchandising, Problem, Published } from "../types/merchandising.js" */

/** @returns {Promise<Published>} */
export const loadPublished = () => call("GET /v1/merchandising");

/** What is in force, and what would be with the draft. */
export async function loadDocuments() {
  const { merchandising: published } = await loadPublished();
  return { published, working: withEdits(published, draft.edits()) };
}

/** @param {Merchandising} merchandising @returns {Promise<{ problems: Problem[], warnings: Problem[] }>} */
export const check = (merchandising) => call("PUT /v1/merchandising", { merchandising, validateOnly: true });

/** "rules[2].target.brand" becomes "Rule “Hide Acme”, target, brand". @param {Problem} problem @param {Merchandising} document */
export function inWords({ field, message }, document) {
  const [, list, index, rest] = field.match(/^(\w+)\[(\d+)\](.*)/) ?? [];
  const item = /** @type {Record<string, any>} */ (document)[list]?.[index];
  if (!item) return message;
  const path = rest
    .replace(/s\[(\d+)\]/g, (_, nth) => ` ${Number(nth) + 1}`)
    .replaceAll(".", ", ")
    .replaceAll("_", " ");
  return `${words(list.slice(0, -1))} “${item.name || item.title || item.id}”${path}: ${message}`;
}
