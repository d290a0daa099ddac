// Mixcards are edited like any item. A role that cannot save them can still try a mix.

import { call } from "../api.js";
import { missing } from "../merchandising/editor.js";
import {
  isConfidential,
  mixcards,
  mixInWords,
  mixPanels,
  newMixcard,
  secretOf,
  topListPanel,
} from "../merchandising/kinds/mixcards.js";
import { listOf, screenOf } from "../merchandising/list.js";
import { linkTo, linkToItem } from "../place.js";
import { may } from "../session.js";
import { h } from "../ui/element.js";
import { editingForm } from "../ui/fields.js";
import { live } from "../ui/live.js";
import { backLink, empty, heading, linkButton, notice, panel, stack } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { Place } from "../place.js" */
/** @import { Mixcard } from "../types.js" */

/** @returns {Promise<Mixcard[]>} */
const load = async () => (await call("GET /v1/mixcards")).mixcards;

/** @param {string} slug */
async function trial(slug) {
  const mixcard = slug === "+new" ? newMixcard() : (await load()).find((mixcard) => mixcard.slug === slug);
  if (!mixcard) return missing(mixcards);
  const head = [
    backLink("Mixcards", linkTo("mixcards")),
    heading(mixcards.title(mixcard) || "Try a mix", "Your role cannot save it."),
  ];
  if (isConfidential(mixcard))
    return [head, notice("info", `It weighs ${secretOf(mixcard)}, which your role may not see.`)];
  const top = topListPanel(mixcard);
  const columns = h("div", "columns narrow-first", stack(mixPanels(mixcard)), h("div", "sticky", top.node));
  return editingForm(() => top.reloadIn(80), head, columns);
}

/** For a role that cannot read the rest of the document. */
async function plainList() {
  const all = await load();
  if (!all.length) return panel("", empty("mixcards", "No mixcards yet", mixcards.advice));
  /** @param {Mixcard} mixcard */
  const link = (mixcard) =>
    h("a", { href: linkToItem("mixcards", mixcard.slug), class: "name", dir: "auto" }, mixcards.title(mixcard));
  return panel(
    "",
    table(
      "Mixcards",
      [
        { title: "Mixcard", cell: link },
        { title: "Mix", cell: mixInWords },
      ],
      all,
    ),
  );
}

/** @param {Place} place */
export function mixcardsScreen(place) {
  if (may("PUT /v1/merchandising")) return screenOf(mixcards)(place);
  if (place.item) return live(() => trial(place.item)).node;
  return [
    heading(
      "Mixcards",
      mixcards.lead,
      linkButton("Try a mix", linkTo("mixcards/+new"), { kind: "primary", icon: "add" }),
    ),
    live(() => (may("GET /v1/merchandising") ? listOf(mixcards, place.query) : plainList())).node,
  ];
}
