// The overview's figures and charts for one period.

import { call } from "../../api.js";
import { change, compact, count, money, percent, rate } from "../../format.js";
import { linkTo } from "../../place.js";
import { session } from "../../session.js";
import { addDays, dayRange } from "../../time.js";
import { dayChart, legend } from "../../ui/chart.js";
import { h } from "../../ui/element.js";
import { live } from "../../ui/live.js";
import { badge, empty, meter, notice, panel, tiles } from "../../ui/parts.js";
import { listingLink } from "../engagement/listings.js";

/** @import { Contexts, DayFigures, Overview } from "../../types.js" */
/** @typedef {(day: DayFigures) => string | undefined} Pick */

/** @satisfies {Record<string, Pick>} */
const FIGURES = {
  pages: (day) => day.pagesServed,
  impressions: (day) => day.attributed.impressions,
  clicks: (day) => day.attributed.clicks,
  adds: (day) => day.attributed.addToCarts,
  attributed: (day) => day.attributed.revenue,
  revenue: (day) => day.totals.revenue,
  unconfirmed: (day) => day.totals.unconfirmedRevenue,
  margin: (day) => day.totals.margin,
  costed: (day) => day.totals.costedRevenue,
};

/** @param {Overview} overview @param {string} last @param {number} length */
function period(overview, last, length) {
  const byDay = new Map(overview.days.map((figures) => [figures.day, figures]));
  const days = Array.from({ length }, (_, index) => addDays(last, index + 1 - length));
  /** @param {keyof typeof FIGURES} name */
  const values = (name) =>
    days.map((day) => byDay.get(day)).map((figures) => (figures ? Number(FIGURES[name](figures) ?? 0) : 0));
  /** @param {keyof typeof FIGURES} name */
  const sum = (name) => values(name).reduce((total, value) => total + value, 0);
  return { days, values, sum };
}

/** @typedef {ReturnType<typeof period>} Period */

/** Compares whole days, and only if the shop's figures reach back that far. @param {Overview} overview @param {Period} shown */
function headlines(overview, shown) {
  const { length } = shown.days;
  const lastWhole = shown.days[length - 1] === overview.today ? addDays(overview.today, -1) : shown.days[length - 1];
  const [now, before] = [0, -length].map((shift) => period(overview, addDays(lastWhole, shift), length));
  /** @param {string} label @param {(period: Period) => number} measure @param {(value: number) => string} show @param {string} about */
  const tile = (label, measure, show, about) => {
    const growth =
      overview.days[0].day <= before.days[0] && measure(before) > 0 ? measure(now) / measure(before) - 1 : undefined;
    const note =
      growth === undefined
        ? about
        : [badge(change(growth), growth < 0 ? "bad" : "good"), ` on the ${length} days before`];
    return { label, value: show(measure(shown)), note };
  };
  /** @param {number} amount */
  const asMoney = (amount) => money(amount, overview.currency, "whole");
  const share = percent(rate(shown.sum("attributed"), shown.sum("revenue")));
  const costed = `On the ${percent(rate(shown.sum("costed"), shown.sum("revenue")), 0)} of revenue whose cost is known`;
  const margin = shown.sum("costed")
    ? { label: "Margin", value: asMoney(shown.sum("margin")), note: costed }
    : { label: "Margin", value: "Unknown", note: "Nothing that sold has a cost" };
  return tiles([
    tile("Pages served", ({ sum }) => sum("pages"), count, "Without previews"),
    tile(
      "Click-through",
      ({ sum }) => rate(sum("clicks"), sum("impressions")),
      percent,
      `Of ${count(shown.sum("impressions"))} cards seen`,
    ),
    tile("Revenue from carousels", ({ sum }) => sum("attributed"), asMoney, `${share} of all revenue`),
    tile("All revenue", ({ sum }) => sum("revenue"), asMoney, "After refunds"),
    ...(session.caller.seesCost ? [margin] : []),
  ]);
}

/** @param {{ from: string, to: string }} range */
function bestListings(range) {
  return live(async () => {
    /** @type {Contexts} */
    const { contexts, currency } = await call("GET /v1/engagement/contexts", { ...range, sort: "revenue", limit: 6 });
    if (!contexts.length)
      return empty("engagement", "Nothing to rank yet", "Carousels appear here once shoppers have seen them.");
    const items = contexts.map(({ context, totals }) =>
      h(
        "li",
        {},
        listingLink(context, range),
        h("b", {}, money(totals.revenue, currency, "whole")),
        meter(rate(totals.revenue, contexts[0].totals.revenue)),
      ),
    );
    return h("ol", "ranking", items);
  }).node;
}

/** A history that ended long ago is shown up to its own last day. @param {Overview} overview @param {number} length */
export function trends(overview, length) {
  const { today, currency } = overview;
  const newest = overview.days[overview.days.length - 1].day;
  const last = newest > addDays(today, -length) ? today : newest;
  const shown = period(overview, last, length);
  const { days, values } = shown;
  const common = { days, endsEarly: last === today, show: count, tick: compact };
  /** @param {string} title @param {"area" | "bars"} kind @param {Record<string, number[]>} named @param {object} [more] */
  const chart = (title, kind, named, more) => {
    const series = Object.entries(named).map(([name, values]) => ({ name, values }));
    const head = { title, lead: dayRange(days[0], last), actions: series.length > 1 && legend(Object.keys(named)) };
    return panel(head, dayChart({ label: title, kind, series, ...common, ...more }));
  };
  const inMoney = {
    show: (/** @type {number} */ amount) => money(amount, currency, "whole"),
    tick: (/** @type {number} */ amount) => money(amount, currency, "compact"),
  };
  const range = { from: days[0], to: last };
  const all = h("a", { href: linkTo("engagement/listings", { ...range, sort: "revenue" }) }, "See all");
  return [
    last !== today &&
      notice("info", `Nothing has happened in the last ${length} days, so these are the shop’s latest figures.`),
    headlines(overview, shown),
    shown.sum("unconfirmed") > 0 &&
      notice(
        "info",
        `${inMoney.show(shown.sum("unconfirmed"))} of this revenue is unconfirmed: only browsers have reported it. Send orders with a key, or import them, to confirm it.`,
      ),
    h(
      "div",
      "columns wide-first",
      chart("Revenue", "area", { "From carousels": values("attributed"), All: values("revenue") }, inMoney),
      panel({ title: "Top earners", lead: "Carousels and listings, by revenue", actions: all }, bestListings(range)),
    ),
    h(
      "div",
      "columns",
      chart("Pages served", "bars", { Pages: values("pages") }),
      chart("Engagement with carousels", "area", { Clicks: values("clicks"), "Adds to cart": values("adds") }),
    ),
  ];
}
