import { call } from "../../api.js";
import { compact, count, percent, rate } from "../../format.js";
import { here, note } from "../../place.js";
import { h } from "../../ui/element.js";
import { bind, choiceField, varying } from "../../ui/fields.js";
import { empty, panel } from "../../ui/parts.js";

/** @import { Slot } from "../../types.js" */

/** Below this, a slot's rate is mostly chance. */
const ENOUGH_IMPRESSIONS = 20;

/** @type {Record<string, { title: string, of: (slot: Slot) => number | undefined, show: (value: number) => string }>} */
const MEASURES = {
  rate: {
    title: "Click-through",
    of: (slot) => (Number(slot.impressions) >= ENOUGH_IMPRESSIONS ? rate(slot.clicks, slot.impressions) : undefined),
    show: percent,
  },
  clicks: { title: "Clicks", of: (slot) => Number(slot.clicks), show: count },
  seen: { title: "Times seen", of: (slot) => Number(slot.impressions), show: compact },
};

/** @param {Slot[]} slots @param {(typeof MEASURES)[string]} measure */
function grid(slots, { title, of, show }) {
  const columns = [...new Map(slots.map((slot) => [slot.firstPosition, slot.lastPosition]))].sort(([a], [b]) => a - b);
  const highest = Math.max(...slots.map((slot) => of(slot) ?? 0));
  /** @param {number} row @param {number} position */
  const cell = (row, position) => {
    const slot = slots.find((slot) => slot.row === row && slot.firstPosition === position);
    const value = slot && of(slot);
    if (!slot || value === undefined)
      return h("td", "heat-none", "–", slot && h("small", {}, `${slot.impressions} seen`));
    const detail = h("small", {}, `${compact(slot.clicks)} of ${compact(slot.impressions)}`);
    return h("td", `heat-${Math.round(5 * rate(value, highest))}`, h("b", {}, show(value)), detail);
  };
  const head = columns.map(([first, last]) => h("th", { scope: "col" }, first === last ? first : `${first}–${last}`));
  const rows = [...new Set(slots.map(({ row }) => row))].map((row) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, `Row ${row}`),
      columns.map(([first]) => cell(row, first)),
    ),
  );
  const table = h(
    "table",
    {},
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Position"), head)),
    h("tbody", {}, rows),
  );
  const scale = h(
    "p",
    "heat-scale",
    "Low",
    [0, 1, 2, 3, 4, 5].map((step) => h("span", `heat-${step}`)),
    `High (${show(highest)})`,
  );
  return [h("div", { class: "heat-map", role: "region", "aria-label": `${title} by slot`, tabindex: 0 }, table), scale];
}

export async function heatMap() {
  /** @type {{ slots: Slot[] }} */
  const { slots } = await call("GET /v1/engagement/slots");
  if (!slots.length)
    return panel(
      "",
      empty(
        "layouts",
        "No slot has been seen yet",
        "The map fills in as shoppers see and click the home page’s carousels.",
      ),
    );
  const choice = { measure: Object.hasOwn(MEASURES, here().query.measure) ? here().query.measure : "rate" };
  const map = varying(() => grid(slots, MEASURES[choice.measure]));
  const changed = () => {
    note({ ...here().query, ...choice });
    map.redraw();
  };
  const actions = h(
    "div",
    "unlabelled",
    choiceField(
      "Measure",
      bind(choice, "measure", changed),
      Object.entries(MEASURES).map(([name, { title }]) => [name, title]),
    ),
  );
  return panel(
    { title: "The home page’s slots", lead: "The latest 30 days, laid out as shoppers see the page.", actions },
    map.node,
  );
}
