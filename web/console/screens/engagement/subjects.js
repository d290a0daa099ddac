// The reports on products and on collection cards.

import { call } from "../../api.js";
import { count, counted, money, percent } from "../../format.js";
import { cards, named, products } from "../../lookup.js";
import { dayRange } from "../../time.js";
import { empty, panel, tiles } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { figures } from "./columns.js";

/** @import { Report } from "../../types/reports.js" */
/** @import { Filter, Order } from "./index.js" */

/** @param {Filter} filter @returns {Promise<Report>} */
export const loadReport = (filter, limit = 50) => call("GET /v1/engagement", { ...filter, limit });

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
function totals({ totals, currency }) {
  const margin = totals.margin === undefined ? "After refunds" : `${money(totals.margin, currency, "whole")} margin`;
  return tiles([
    { label: "Cards seen", value: count(totals.impressions), note: `${percent(totals.clickThrough)} were clicked` },
    { label: "Product views", value: count(totals.views), note: `${counted(totals.addToCarts, "add")} to cart` },
    { label: "Products ordered", value: count(totals.orders), note: `${percent(totals.ordersPerView)} of views` },
    { label: "Revenue", value: money(totals.revenue, currency, "whole"), note: margin },
  ]);
}

/** @param {Filter} filter @param {Order} order */
export async function productsReport(filter, order) {
  const report = await loadReport(filter);
  if (!report.products.length) return nothingCounted();
  const list = table(
    "Products",
    [{ title: "Product", cell: (row) => named(products, row.productId) }, ...Object.values(figures(report.currency))],
    report.products,
    order,
  );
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
