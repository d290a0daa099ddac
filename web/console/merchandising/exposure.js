// Asking before a private attribute or a seller is shown, since it may be a cost or a supplier.

import { listed } from "../format.js";
import { h } from "../ui/element.js";
import { ask } from "../ui/feedback.js";
import { twoLines } from "../ui/parts.js";
import { facetInWords, kindOf } from "./facet-ids.js";
import { findFacet, visibilityOf } from "./found-facets.js";
import { find } from "./items.js";

/** @import { Merchandising } from "../types.js" */

/** Says whether to go from one document to the other. @param {Merchandising} from @param {Merchandising} to */
export async function confirmExposure(from, to) {
  const ids = to.facets
    .filter((edit) => edit.public && !find(from, "facets", edit.id)?.public)
    .map(({ id }) => id)
    .filter((id) => ["attribute", "seller"].includes(kindOf(id)));
  // One that cannot be looked up is taken to be private.
  const facets = await Promise.all(ids.map(async (id) => ({ id, found: await findFacet(id).catch(() => undefined) })));
  const lines = facets
    .filter(({ found }) => !found || visibilityOf(found, from) === "private")
    .map(({ id, found }) =>
      h("li", {}, twoLines(facetInWords(id), found?.examples.length ? `Such as ${listed(found.examples)}` : "")),
    );
  if (!lines.length) return true;
  const whose = lines.length === 1 ? "Its" : "Their";
  const content = [
    h("ul", "lines", lines),
    h(
      "p",
      {},
      `${whose} values will be shown to shoppers, in the titles of cards and rows. Check that none is a cost, a supplier or an internal note.`,
    ),
  ];
  return Boolean(await ask("Show private data to shoppers?", content, [["Show to shoppers", "yes", "danger"]]));
}
