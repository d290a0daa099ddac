// Where products are shown: carousels, landing lists, categories and searches.

import { call } from "../../api.js";
import { words } from "../../format.js";
import { findCard, findMixcard } from "../../lookup.js";
import { linkTo } from "../../place.js";
import { fill, h } from "../../ui/element.js";
import { panel, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { figures } from "./columns.js";
import { nothingCounted } from "./subjects.js";

/** @import { Contexts } from "../../types.js" */
/** @import { Filter, Order } from "./index.js" */

/** @param {string} context Such as "home:buy_again" or "q:red shoes". */
export async function describeListing(context) {
  const [prefix, rest] = [context.split(":", 1)[0], context.slice(context.indexOf(":") + 1)];
  if (prefix === "card") return { name: (await findCard(rest))?.title ?? "A card that has gone", kind: "Landing list" };
  if (prefix === "mixcard")
    return { name: (await findMixcard(rest))?.title || "A mixcard that has gone", kind: "Mixcard" };
  if (prefix === "q") return { name: `“${rest}”`, kind: "Search" };
  if (context === "home:more_like") return { name: "More like a product", kind: "Carousel" };
  const kind = { home: "Carousel", c: "Category page", campaign: "E-mail picks" }[prefix] ?? words(prefix);
  return { name: words(prefix === "c" ? rest : rest.replaceAll("-", " ")), kind };
}

/** @param {string} context @param {{ from: string, to: string }} range */
export function listingLink(context, { from, to }) {
  const link = h("a", { href: linkTo("engagement/products", { context, from, to }) }, "…");
  describeListing(context).then(({ name, kind }) => fill(link, twoLines(name, kind)));
  return link;
}

/** @param {Filter} filter @param {Order} order */
export async function listingsReport({ from, to, sort }, order) {
  /** @type {Contexts} */
  const { contexts, currency } = await call("GET /v1/engagement/contexts", { from, to, sort, limit: 50 });
  if (!contexts.length) return nothingCounted();
  const { impressions, clicks, clickThrough, adds, orders, revenue, margin } = figures(currency);
  const rows = contexts.map(({ context, totals }) => ({ ...totals, title: context }));
  const list = table(
    "Carousels and listings",
    [
      { title: "Where", cell: (row) => listingLink(row.title, { from, to }) },
      impressions,
      clicks,
      clickThrough,
      adds,
      orders,
      revenue,
      margin,
    ],
    rows,
    order,
  );
  return panel(
    {
      title: "Top carousels and listings",
      lead: "An order counts for the place that the product was last added from.",
    },
    list,
  );
}
