import { facets } from "../../merchandising/kinds/facets.js";
import { listOf } from "../../merchandising/list.js";
import { linkTo } from "../../place.js";
import { live } from "../../ui/live.js";
import { heading, tabs } from "../../ui/parts.js";
import { facetEditor } from "./editor.js";
import { foundFacets } from "./found.js";

/** @import { Place } from "../../place.js" */

/** No facet has this id. */
const CHANGED = "changed";

/** @param {Place} place */
export function facetsScreen({ item, query }) {
  if (item && item !== CHANGED) return live(() => facetEditor(item)).node;
  return [
    heading("Facets", facets.lead),
    tabs("Facets", [
      ["Found", linkTo("facets"), !item],
      ["Changed", linkTo(`facets/${CHANGED}`), Boolean(item)],
    ]),
    item ? live(() => listOf(facets, query)).node : foundFacets(query),
  ];
}
