// The facets that the catalogue has, and what a document makes of them.

import { call } from "../api.js";
import { FACET_KINDS, facetKey, groupsOf, kindOf, listedWithin, pathOf } from "./facet-ids.js";
import { find } from "./items.js";

/** @import { FoundFacet, Merchandising } from "../types.js" */
/** @typedef {"public" | "unsuited" | "private" | "locked"} Visibility */

export const MOST_FACETS = 200;
/** A search has at most 256 bytes, and a character up to four. */
export const SEARCH_CHARACTERS = 64;

/** @param {{ kind?: string, within?: string, text?: string, limit: number }} query @returns {Promise<FoundFacet[]>} */
export async function listFacets({ kind, ...query }) {
  return (await call("GET /v1/facets", { ...query, kind: kind && `FACET_KIND_${kind.toUpperCase()}` })).facets;
}

/** Nothing, if no product has it or the role may not see it. @param {string} id */
export async function findFacet(id) {
  const key = facetKey(id);
  const text = [...key].slice(0, SEARCH_CHARACTERS).join("");
  const found = await listFacets({ kind: kindOf(key), within: listedWithin(key), text, limit: MOST_FACETS });
  return found.find((facet) => facetKey(facet.id) === key);
}

/** @param {FoundFacet} facet */
export const catalogueName = ({ id, name }) => (pathOf(id) ? name : FACET_KINDS[kindOf(id)].all);

/** The document comes first, since the server's list follows it only after a moment. @param {FoundFacet} facet @param {Merchandising} document @returns {Visibility} */
export function visibilityOf(facet, document) {
  if (facet.locked) return "locked";
  const choices = [facet.id, ...groupsOf(facet.id)].map((id) => find(document, "facets", id)?.public);
  if (!(choices.find((choice) => choice !== undefined) ?? facet.public)) return "private";
  return facet.suitsTitles || choices[0] ? "public" : "unsuited";
}
