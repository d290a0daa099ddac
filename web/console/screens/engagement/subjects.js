// The reports on products and on collection cards.

import { call } from "../../api.js";
import { count, counted, money, percent } from "../../format.js";
import { cards, named, products } from "../../lookup.js";
import { dayRange } from "../../time.js";
import { fill, h } from "../../ui/element.js";
import { action } from "../../ui/feedback.js";
import { empty, panel, tiles } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { figures } from "./columns.js";

/** @import { Engagement, Report } from "../../types.js" */
/** @import { Filter, Order } from "./index.js" */

const PAGE_ROWS = 50;

/** @param {Filter} filter @returns {Promise<Report>} */
export const loadReport = (filter, limit = PAGE_ROWS) => call("GET /v1/engagement", { ...filter, limit });

export const nothingCounted = () =>
  panel(
    "",
    empty(
      "engagement",
      "Nothing was counted here",
      "Try a longer period. Figures appear as shoppers see, click and buy.",
    ),
  );

/** @param {Report} report */
function revenueNote({ totals: { margin, costedRevenue, revenue, unconfirmedRevenue }, currency }) {
  /** @param {string} amount */
  const whole = (amount) => money(amount, currency, "whole");
  const basis = costedRevenue === revenue ? "" : ` on the ${whole(costedRevenue ?? "0")} with a known cost`;
  const known = margin === undefined ? "Margin unknown" : `${whole(margin)} margin${basis}`;
  const parts = [costedRevenue === undefined ? "After refunds" : known];
  if (Number(unconfirmedRevenue)) parts.push(`${whole(unconfirmedRevenue)} unconfirmed`);
  return parts.join(" · ");
}

/** @param {Report} report */
function totals(report) {
  const { totals, currency } = report;
  return tiles([
    { label: "Cards seen", value: count(totals.impressions), note: `${percent(totals.clickThrough)} were clicked` },
    { label: "Product views", value: count(totals.views), note: `${counted(totals.addToCarts, "add")} to cart` },
    { label: "Products ordered", value: count(totals.orders), note: `${percent(totals.ordersPerView)} of views` },
    { label: "Revenue", value: money(totals.revenue, currency, "whole"), note: revenueNote(report) },
  ]);
}

/** @param {Filter} filter @param {Order} order */
export async function productsReport(filter, order) {
  const report = await loadReport(filter);
  if (!report.products.length) return nothingCounted();
  const columns = [
    { title: "Product", cell: (/** @type {Engagement} */ row) => named(products, row.productId) },
    ...Object.values(figures(report.currency)),
  ];
  const list = h("div", {});
  const draw = () =>
    fill(list, table("Products", columns, report.products, order), report.nextPageToken && action("Show more", more));
  async function more() {
    /** @type {Report} */
    const next = await call("GET /v1/engagement", { ...filter, limit: PAGE_ROWS, pageToken: report.nextPageToken });
    report.products.push(...next.products);
    report.nextPageToken = next.products.length < PAGE_ROWS ? "" : next.nextPageToken;
    draw();
  }
  draw();
  return [totals(report), panel({ title: "Top products", lead: dayRange(report.from, report.to) }, list)];
}

/** What a card sells is counted under its landing list. @param {Filter} filter @param {Order} order */
export async function cardsReport(filter, order) {
  const by = order.by === "clicks" ? "clicks" : "impressions";
  const report = await loadReport({ ...filter, sort: by });
  if (!report.cards.length) return nothingCounted();
  const { impressions, clicks, clickThrough } = figures(report.currency);
  const list = table(
    "Collection cards",
    [{ title: "Card", cell: (row) => named(cards, row.cardId) }, impressions, clicks, clickThrough],
    report.cards,
    { ...order, by },
  );
  return panel({ title: "Top collection cards", lead: dayRange(report.from, report.to) }, list);
}
