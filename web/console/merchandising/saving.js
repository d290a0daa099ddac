// The two ways to save one edit, and the button that deletes an item.

import { messageOf } from "../api.js";
import { freshId } from "../format.js";
import { h } from "../ui/element.js";
import { action, ask } from "../ui/feedback.js";
import { isSame } from "./compare.js";
import { loadDocuments } from "./document.js";
import { draft } from "./draft.js";
import { find, idField, orUnedited, unlessUnedited, withEdits } from "./items.js";
import { requireValid } from "./problems.js";
import { baseOf, KEPT_THEIRS, publish } from "./publish.js";
import { reconcile } from "./reconcile.js";

/** @import { Item, Merchandising } from "../types.js" */
/** @import { Described, Edit } from "./items.js" */

/**
 * @typedef {object} Saving
 * @property {Described<any>} kind
 * @property {Edit} edit
 * @property {Edit} [drafted] The draft's edit of the item, as this tab last saw it.
 * @property {(edits: Edit[]) => void} [sending]
 * @property {(message: string) => void} leave
 */

/** Joins the edit to what another tab has put in the draft since. @param {Saving} saving @param {Merchandising} working @returns {Promise<Edit | undefined>} */
async function overNewerDraft({ kind, edit, drafted }, working) {
  const newer = draft.editOf(edit.list, edit.id);
  if (!newer || (drafted && isSame(newer.after, drafted.after))) return edit;
  const versions = [drafted ? drafted.after : edit.before, edit.after, newer.after];
  const [before, mine, theirs] = versions.map((item) => orUnedited(kind, edit.id, item));
  const cause = "Another tab saved a change to it in your draft while you were editing.";
  const outcome = await reconcile({ kind, before, mine, theirs, documents: [working], verb: "Save", cause });
  if (outcome?.choice !== "both") return outcome && { ...newer, after: unlessUnedited(kind, outcome.item) };
  const id = freshId(edit.id);
  return { ...edit, id, after: { ...edit.after, [idField(edit.list)]: id } };
}

export const SAVERS = {
  /** @param {Saving} saving */
  async toDraft(saving) {
    const { published, working } = await loadDocuments();
    const { list, id, after } = saving.edit;
    const before = baseOf(saving.edit, find(published, list, id));
    const edit = await overNewerDraft({ ...saving, edit: { list, id, before, after } }, working);
    if (!edit) return;
    await requireValid(withEdits(working, [edit]));
    draft.put(edit);
    saving.leave("Saved to your draft. Shoppers see nothing of it yet.");
  },

  /** @param {Saving} saving */
  async atOnce({ kind, edit, drafted, sending, leave }) {
    const needsDraft = (/** @type {unknown} */ error) => {
      const hasOthers = draft.edits().some(({ list, id }) => list !== edit.list || id !== edit.id);
      const advice = hasOthers ? "\nIf it needs something in your draft, save it there and publish them together." : "";
      throw new Error(messageOf(error) + advice);
    };
    const published = await publish([edit], "", sending).catch(needsDraft);
    if (!published) return;
    draft.settle(drafted ? [drafted] : []);
    if (!published.length) leave(KEPT_THEIRS);
    else if (kind.unedited) leave("The change is published.");
    else leave(published[0].after ? `The ${kind.noun} is published.` : `The ${kind.noun} is deleted.`);
  },
};

/** @param {Saving} saving Its edit has no `after`. @param {Item} item @param {Merchandising} document */
export function deleteButton(saving, item, document) {
  const { kind, edit, leave } = saving;
  const verb = kind.unedited ? "Reset" : "Delete";
  const remove = async () => {
    if (!edit.before) {
      draft.drop(edit);
      return leave("It is out of your draft.");
    }
    const consequence = kind.afterDeletion?.(item, document) ?? "The history keeps what it was.";
    const when = await ask(`${verb} this ${kind.noun}?`, h("p", {}, consequence), [
      [`${verb} in my draft`, "toDraft"],
      [`${verb} now`, "atOnce", "danger"],
    ]);
    if (when) await SAVERS[when](saving);
  };
  return action(verb, remove, { kind: "danger" });
}
