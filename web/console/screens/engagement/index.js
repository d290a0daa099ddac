import { queryOf, send } from "../../api.js";
import { linkTo, note } from "../../place.js";
import { session } from "../../session.js";
import { fill, h } from "../../ui/element.js";
import { action, download } from "../../ui/feedback.js";
import { live } from "../../ui/live.js";
import { heading, tabs } from "../../ui/parts.js";
import { filters } from "./filters.js";
import { heatMap } from "./heat-map.js";
import { describeListing, listingsReport } from "./listings.js";
import { opportunities } from "./opportunities.js";
import { cardsReport, loadReport, productsReport } from "./subjects.js";

/** @import { Place } from "../../place.js" */
/** @import { Content } from "../../ui/element.js" */
/** @typedef {{ context: string, from: string, to: string, sort: string }} Filter */
/** @typedef {{ by: string, change: (sort: string) => void }} Order */

/** @type {Record<string, { title: string, draw: (filter: Filter, order: Order) => Promise<Content> }>} */
const TABS = {
  products: { title: "Products", draw: productsReport },
  opportunities: { title: "Opportunities", draw: opportunities },
  listings: { title: "Carousels and listings", draw: listingsReport },
  cards: { title: "Collection cards", draw: cardsReport },
  slots: { title: "Heat map", draw: heatMap },
};

/** The server writes the file, and makes formulas in it inert. @param {Filter} filter */
async function exportCsv(filter) {
  const [{ from, to }, response] = await Promise.all([
    loadReport(filter, 1),
    send("GET", `/v1/engagement${queryOf({ shop: session.shop, ...filter, format: "spreadsheet" })}`),
  ]);
  const listing = filter.context ? (await describeListing(filter.context)).name : "all";
  const words = ["engagement", session.shop, listing, from, to].join(" ").match(/[\p{L}\p{N}]+/gu) ?? [];
  download(`${words.join("-").toLowerCase()}.csv`, await response.blob());
}

/** @param {Place} place */
export function engagement({ item, query }) {
  const current = Object.hasOwn(TABS, item) ? item : "products";
  const filter = {
    context: query.context ?? "",
    from: query.from ?? "",
    to: query.to ?? "",
    sort: query.sort ?? "revenue",
  };
  const links = () =>
    tabs(
      "Reports",
      Object.entries(TABS).map(([name, { title }]) => [title, linkTo(`engagement/${name}`, filter), name === current]),
    );
  const menu = h("div", {}, links());
  const changed = () => {
    note(filter);
    fill(menu, links());
    report.reload();
  };
  /** @param {string} sort */
  const change = (sort) => {
    filter.sort = sort;
    changed();
  };
  const report = live(() => TABS[current].draw(filter, { by: filter.sort, change }));
  const hasCsv = current !== "slots" && current !== "listings";
  return [
    heading(
      "Engagement",
      "What each product, card and slot earns.",
      hasCsv && action("Export CSV", () => exportCsv(filter), { icon: "download" }),
    ),
    menu,
    current !== "slots" && filters(filter, changed, current !== "listings"),
    report.node,
  ];
}
