// An experiment's report, in plain words.

import { change, counted, listed, money, percent, rate } from "../../format.js";
import { armName } from "../../merchandising/field-names.js";
import { h } from "../../ui/element.js";
import { badge, notice, panel, tiles, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

/** @import { ArmMetric, ExperimentReport, MetricName } from "../../types.js" */
/** @import { Tone } from "../../ui/parts.js" */

/** @type {[MetricName, string, string][]} */
const METRICS = [
  ["revenuePerShopper", "Revenue per shopper", "After refunds"],
  ["conversion", "Conversion", "The share of shoppers who ordered"],
  ["clickThrough", "Click-through", "The share of shoppers who clicked a card"],
];

/** @type {Record<string, [string, Tone]>} */
const FINDINGS = {
  FINDING_TOO_EARLY: ["Too early", "plain"],
  FINDING_UNDECIDED: ["No clear difference", "plain"],
  FINDING_BETTER: ["Better", "good"],
  FINDING_WORSE: ["Worse", "bad"],
};

/** @param {ExperimentReport} report @param {boolean} isOver */
function verdict({ arms, splitWarning }, isOver) {
  if (splitWarning) {
    const named = splitWarning.replace(/^The arm (\S+)/, (_, id) => armName(arms.findIndex((arm) => arm.id === id)));
    return notice("bad", h("strong", {}, "Do not trust these results: the split is off. "), named);
  }
  const sentences = arms.flatMap((arm, index) =>
    ["better", "worse"].flatMap((way) => {
      const names = METRICS.filter(([name]) => arm[name].finding === `FINDING_${way.toUpperCase()}`).map(([, title]) =>
        title.toLowerCase(),
      );
      return names.length ? `${armName(index)} does ${way} than the control on ${listed(names)}.` : [];
    }),
  );
  if (sentences.length)
    return notice(
      sentences.some((text) => text.includes("worse")) ? "warn" : "good",
      h("strong", {}, sentences.join(" ")),
    );
  if (isOver)
    return notice(
      "info",
      h("strong", {}, "It ended with no clear winner. "),
      "Any difference was too small to tell from chance with this many shoppers.",
    );
  const isEarly = arms.slice(1).every((arm) => METRICS.every(([name]) => arm[name].finding === "FINDING_TOO_EARLY"));
  return notice(
    "info",
    h("strong", {}, isEarly ? "It is too early to say. " : "There is no clear difference yet. "),
    "Keep it running. Looking every day does no harm: the ranges allow for it.",
  );
}

/** @param {number} lift */
const moreOrLess = (lift) => `${percent(Math.abs(lift))} ${lift < 0 ? "less" : "more"}`;

/** Where the true difference lies, around a line for none. @param {ArmMetric} metric @param {number} reach */
function range({ lift, liftInterval, finding }, reach) {
  if (!liftInterval) return h("span", "muted", finding in FINDINGS ? "Needs more shoppers" : "The baseline");
  const at = (/** @type {number} */ value) => 0.5 + value / (2 * reach);
  const style = { "--low": at(liftInterval.low), "--high": at(liftInterval.high), "--at": at(lift ?? 0) };
  return h(
    "span",
    "two-lines",
    h("span", { class: `interval ${FINDINGS[finding][1]}`, style }),
    h("small", {}, `Between ${moreOrLess(liftInterval.low)} and ${moreOrLess(liftInterval.high)}`),
  );
}

/** @param {ExperimentReport} report @param {(typeof METRICS)[0]} metric */
function comparison({ arms, currency }, [name, title, lead]) {
  const show = (/** @type {number} */ value) =>
    name === "revenuePerShopper" ? money(value, currency) : percent(value);
  const metrics = arms.map((arm) => arm[name]);
  const reach =
    1.1 *
    Math.max(
      0.01,
      ...metrics.flatMap(({ liftInterval }) => (liftInterval ? [-liftInterval.low, liftInterval.high] : [])),
    );
  const list = table(
    `${title} by arm`,
    [
      { title: "Arm", cell: (_, index) => h("strong", {}, armName(index)) },
      {
        title: "So far",
        cell: ({ value, interval }) =>
          twoLines(show(value), interval && `Likely ${show(interval.low)} to ${show(interval.high)}`),
      },
      { title: "Change", cell: ({ lift }) => (lift === undefined ? "–" : change(lift)) },
      { title: "The true change", cell: (metric) => range(metric, reach) },
      { title: "Finding", cell: ({ finding }) => (finding in FINDINGS ? badge(...FINDINGS[finding]) : "–") },
    ],
    metrics,
  );
  return h("div", "even-columns", panel({ title, lead }, list));
}

/** @param {ExperimentReport} report @param {boolean} isOver @param {string[]} descriptions Of the arms. */
export function results(report, isOver, descriptions) {
  const everyone = report.arms.reduce((sum, { shoppers }) => sum + shoppers, 0);
  const sizes = report.arms.map(({ shoppers, expectedShare }, index) => ({
    label: `${armName(index)}: ${descriptions[index]}`,
    value: counted(shoppers, "shopper"),
    note: `${percent(rate(shoppers, everyone))} of all, where ${percent(expectedShare, 0)} was planned`,
  }));
  return [
    verdict(report, isOver),
    tiles(sizes),
    METRICS.map((metric) => comparison(report, metric)),
    h(
      "p",
      "muted",
      `Each range holds the true value with ${percent(report.confidence, 0)} confidence, however often you look.`,
    ),
  ];
}
