// Days ("2026-03-01") and moments (RFC 3339), read and written in the shop's time zone.

import { timeZone } from "./session.js";

const DAY = 86_400_000;

/** @param {string} day @param {number} days */
export const addDays = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);

export const today = () => wallClock(new Date()).slice(0, 10);

/** @param {string} day @param {Intl.DateTimeFormatOptions} [more] */
export function dayName(day, more = {}) {
  return new Date(day).toLocaleDateString(undefined, { day: "numeric", month: "short", timeZone: "UTC", ...more });
}

/** @param {string} first @param {string} last */
export function dayRange(first, last) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
  return format.formatRange(new Date(first), new Date(last));
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: timeZone() });
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["month", 30 * DAY],
  ["day", DAY],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** "5 minutes ago", "in 3 days". @param {string} time */
export function fromNow(time) {
  const distance = Date.parse(time) - Date.now();
  const [unit, length] = UNITS.find(([, length]) => Math.abs(distance) >= length) ?? [];
  return unit && length ? new Intl.RelativeTimeFormat("en").format(Math.round(distance / length), unit) : "just now";
}

/** What the shop's clocks show, as a `datetime-local` input takes it. @param {Date} time */
export function wallClock(time) {
  return time.toLocaleString("sv-SE", { timeZone: timeZone() }).replace(" ", "T").slice(0, 16);
}

/** The moment at which the shop's clocks show this. @param {string} shown */
export function fromWallClock(shown) {
  const wanted = Date.parse(`${shown}Z`);
  /** @param {number} guess */
  const corrected = (guess) => guess + wanted - Date.parse(`${wallClock(new Date(guess))}Z`);
  // Twice, since the offset may change between the first guess and the answer.
  return new Date(corrected(corrected(wanted))).toISOString();
}

/** @param {string} shown Such as "2026-11-27T09:00". */
export function wallClockName(shown) {
  const timeStyle = shown.endsWith("T00:00") ? undefined : "short";
  return new Date(`${shown}Z`).toLocaleString(undefined, { dateStyle: "medium", timeStyle, timeZone: "UTC" });
}
