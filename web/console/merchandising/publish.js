// Putting edits in force, on top of whatever others have published meanwhile.

import { call, failedWith } from "../api.js";
import { words } from "../format.js";
import { fromNow } from "../time.js";
import { h } from "../ui/element.js";
import { ask } from "../ui/feedback.js";
import { facts } from "../ui/parts.js";
import { check, inWords, loadPublished } from "./document.js";
import { draft } from "./draft.js";
import { confirmExposure } from "./exposure.js";
import { find, unlessUnedited, withEdits } from "./items.js";
import { KINDS } from "./kinds.js";
import { isSame, merge } from "./merge.js";

/** @import { Item, Published } from "../types/merchandising.js" */
/** @import { Edit } from "./items.js" */

const ATTEMPTS = 5;

/** @param {Edit} edit @param {{ mine?: Item, theirs?: Item }} outcomes @param {Published} latest */
function askWhoWins({ list }, { mine, theirs }, { merchandising, revision }) {
  const kind = KINDS[list];
  /** @param {string} whose @param {Item} [item] */
  const version = (whose, item) =>
    h(
      "div",
      "panel",
      h("h3", {}, whose),
      item
        ? facts([[kind.unedited ? words(kind.noun) : "Name", kind.title(item)], ...kind.facts(item, merchandising)])
        : h("p", "muted", "Deleted"),
    );
  const content = [
    h(
      "p",
      {},
      `Someone published a change to this ${kind.noun} while you were editing it. The latest change to the shop was by ${revision.author}, ${fromNow(revision.saveTime ?? "")}.`,
    ),
    h("div", "columns", version("Theirs", theirs), version("Yours", mine)),
    h(
      "p",
      "muted",
      "Whatever only one of you changed is kept either way. If you publish yours, theirs stays in the history. If you cancel, your edits stay with you.",
    ),
  ];
  return ask(`You both changed this ${kind.noun}`, content, [
    ["Keep theirs", "theirs"],
    ["Publish mine", "mine", "primary"],
  ]);
}

/** Nothing, if the user gives up. @param {Edit[]} edits @param {Published} latest */
async function rebase(edits, latest) {
  const rebased = [];
  for (const edit of edits) {
    const current = find(latest.merchandising, edit.list, edit.id);
    const kind = KINDS[edit.list];
    // Two people's first changes to one facet or title are merged like any later ones.
    const unedited = kind.unedited?.(edit.id);
    const outcomes = merge(edit.before ?? unedited, edit.after ?? unedited, current ?? unedited);
    const winner = isSame(outcomes.mine, outcomes.theirs) ? "mine" : await askWhoWins(edit, outcomes, latest);
    if (!winner) return undefined;
    rebased.push({ ...edit, before: current, after: unlessUnedited(kind, outcomes[winner]) });
  }
  return rebased;
}

/** Says whether they were published. @param {Edit[]} edits @param {string} [note] */
export async function publish(edits, note = "") {
  let pending = edits;
  for (let attempt = 1; ; attempt++) {
    const latest = await loadPublished();
    const rebased = await rebase(pending, latest);
    if (!rebased) return false;
    pending = rebased;
    const merchandising = withEdits(latest.merchandising, pending);
    const { problems } = await check(merchandising);
    if (problems.length) throw new Error(problems.map((problem) => inWords(problem, merchandising)).join("\n"));
    if (attempt === 1 && !(await confirmExposure(latest.merchandising, merchandising))) return false;
    try {
      if (!isSame(merchandising, latest.merchandising))
        await call("PUT /v1/merchandising", { merchandising, baseRevision: latest.revision.number, note });
      draft.drop(edits);
      return true;
    } catch (error) {
      if (!failedWith(error, "ABORTED") || attempt === ATTEMPTS) throw error;
    }
  }
}
