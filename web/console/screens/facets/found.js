// The facets of the catalogue by kind, or the members of one group.

import { loadPublished } from "../../merchandising/document.js";
import { FACET_KINDS, facetInWords, kindOf } from "../../merchandising/facet-ids.js";
import { listFacets, MOST_FACETS, SEARCH_CHARACTERS } from "../../merchandising/found-facets.js";
import { linkTo, note } from "../../place.js";
import { session } from "../../session.js";
import { h } from "../../ui/element.js";
import { bind, selectField, textField } from "../../ui/fields.js";
import { live } from "../../ui/live.js";
import { empty, linkButton, panel } from "../../ui/parts.js";
import { facetTable } from "./table.js";

/** @typedef {{ text: string, kind: string, within: string }} Filter */

const OF_EACH_KIND = 8;

/** @type {Record<string, string>} */
const LEADS = {
  category: "Withdrawing one withdraws those below it.",
  word: "Read from the titles of products that have no category.",
  attribute: "Those that shoppers choose by, such as colour, are public. The rest are private until you publish them.",
  tag: "Private until you publish them.",
  seller: "Private until you publish them.",
};

/** @param {Filter} filter */
function nothingFound({ text, kind, within }) {
  if (text) return empty("search", "No facet matches", "Search by the catalogue’s own words.");
  if (within && !session.caller.seesCost)
    return empty("hide", "No values to show", "Private values are hidden from your role, since they may be costs.");
  if (kind || within) return empty("facets", "None found", "No published product has one.");
  return empty("facets", "No facets yet", "They are found in your catalogue within moments of its first import.");
}

/** @param {Filter} filter @param {() => void} reload */
async function panels(filter, reload) {
  const isNarrow = Boolean(filter.kind || filter.within);
  const [found, { merchandising }] = await Promise.all([
    // One more than is shown tells whether there are others.
    listFacets({ ...filter, limit: isNarrow ? MOST_FACETS : OF_EACH_KIND + 1 }),
    loadPublished(),
  ]);
  if (!found.length) return panel("", nothingFound(filter));
  return Object.entries(FACET_KINDS).map(([kind, { all }]) => {
    const ofKind = found.filter(({ id }) => kindOf(id) === kind);
    if (!ofKind.length) return undefined;
    const title = filter.within ? facetInWords(filter.within) : all;
    const shown = isNarrow ? ofKind : ofKind.slice(0, OF_EACH_KIND);
    const actions =
      shown.length < ofKind.length &&
      linkButton(`More ${all.toLowerCase()}`, linkTo("facets", { kind, text: filter.text }), { kind: "small" });
    const lead =
      ofKind.length === MOST_FACETS
        ? `The largest ${MOST_FACETS}. Search to find others.`
        : !filter.within && LEADS[kind];
    return panel({ title, lead, actions }, facetTable(title, shown, merchandising, reload));
  });
}

/** @param {Record<string, string>} query */
export function foundFacets(query) {
  const filter = { text: query.text ?? "", kind: query.kind ?? "", within: query.within ?? "" };
  /** @type {ReturnType<typeof live>} */
  const results = live(() => panels(filter, () => results.reload()));
  const changed = () => {
    note(filter);
    results.reloadIn();
  };
  const kinds = Object.entries(FACET_KINDS).map(([kind, { all }]) => /** @type {const} */ ([kind, all]));
  const filters = [
    textField("Search", bind(filter, "text", changed), { type: "search", maxlength: SEARCH_CHARACTERS }),
    filter.within
      ? linkButton("All facets", linkTo("facets"), { icon: "back" })
      : selectField("Kind", bind(filter, "kind", changed), [["", "Any"], ...kinds]),
  ];
  return [h("div", "filters", filters), results.node];
}
