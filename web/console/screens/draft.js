// Looking over the draft, and publishing it as one change.

import { counted, words } from "../format.js";
import { isSame } from "../merchandising/compare.js";
import { beforeAndAfter } from "../merchandising/differences.js";
import { check, loadDocuments } from "../merchandising/document.js";
import { draft } from "../merchandising/draft.js";
import { find, orUnedited } from "../merchandising/items.js";
import { KINDS } from "../merchandising/kinds.js";
import { inWords } from "../merchandising/problems.js";
import { KEPT_THEIRS, publish } from "../merchandising/publish.js";
import { go, linkTo, linkToItem, redraw } from "../place.js";
import { h } from "../ui/element.js";
import { action, confirmed, toast, whileBusy } from "../ui/feedback.js";
import { bind, textField } from "../ui/fields.js";
import { live } from "../ui/live.js";
import { badge, empty, facts, heading, linkButton, notice, panel, stack } from "../ui/parts.js";

/** @import { Edit } from "../merchandising/items.js" */
/** @import { Merchandising } from "../types.js" */

/** Compares what is published with what publishing would give. @param {Edit} edit @param {Merchandising} published @param {Merchandising} working */
function review(edit, published, working) {
  const { list, id } = edit;
  const kind = KINDS[list];
  const current = find(published, list, id);
  const [before, after] = [current, find(working, list, id)].map((item) => orUnedited(kind, id, item));
  const discard = async () => {
    if (
      !(await confirmed("Discard this change?", "It was never published, so it cannot be brought back.", "Discard it"))
    )
      return;
    draft.drop(edit);
    redraw();
  };
  const what =
    !before && after
      ? badge(`New ${kind.noun}`, "good")
      : after
        ? badge(`${words(kind.noun)} changed`, "info")
        : badge(`${words(kind.noun)} deleted`, "bad");
  const actions = [
    after && linkButton("Edit", linkToItem(list, id), { kind: "small" }),
    action("Discard", discard, { kind: "small" }),
  ];
  const overtaken =
    !isSame(current, edit.before) &&
    !isSame(before, after) &&
    notice(
      "warn",
      `Someone has ${current ? "changed" : "deleted"} this ${kind.noun} since you edited it. This is what your draft makes of it now.`,
    );
  const title = kind.title(after ?? before ?? edit.before);
  return panel(
    { title, lead: what, actions },
    stack(
      overtaken,
      overtaken && after && facts([...kind.facts(after, working), ["Status", kind.state(after, working)]]),
      beforeAndAfter(before, after, published, working),
    ),
  );
}

async function body() {
  const { published, working, edits } = await loadDocuments();
  if (!edits.length)
    return panel(
      "",
      empty(
        "check",
        "Your draft is empty",
        "Choose “Save to draft” in any editor to gather changes here, preview them, and publish them together.",
      ),
    );
  const { problems, warnings } = await check(working);
  const model = { note: "" };
  const submit = h("button", "button primary", `Publish ${counted(edits.length, "change")}`);
  const publishAll = async () => {
    if (!isSame(draft.edits(), edits)) {
      toast("Your draft has changed in another tab, so nothing was published. Look it over again.", "bad");
      return redraw();
    }
    const inForce = await publish(edits, model.note);
    if (!inForce) return;
    draft.settle(edits);
    if (!inForce.length) toast(KEPT_THEIRS);
    else if (inForce.length < edits.length) toast("The rest of your draft is published.");
    else toast("Your draft is published.");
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
    (await inWords(problems, working)).map((problem) => notice("bad", problem)),
    (await inWords(warnings, working)).map((warning) => notice("warn", warning)),
    edits.map((edit) => review(edit, published, working)),
  ];
}

export function draftReview() {
  return [
    heading(
      "Your draft",
      "It stays in this browser until you sign out, and shoppers see nothing of it until you publish.",
      linkButton("Preview", linkTo("preview"), { icon: "preview" }),
    ),
    live(body).node,
  ];
}
