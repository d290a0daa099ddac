import { call } from "../api.js";
import { draft } from "./draft.js";
import { find, withEdits } from "./items.js";
import { merge } from "./merge.js";

/** @import { Merchandising, Problem, Published } from "../types.js" */
/** @import { Edit } from "./items.js" */

/** @param {{ revision?: number, previous?: boolean, withWarnings?: boolean }} [which] @returns {Promise<Published>} */
export const loadPublished = (which) => call("GET /v1/merchandising", which);

/** An edit as publishing it now would leave the item, with whatever others have changed. @param {Edit} edit @param {Merchandising} published */
function rebased(edit, published) {
  const current = find(published, edit.list, edit.id);
  // Two people's first changes to one facet or title start from an empty one.
  const before = edit.before ?? (["facets", "titles"].includes(edit.list) ? { id: edit.id } : undefined);
  return { ...edit, after: merge(before, edit.after, current ?? (edit.before ? undefined : before)).merged };
}

/** What is in force, and what would be with the draft. @param {{ withWarnings?: boolean }} [which] */
export async function loadDocuments(which) {
  const { merchandising: published, warnings } = await loadPublished(which);
  const edits = draft.edits();
  const working = withEdits(
    published,
    edits.map((edit) => rebased(edit, published)),
  );
  return { published, working, edits, warnings };
}

/** @param {Merchandising} merchandising @returns {Promise<{ problems: Problem[], warnings: Problem[] }>} */
export const check = (merchandising) => call("PUT /v1/merchandising", { merchandising, validateOnly: true });
