// The form of one item, beside the page that it would give.

import { messageOf, queryOf } from "../api.js";
import { words } from "../format.js";
import { go, linkTo } from "../place.js";
import { may } from "../session.js";
import { fill, h } from "../ui/element.js";
import { action, toast } from "../ui/feedback.js";
import { editingForm } from "../ui/fields.js";
import { backLink, empty, facts, heading, notice, panel } from "../ui/parts.js";
import { draft } from "./draft.js";
import { find, idField, unlessUnedited } from "./items.js";
import { miniature } from "./miniature.js";
import { deleteButton, SAVERS } from "./saving.js";
import { unsaved, unsavedAt } from "./unsaved.js";

/** @import { Merchandising } from "../types.js" */
/** @import { Described, Edit, Kind } from "./items.js" */
/** @typedef {{ published: Merchandising, working: Merchandising }} Documents */

/** @param {Described<any>} kind */
export function missing({ list, noun, unedited }) {
  const advice = unedited
    ? "The address may be wrong."
    : "It may have been deleted. The history has every earlier version.";
  return [
    backLink(words(list), linkTo(list)),
    heading(words(noun), ""),
    panel("", empty("search", `There is no such ${noun}`, advice)),
  ];
}

/** @param {Kind<any>} kind @param {string} id @param {Record<string, string>} query @param {Documents} documents */
export function editor(kind, id, query, { published, working }) {
  const { list, noun } = kind;
  const isNew = id === "+new";
  const address = `${list}/${id}${isNew ? queryOf(query) : ""}`;
  const current = find(published, list, id);
  const inDraft = draft.editOf(list, id);
  // Unsaved edits outlast a colleague's deletion of their item.
  const stored =
    (inDraft ? inDraft.after : current) ?? kind.unedited?.(id) ?? (isNew ? undefined : unsavedAt(address)?.item);
  const back = backLink(words(list), linkTo(list));
  if (!isNew && !stored) return missing(kind);
  const lock = may("PUT /v1/merchandising")
    ? stored && kind.lockedBecause?.(stored, published)
    : "Your role cannot make changes.";
  if (lock)
    return [
      back,
      heading(stored ? kind.title(stored) : words(noun), lock),
      stored && panel("", facts(kind.facts(stored, working))),
    ];

  const work = unsaved(address, {
    item: stored ?? kind.blank(query, working),
    before: inDraft ? inDraft.before : current,
    drafted: inDraft,
  });
  const { item, before, drafted } = work.state;
  /** @returns {Edit} */
  const currentEdit = () => {
    const { attempts } = work.state;
    const ownId = isNew ? (attempts?.at(-1)?.id ?? kind.newId(item, working)) : id;
    const after = isNew ? { ...item, [idField(list)]: ownId } : { ...item };
    return { list, id: ownId, before, after: unlessUnedited(kind, after), attempts };
  };
  /** If the answer is lost, the next try must know this one's change for its own. @param {Edit} edit @param {Edit} sent */
  const noteAttempt = (edit, sent) => {
    // What is sent may hold a colleague's changes. The form lacks them, so the next try would seem to undo them.
    const { id, after } = sent.id === edit.id ? edit : sent;
    work.state.attempts = [...(edit.attempts ?? []), { id, after }];
    work.keep();
  };
  /** @param {string} message @param {string} [next] */
  const leave = (message, next = list) => {
    work.forget();
    toast(message);
    go(next);
  };

  const problems = h("div", "varying");
  /** @param {"toDraft" | "atOnce"} how */
  const save = async (how) => {
    fill(problems);
    if (!form.reportValidity()) return;
    const edit = structuredClone(currentEdit());
    const sending = (/** @type {Edit[]} */ [sent]) => noteAttempt(edit, sent);
    // An experiment's next step, its start, is on its own page.
    const next = list === "experiments" && how === "atOnce" ? `${list}/${edit.id}` : list;
    await SAVERS[how]({ kind, edit, drafted, sending, leave: (message) => leave(message, next) }).catch((error) =>
      fill(problems, notice("bad", messageOf(error))).scrollIntoView({ block: "center" }),
    );
  };
  const fields = h("div", "stack", kind.form(item, working, isNew));
  const isComplete = () => [...fields.querySelectorAll("input")].every((input) => input.validity.valid);
  const page = kind.previewAt && miniature(kind, working, currentEdit, isComplete);
  const aside = kind.aside?.(item);
  const oninput = () => {
    work.keep();
    aside?.reloadIn(80);
    page?.reloadIn(300);
  };
  const buttons = [
    find(working, list, id) && deleteButton({ kind, edit: { list, id, before }, drafted, leave }, item, working),
    action("Save to draft", () => save("toDraft")),
    action("Publish", () => save("atOnce"), { kind: "primary" }),
  ];
  const form = editingForm(
    oninput,
    back,
    heading(
      stored ? kind.title(stored) : `New ${noun}`,
      drafted && "This version is in your draft, and not published yet.",
    ),
    before &&
      !current &&
      !kind.unedited &&
      notice("warn", `Someone has deleted this ${noun}. Publishing brings it back.`),
    work.notice,
    problems,
    h("div", "columns", fields, h("div", aside ? "stack" : "sticky", aside?.node, page && panel("Preview", page.node))),
    h("div", "actions save-bar", buttons),
  );
  return form;
}
