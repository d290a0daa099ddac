// Putting edits in force, on top of whatever others have published meanwhile.

import { call, failedWith } from "../api.js";
import { freshId } from "../format.js";
import { fromNow } from "../time.js";
import { isSame } from "./compare.js";
import { loadPublished } from "./document.js";
import { confirmExposure } from "./exposure.js";
import { find, idField, orUnedited, unlessUnedited, withEdits } from "./items.js";
import { KINDS } from "./kinds.js";
import { merge } from "./merge.js";
import { requireValid } from "./problems.js";
import { reconcile } from "./reconcile.js";

/** @import { Item, Published } from "../types.js" */
/** @import { Edit } from "./items.js" */

const ATTEMPTS = 5;

/** The fields by which other items name one whose id comes from its name. @type {Record<string, string[]>} */
const REFERENCES = { collections: ["collection"], mixcards: ["mixcard"], layouts: ["layout", "replaces"] };

/** Gives a new item another id, also where the other edits name it. @param {Edit[]} edits @param {Edit} moved @returns {Edit[]} */
function underNewId(edits, moved) {
  const id = freshId(moved.id);
  /** @param {string} field @param {unknown} value */
  const follow = (field, value) => (REFERENCES[moved.list]?.includes(field) && value === moved.id ? id : value);
  return edits.map((edit) => {
    if (edit === moved) return { ...edit, id, after: { ...edit.after, [idField(edit.list)]: id } };
    return { ...edit, after: edit.after && JSON.parse(JSON.stringify(edit.after), follow) };
  });
}

/** The version that an edit starts from, which is its last attempt that turns out to be published. @param {Edit} edit @param {Item} [current] */
export function baseOf({ list, id, before, attempts = [] }, current) {
  let base = before;
  for (const { after } of attempts) {
    const [old, mine, theirs] = [base, after, current].map((item) => orUnedited(KINDS[list], id, item));
    if (isSame(merge(old, mine, theirs).merged, theirs)) base = after;
  }
  return base;
}

/** Leaves out the edits that the user drops for a colleague's. Ends with nothing if they give up. @param {Edit[]} edits @param {Published} latest */
async function rebase(edits, { merchandising, revision }) {
  const documents = [merchandising, withEdits(merchandising, edits)];
  const cause = `Someone published a change to it while you were editing. The shop’s latest is by ${revision.author}, ${revision.saveTime && fromNow(revision.saveTime)}.`;
  let rebased = [...edits];
  const dropped = new Set();
  for (const index of edits.keys()) {
    const edit = rebased[index];
    const kind = KINDS[edit.list];
    const current = find(merchandising, edit.list, edit.id);
    const base = baseOf(edit, current);
    const [before, mine, theirs] = [base, edit.after, current].map((item) => orUnedited(kind, edit.id, item));
    const outcome = await reconcile({ kind, before, mine, theirs, documents, verb: "Publish", cause });
    if (!outcome) return undefined;
    if (outcome.choice === "theirs") dropped.add(index);
    else if (outcome.choice === "both") rebased = underNewId(rebased, edit);
    else rebased[index] = { list: edit.list, id: edit.id, before: current, after: unlessUnedited(kind, outcome.item) };
  }
  return rebased.filter((_, index) => !dropped.has(index));
}

/**
 * Ends with the edits that are now in force, or with nothing if the user gives up.
 * @param {Edit[]} edits @param {string} [note]
 * @param {(edits: Edit[]) => void} [sending] Called just before the edits are sent, since the answer may be lost.
 */
export async function publish(edits, note = "", sending = () => {}) {
  /** @type {Edit[] | undefined} */
  let pending = edits;
  for (let attempt = 1; ; attempt++) {
    const latest = await loadPublished();
    pending = await rebase(pending, latest);
    if (!pending) return undefined;
    const merchandising = withEdits(latest.merchandising, pending);
    if (isSame(merchandising, latest.merchandising)) return pending;
    await requireValid(merchandising);
    if (attempt === 1 && !(await confirmExposure(latest.merchandising, merchandising))) return undefined;
    try {
      sending(pending);
      await call("PUT /v1/merchandising", { merchandising, baseRevision: latest.revision.number, note });
      return pending;
    } catch (error) {
      if (!failedWith(error, "ABORTED") || attempt === ATTEMPTS) throw error;
    }
  }
}

export const KEPT_THEIRS = "Their version stays. Nothing of yours was published.";
