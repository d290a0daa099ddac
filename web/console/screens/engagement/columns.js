import { count, money, percent } from "../../format.js";
import { session } from "../../session.js";

/** @import { Engagement } from "../../types.js" */
/** @import { Column } from "../../ui/table.js" */

/** A rate without trials is unknown, not 0. @param {number} share @param {string} trials */
const rateOf = (share, trials) => (Number(trials) ? percent(share) : "–");

/** The columns that reports share. @param {string} currency */
export function figures(currency) {
  /** @param {string} title @param {(row: Engagement) => string} cell @param {string} [sort] @returns {Column<Engagement>} */
  const column = (title, cell, sort) => ({ title, cell, sort, isFigure: true });
  return {
    impressions: column("Seen", (row) => count(row.impressions), "impressions"),
    clicks: column("Clicks", (row) => count(row.clicks), "clicks"),
    clickThrough: column("Click-through", (row) => rateOf(row.clickThrough, row.impressions)),
    views: column("Views", (row) => count(row.views), "views"),
    adds: column("Adds", (row) => count(row.addToCarts), "adds"),
    orders: column("Orders", (row) => count(row.orders), "orders"),
    conversion: column("Conversion", (row) => rateOf(row.ordersPerView, row.views)),
    revenue: column("Revenue", (row) => money(row.revenue, currency, "whole"), "revenue"),
    margin:
      session.caller.seesCost &&
      column("Margin", (row) => (row.margin === undefined ? "Unknown" : money(row.margin, currency, "whole"))),
  };
}
