// When something is on, by the shop's clock.

import { findMarkets } from "../lookup.js";
import { timeZone } from "../session.js";
import { wallClock, wallClockName } from "../time.js";
import { bind, checkField, fieldRow, selectField, textField } from "../ui/fields.js";
import { badge, panel, stack } from "../ui/parts.js";

/** @import { Merchandising, Timing } from "../types.js" */
/** @import { Tone } from "../ui/parts.js" */

/** @type {Record<string, Tone>} */
const TONES = { Live: "good", Running: "good", Scheduled: "info", Paused: "warn" };

/** @param {string} [campaign] @returns {Timing} */
export const always = (campaign = "") => ({ start: "", end: "", campaign, paused: false });

/** @param {string} state */
export const stateBadge = (state) => badge(state, TONES[state]);

/** @param {Partial<Timing> | undefined} timing @param {Merchandising} document @returns {string} */
export function stateOf({ start, end, campaign, paused } = {}, document) {
  const [now, ofCampaign] = [
    wallClock(new Date()),
    campaign
      ? stateOf(
          document.campaigns.find(({ id }) => id === campaign),
          document,
        )
      : "Live",
  ];
  if ((end && end <= now) || ofCampaign === "Ended") return "Ended";
  if (paused || ofCampaign === "Paused") return "Paused";
  return start && now < start ? "Scheduled" : ofCampaign;
}

/** The first minute at which it is on. @param {Partial<Timing> | undefined} timing @param {Merchandising} document */
export function startOf({ start = "", campaign } = {}, document) {
  return [start, document.campaigns.find(({ id }) => id === campaign)?.start ?? ""].sort()[1];
}

/** @param {Partial<Timing> | undefined} timing @param {Merchandising} document */
export function timingInWords({ start, end, campaign } = {}, document) {
  const during = document.campaigns.find(({ id }) => id === campaign);
  const parts = [
    during && `during ${during.name || during.id}`,
    start && `from ${wallClockName(start)}`,
    end && `until ${wallClockName(end)}`,
  ];
  return (
    parts
      .filter(Boolean)
      .join(" ")
      .replace(/^./, (first) => first.toUpperCase()) || "Always"
  );
}

/** @param {{ start: string, end: string }} span @param {boolean} [needsStart] */
export function spanFields(span, needsStart) {
  const clock = { type: "datetime-local", max: "9999-01-01T00:00" };
  const fields = fieldRow(
    textField("Starts", bind(span, "start"), {
      ...clock,
      required: needsStart,
      hint: `In ${timeZone()}.${needsStart ? "" : " Empty is at once."}`,
    }),
    textField("Ends", bind(span, "end"), { ...clock, hint: "Empty is never." }),
  );
  findMarkets().then(({ length }) => length && fields.querySelector("small")?.append(" A market goes by its own clock."));
  return fields;
}

/** @param {{ campaign: string }} item @param {Merchandising} document */
export function campaignField(item, { campaigns }) {
  const options = campaigns.map(({ id, name }) => /** @type {const} */ ([id, name || id]));
  return (
    campaigns.length > 0 &&
    selectField("Only during a campaign", bind(item, "campaign"), [["", "No campaign"], ...options])
  );
}

/** @param {{ timing?: Timing }} item @param {Merchandising} document */
export function timingPanel(item, document) {
  item.timing ??= always();
  return panel(
    "When",
    stack(
      spanFields(item.timing),
      campaignField(item.timing, document),
      checkField("Paused", bind(item.timing, "paused")),
    ),
  );
}
