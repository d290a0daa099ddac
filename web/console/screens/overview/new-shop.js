// What a shop has to show before it has figures: its page, and the facets that the page is named after.

import { call } from "../../api.js";
import { sentence } from "../../format.js";
import { loadPublished } from "../../merchandising/document.js";
import { FACET_KINDS, kindOf } from "../../merchandising/facet-ids.js";
import { catalogueName, listFacets, visibilityOf } from "../../merchandising/found-facets.js";
import { find } from "../../merchandising/items.js";
import { linkTo } from "../../place.js";
import { may, session } from "../../session.js";
import { h } from "../../ui/element.js";
import { live } from "../../ui/live.js";
import { button, empty, linkButton, notice, panel, stack } from "../../ui/parts.js";
import { VISIBILITIES } from "../facets/visibility.js";
import { carousel } from "../preview/page.js";

/** @import { Catalog, FoundFacet, Merchandising, Overview, Preview } from "../../types.js" */
/** @import { Content } from "../../ui/element.js" */

/** With fewer views and orders than this, a page is made mostly from the catalogue. */
const LITTLE_HISTORY = 500;
const OF_EACH_KIND = 6;

/** @param {Catalog} catalog @param {Overview} overview */
export function isNewShop({ products }, { days }) {
  const history = days.reduce((sum, { totals }) => sum + Number(totals.views) + Number(totals.orders), 0);
  return products > 0 && history < LITTLE_HISTORY;
}

function newVisitorsPage() {
  /** @type {ReturnType<typeof live>} */
  const body = live(async () => {
    /** @type {[Preview, { merchandising: Merchandising }]} */
    const [{ page }, { merchandising }] = await Promise.all([
      call("POST /v1/home/preview", { shop: undefined, page: { shop: session.shop } }),
      loadPublished(),
    ]);
    if (!page.carousels.length) {
      const advice = "It needs products in stock, and follows an import within moments.";
      return empty("preview", "The page is empty", advice, button("Look again", body.reload));
    }
    const rows = page.carousels.map((row, index) => carousel(row, index, merchandising));
    return [page.warnings.map((warning) => notice("warn", sentence(warning))), h("div", "shop-page", rows)];
  });
  const lead = "Made from your catalogue. It varies by visitor, and learns as shoppers come.";
  return panel({ title: "A new visitor’s page", lead }, body.node);
}

/** @param {FoundFacet} facet @param {Merchandising} document */
function chip(facet, document) {
  const visibility = visibilityOf(facet, document);
  const name = h("bdi", {}, find(document, "facets", facet.id)?.name || catalogueName(facet));
  return h(
    "li",
    {},
    name,
    visibility !== "public" && h("small", {}, ` (${VISIBILITIES[visibility].name.toLowerCase()})`),
  );
}

function facetsToReview() {
  const body = live(async () => {
    const [found, { merchandising }] = await Promise.all([listFacets({ limit: OF_EACH_KIND }), loadPublished()]);
    const named = found.filter(({ id }) => kindOf(id) !== "price");
    if (!named.length) return h("p", "muted", "None has been found yet.");
    return Object.entries(FACET_KINDS).map(([kind, { all }]) => {
      const chips = named.filter(({ id }) => kindOf(id) === kind).map((facet) => chip(facet, merchandising));
      return chips.length > 0 && h("div", "titled-chips", h("h3", {}, all), h("ul", "chips", chips));
    });
  });
  const lead = "Cards are named after these. Rename or withdraw any that reads badly.";
  const review = h("div", "actions", linkButton("Review the facets", linkTo("facets"), { icon: "facets" }));
  return panel({ title: "Facets to review", lead }, stack(body.node, review));
}

/** @param {Content} steps What is left to set up. */
export function firstLook(steps) {
  const side = stack(facetsToReview(), steps);
  return may("POST /v1/home/preview") ? h("div", "columns wide-first", newVisitorsPage(), side) : side;
}
