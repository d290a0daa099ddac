// A chart of days. The marks are SVG that stretches; the labels are text that does not.

import { dayName } from "../time.js";
import { fill, h, setStyle, svg } from "./element.js";

/**
 * @typedef {object} Chart
 * @property {string} label
 * @property {string[]} days
 * @property {{ name: string, values: number[] }[]} series
 * @property {"area" | "bars"} kind
 * @property {(value: number) => string} show
 * @property {(value: number) => string} tick
 * @property {boolean} endsEarly Whether the last day is not over yet.
 */

const STEPS = 4;

/** The top of an axis whose steps are round, whole numbers. @param {number} highest */
function ceiling(highest) {
  const least = Math.max(1, highest / STEPS);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  const steps = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].map((round) => round * magnitude);
  return STEPS * (steps.find((step) => step >= least && Number.isInteger(step)) ?? least);
}

/** @param {number[]} heights From 0 at the top to 100. @param {boolean} endsEarly */
function area(heights, endsEarly) {
  const points = heights.map((y, index) => `${index + 0.5},${y}`);
  return [
    svg("polygon", { points: `0.5,100 ${points.join(" ")} ${heights.length - 0.5},100` }),
    svg("polyline", { points: (endsEarly ? points.slice(0, -1) : points).join(" ") }),
    endsEarly && svg("polyline", { class: "partial", points: points.slice(-2).join(" ") }),
  ];
}

/** @param {number[]} heights @param {boolean} endsEarly */
function bars(heights, endsEarly) {
  return heights.map((y, index) => {
    const isPartial = endsEarly && index === heights.length - 1;
    return svg("rect", { class: isPartial && "partial", x: index + 0.16, width: 0.68, y, height: 100 - y });
  });
}

/** Reads out one day, under the pointer or through a slider that the keyboard reaches. @param {Chart} chart */
function cursor({ label, days, series, show }) {
  const tip = h("div", { class: "tip", "aria-hidden": "true" });
  const last = days.length - 1;
  const slider = h("input", { type: "range", max: last, value: last, "aria-label": `${label}, by day` });
  const node = h("div", "cursor", slider, tip);
  const read = () => {
    const index = slider.valueAsNumber;
    const day = dayName(days[index], { weekday: "short" });
    slider.ariaValueText = `${day}: ${series.map(({ name, values }) => `${name} ${show(values[index])}`).join(", ")}`;
    const lines = series.map(({ name, values }, nth) =>
      h("div", `key series-${nth}`, name, h("b", {}, show(values[index]))),
    );
    fill(tip, h("strong", {}, day), lines).classList.toggle("flipped", index > last / 2);
    setStyle(node, { "--at": (index + 0.5) / days.length });
  };
  slider.addEventListener("input", read);
  node.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = node.getBoundingClientRect();
    slider.valueAsNumber = Math.floor(((clientX - left) / width) * days.length);
    read();
  });
  read();
  return node;
}

/** @param {Chart} chart */
export function dayChart(chart) {
  const { days, series, kind, tick, endsEarly } = chart;
  const top = ceiling(Math.max(0, ...series.flatMap(({ values }) => values)));
  const marks = series.map(({ values }, nth) => {
    const heights = values.map((value) => 100 - (100 * Math.max(0, value)) / top);
    return svg("g", `series-${nth}`, { area, bars }[kind](heights, endsEarly));
  });
  const ticks = Array.from({ length: STEPS + 1 }, (_, step) => h("span", {}, tick(top * (1 - step / STEPS))));
  const dates = [0, days.length >> 1, days.length - 1].map((index) => h("span", {}, dayName(days[index])));
  const plot = svg(
    "svg",
    { viewBox: `0 0 ${days.length} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    marks,
  );
  return h(
    "div",
    "chart",
    h("div", { class: "ticks", "aria-hidden": "true" }, ticks),
    h("div", "plot", plot, cursor(chart)),
    h("div", { class: "dates", "aria-hidden": "true" }, dates),
  );
}

/** @param {string[]} names In the order of the series. */
export const legend = (names) =>
  h(
    "div",
    "legend",
    names.map((name, nth) => h("span", `key series-${nth}`, name)),
  );
