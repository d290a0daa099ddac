import { call } from "../../api.js";
import { addDays, today } from "../../time.js";
import { h } from "../../ui/element.js";
import { bind, selectField, textField, varying } from "../../ui/fields.js";
import { twoLines } from "../../ui/parts.js";
import { pickOne } from "../../ui/picker.js";
import { describeListing } from "./listings.js";

/** @import { Contexts } from "../../types.js" */
/** @import { Source } from "../../ui/picker.js" */
/** @import { Filter } from "./index.js" */

/** @param {string} value */
async function describe(value) {
  const { name, kind } = await describeListing(value);
  return { value, label: name, shown: twoLines(name, kind) };
}

/** @type {Source} */
const listings = {
  placeholder: "The whole shop",
  async search(text) {
    /** @type {Contexts} */
    const { contexts } = await call("GET /v1/engagement/contexts", { sort: "impressions", limit: 100 });
    const options = await Promise.all(contexts.map(({ context }) => describe(context)));
    return options.filter(({ label }) => label.toLowerCase().includes(text.trim().toLowerCase()));
  },
  describe,
};

/** @param {Filter} filter @param {() => void} changed @param {boolean} withListing */
export function filters(filter, changed, withListing) {
  /** @type {Record<string, { from: string, to: string }>} */
  const presets = {
    "All that is kept": { from: "", to: "" },
    "Last 30 days": { from: addDays(today(), -29), to: today() },
    "Last 7 days": { from: addDays(today(), -6), to: today() },
    Today: { from: today(), to: today() },
  };
  const custom = "Choose dates";
  const period = {
    name:
      Object.keys(presets).find((name) => presets[name].from === filter.from && presets[name].to === filter.to) ??
      custom,
  };
  const dates = varying(
    () =>
      period.name === custom && [
        textField("From", bind(filter, "from", changed), { type: "date" }),
        textField("To", bind(filter, "to", changed), { type: "date" }),
      ],
  );
  const choose = () => {
    Object.assign(filter, presets[period.name]);
    dates.redraw();
    changed();
  };
  return h(
    "div",
    "filters",
    withListing && pickOne("Where", listings, bind(filter, "context", changed)),
    selectField(
      "When",
      bind(period, "name", choose),
      [...Object.keys(presets), custom].map((name) => [name, name]),
    ),
    dates.node,
  );
}
