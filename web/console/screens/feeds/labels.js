// What the forms call each option of `vitrine import`, so that the server's advice can name a field instead of a flag.

import { messageOf } from "../../api.js";

/** @type {Record<string, string>} */
export const LABELS = {
  full: "This is the whole catalogue",
  "max-loss": "Most that may go, in percent",
  "no-final-newline": "Its last line is complete",
  "fill-catalog": "Add the products that the catalogue lacks",
  currency: "Currency",
  decimal: "Decimals",
  "date-order": "Dates",
  timezone: "Time zone",
  locale: "Translation into",
  market: "Prices and stock of the market",
  encoding: "Encoding",
  "category-separator": "Between a category’s levels",
  "short-rows": "Rows may lack their last cells",
  ignore: "Columns to leave out",
  map: "My columns have other headings",
  set: "My columns have other headings",
  types: "My events have other names",
};

/** Advice that needs more than its flag replaced. @type {[RegExp, string][]} */
const PHRASES = [
  [/pass (--max-loss) (\d+)/g, "set $1 to $2"],
  [/pass (--currency) (\w+)/g, "set $1 to $2"],
  [/pass --decimal point or --decimal comma/g, "choose which under --decimal"],
  [/pass --date-order dmy, mdy or ymd/g, "choose which under --date-order"],
  [/pass (--short-rows|--no-final-newline)/g, "tick $1"],
  [/with --map, such as --map \S+/g, "under --map"],
  [/with another --shop/g, "into another shop"],
  [/\bpass (?=--)/g, "set "],
];

/** @param {string} text */
function reworded(text) {
  const advice = PHRASES.reduce((advice, [pattern, phrase]) => advice.replace(pattern, phrase), text);
  return advice.replace(/--([a-z-]+)/g, (flag, name) => (Object.hasOwn(LABELS, name) ? `“${LABELS[name]}”` : flag));
}

/** The cells that a report quotes stay as they are. @param {string} text */
export function inFormWords(text) {
  return text
    .split(/("(?:\\.|[^"\\\n])*")/)
    .map((part, index) => (index % 2 ? part : reworded(part)))
    .join("");
}

/** For `catch`. @param {unknown} error @returns {never} */
export function rethrowInFormWords(error) {
  throw new Error(inFormWords(messageOf(error)));
}
