// A table of facets, each with a button that publishes or withdraws it at once.

import { counted } from "../../format.js";
import { draft } from "../../merchandising/draft.js";
import { isGroup, kindOf, pathOf } from "../../merchandising/facet-ids.js";
import { catalogueName, visibilityOf } from "../../merchandising/found-facets.js";
import { find } from "../../merchandising/items.js";
import { facets } from "../../merchandising/kinds/facets.js";
import { KEPT_THEIRS, publish } from "../../merchandising/publish.js";
import { linkTo, linkToItem } from "../../place.js";
import { may } from "../../session.js";
import { h } from "../../ui/element.js";
import { action, toast } from "../../ui/feedback.js";
import { badge, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { visibilityBadge } from "./visibility.js";

/** @import { FoundFacet, Merchandising } from "../../types.js" */

/** @param {FoundFacet} facet @param {Merchandising} document */
function nameCell(facet, document) {
  const newName = find(document, "facets", facet.id)?.name;
  const path = kindOf(facet.id) === "category" && facet.id.includes(">") && pathOf(facet.id);
  const detail = [newName && `Renamed from ${facet.name}`, path, facet.examples.join(", ")].filter(Boolean).join(" · ");
  return twoLines(
    h("a", { href: linkToItem("facets", facet.id), class: "name" }, newName || catalogueName(facet)),
    detail,
  );
}

/** @param {FoundFacet} facet */
function sizeCell({ id, products, values }) {
  if (!isGroup(id)) return counted(products, "product");
  return h("a", { href: linkTo("facets", { within: id }) }, counted(values, "value"));
}

/** @param {FoundFacet} facet @param {Merchandising} document @param {() => void} changed */
function switchButton(facet, document, changed) {
  const { id } = facet;
  const visibility = visibilityOf(facet, document);
  // Publishing from here would clash with the draft's change to the same facet.
  if (draft.editOf("facets", id)) return badge("In your draft", "warn");
  if (visibility === "locked") return undefined;
  const isPublic = visibility === "public";
  const before = find(document, "facets", id);
  const name = before?.name || catalogueName(facet);
  const toggle = async () => {
    const after = { ...(before ?? facets.unedited(id)), public: !isPublic };
    const published = await publish([{ list: "facets", id, before, after }]);
    if (!published) return;
    toast(published.length ? `${isPublic ? "Withdrawn" : "Published"}: ${name}.` : KEPT_THEIRS);
    changed();
  };
  const verb = isPublic ? "Withdraw" : "Publish";
  const node = action(verb, toggle, { kind: "small", label: `${verb} ${name}` });
  node.dataset.focus = encodeURIComponent(id);
  return node;
}

/** @param {string} label @param {FoundFacet[]} found @param {Merchandising} document @param {() => void} changed */
export function facetTable(label, found, document, changed) {
  const node = table(
    label,
    [
      { title: "Name", cell: (facet) => nameCell(facet, document) },
      { title: "Size", cell: sizeCell },
      { title: "For shoppers", cell: (facet) => visibilityBadge(visibilityOf(facet, document)) },
      may("PUT /v1/merchandising") && { title: "", cell: (facet) => switchButton(facet, document, changed) },
    ],
    found,
  );
  node.classList.add("wide-name");
  return node;
}
