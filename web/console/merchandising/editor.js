// The form of one item, beside the page that it would give.

import { messageOf, queryOf } from "../api.js";
import { words } from "../format.js";
import { go, linkTo } from "../place.js";
import { may } from "../session.js";
import { fill, h } from "../ui/element.js";
import { action, ask, toast } from "../ui/feedback.js";
import { editingForm } from "../ui/fields.js";
import { backLink, empty, facts, heading, notice, panel } from "../ui/parts.js";
import { unsaved } from "../ui/unsaved.js";
import { check, inWords } from "./document.js";
import { draft } from "./draft.js";
import { find, idField, unlessUnedited, withEdits } from "./items.js";
import { miniature } from "./miniature.js";
import { publish } from "./publish.js";

/** @import { Item, Merchandising } from "../types/merchandising.js" */
/** @import { Described, Edit, Kind } from "./items.js" */
/** @typedef {{ published: Merchandising, working: Merchandising }} Documents */

/** @param {Kind<any>} kind @param {Edit} edit @param {Merchandising} working @param {(message: string) => void} leave */
function savers(kind, edit, working, leave) {
  async function toDraft() {
    const document = withEdits(working, [edit]);
    const { problems } = await check(document);
    if (problems.length) throw new Error(problems.map((problem) => inWords(problem, document)).join("\n"));
    draft.put(edit);
    leave("Saved to your draft. Shoppers see nothing of it yet.");
  }

  async function atOnce() {
    const needsDraft = (/** @type {unknown} */ error) => {
      const hasOthers = draft.edits().some(({ list, id }) => list !== edit.list || id !== edit.id);
      throw new Error(
        `${messageOf(error)}${hasOthers ? "\nIf it needs something in your draft, save it there and publish them together." : ""}`,
      );
    };
    if (!(await publish([edit]).catch(needsDraft))) return;
    if (kind.unedited) leave("The change is published.");
    else leave(edit.after ? `The ${kind.noun} is published.` : `The ${kind.noun} is deleted.`);
  }

  return { toDraft, atOnce };
}

/** @param {Kind<any>} kind @param {string} id @param {Item | undefined} before @param {Merchandising} working @param {(message: string) => void} leave */
export function deleteButton(kind, id, before, working, leave) {
  const verb = kind.unedited ? "Reset" : "Delete";
  const remove = async () => {
    const edit = { list: kind.list, id, before };
    if (!before) {
      draft.drop([edit]);
      return leave("It is out of your draft.");
    }
    const when = await ask(`${verb} this ${kind.noun}?`, h("p", {}, "The history keeps what it was."), [
      [`${verb} in my draft`, "toDraft"],
      [`${verb} now`, "atOnce", "danger"],
    ]);
    if (when) await savers(kind, edit, working, leave)[when]();
  };
  return action(verb, remove, { kind: "danger" });
}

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
  const stored = find(working, list, id) ?? kind.unedited?.(id);
  const back = backLink(words(list), linkTo(list));
  if (!isNew && !stored) return missing(kind);
  if (!may("PUT /v1/merchandising"))
    return [
      back,
      heading(stored ? kind.title(stored) : words(noun), "Your role cannot make changes."),
      stored && panel("", facts(kind.facts(stored, working))),
    ];

  const drafted = draft.editOf(list, id);
  const work = unsaved(`${list}/${id}${queryOf(query)}`, {
    before: drafted ? drafted.before : find(published, list, id),
    item: stored ?? kind.blank(query, working),
  });
  const { item, before } = work.state;
  const currentEdit = () => {
    const ownId = isNew ? kind.newId(item, working) : id;
    const after = isNew ? { ...item, [idField(list)]: ownId } : { ...item };
    return { list, id: ownId, before, after: unlessUnedited(kind, after) };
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
    const edit = currentEdit();
    // An experiment's next step, its start, is on its own page.
    const next = list === "experiments" && how === "atOnce" ? `${list}/${edit.id}` : list;
    await savers(kind, edit, working, (message) => leave(message, next))
      [how]()
      .catch((error) => fill(problems, notice("bad", messageOf(error))).scrollIntoView({ block: "center" }));
  };
  const fields = h("div", "stack", kind.form(item, working, isNew));
  const page = miniature(kind, working, currentEdit, () =>
    [...fields.querySelectorAll("input")].every((input) => input.validity.valid),
  );
  const oninput = () => {
    work.keep();
    page.reloadIn(300);
  };
  const buttons = [
    find(working, list, id) && deleteButton(kind, id, before, working, leave),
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
    work.notice,
    problems,
    h("div", "columns", fields, h("div", "sticky", panel("Preview", page.node))),
    h("div", "actions save-bar", buttons),
  );
  return form;
}
