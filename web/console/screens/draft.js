// Looking over the draft, and publishing it as one change.

import { counted, words } from "../format.js";
import { check, inWords, loadDocuments } from "../merchandising/document.js";
import { draft } from "../merchandising/draft.js";
import { KINDS } from "../merchandising/kinds.js";
import { publish } from "../merchandising/publish.js";
import { go, linkTo, linkToItem, redraw } from "../place.js";
import { h } from "../ui/element.js";
import { action, confirmed, toast, whileBusy } from "../ui/feedback.js";
import { bind, textField } from "../ui/fields.js";
import { live } from "../ui/live.js";
import { badge, empty, facts, heading, linkButton, notice, panel } from "../ui/parts.js";

/** @import { Edit } from "../merchandising/items.js" */
/** @import { Merchandising } from "../types/merchandising.js" */

/** @param {Edit} edit @param {Merchandising} working */
function review(edit, working) {
  const { list, id } = edit;
  const kind = KINDS[list];
  const before = edit.before ?? kind.unedited?.(id);
  const after = edit.after ?? kind.unedited?.(id);
  const discard = async () => {
    if (
      !(await confirmed("Discard this change?", "It was never published, so it cannot be brought back.", "Discard it"))
    )
      return;
    draft.drop([edit]);
    redraw();
  };
  const what = !before
    ? badge(`New ${kind.noun}`, "good")
    : after
      ? badge(`${words(kind.noun)} changed`, "info")
      : badge(`${words(kind.noun)} deleted`, "bad");
  const versions = Object.entries({ Before: before, After: after }).map(
    ([title, item]) => item && h("div", {}, before && after && h("h3", {}, title), facts(kind.facts(item, working))),
  );
  const actions = [
    after && linkButton("Edit", linkToItem(list, id), { kind: "small" }),
    action("Discard", discard, { kind: "small" }),
  ];
  return panel({ title: kind.title(after ?? before), lead: what, actions }, h("div", "columns", versions));
}

async function body() {
  const edits = draft.edits();
  if (!edits.length)
    return panel(
      "",
      empty(
        "check",
        "Your draft is empty",
        "Choose “Save to draft” in any editor to gather changes here, preview them, and publish them together.",
      ),
    );
  const { working } = await loadDocuments();
  const { problems, warnings } = await check(working);
  const model = { note: "" };
  const submit = h("button", "button primary", `Publish ${counted(edits.length, "change")}`);
  const publishAll = async () => {
    if (!(await publish(edits, model.note))) return;
    toast("Your draft is published.");
    go("history");
  };
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, publishAll);
  };
  return [
    h(
      "form",
      { class: "filters", onsubmit },
      textField("Note for the history", bind(model, "note"), { maxlength: 120, placeholder: "Optional" }),
      submit,
    ),
    problems.map((problem) => notice("bad", inWords(problem, working))),
    warnings.map((warning) => notice("warn", inWords(warning, working))),
    edits.map((edit) => review(edit, working)),
  ];
}

export function draftReview() {
  return [
    heading(
      "Your draft",
      "It stays in this browser, and shoppers see nothing of it until you publish.",
      linkButton("Preview", linkTo("preview"), { icon: "preview" }),
    ),
    live(body).node,
  ];
}
