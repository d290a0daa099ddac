// Numbers and words for people. The API gives 64-bit integers as strings, and money in minor units.

const whole = new Intl.NumberFormat();
const short = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const list = new Intl.ListFormat("en-GB");
const languages = new Intl.DisplayNames("en-GB", { type: "language" });

/** @typedef {string | number} Figure */

/** @param {Figure} figure */
export const count = (figure) => whole.format(Number(figure));

/** @param {Figure} figure */
export const compact = (figure) => short.format(Number(figure));

/** @param {Figure} figure @param {string} noun */
export const counted = (figure, noun) => `${count(figure)} ${noun}${Number(figure) === 1 ? "" : "s"}`;

/** @param {string[]} words */
export const listed = (words) => list.format(words);

/** 0 where there were no trials. @param {Figure} hits @param {Figure} trials */
export const rate = (hits, trials) => (Number(trials) ? Number(hits) / Number(trials) : 0);

/** @param {number} share @param {number} [digits] @param {"auto" | "exceptZero"} [signDisplay] */
export function percent(share, digits = 1, signDisplay = "auto") {
  const digitsShown = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return share.toLocaleString(undefined, { style: "percent", signDisplay, ...digitsShown });
}

/** @param {number} share */
export const change = (share) => percent(share, 1, "exceptZero");

/** @type {Record<string, Intl.NumberFormatOptions>} */
const PRECISIONS = {
  exact: {},
  whole: { maximumFractionDigits: 0, minimumFractionDigits: 0 },
  compact: { notation: "compact", maximumSignificantDigits: 3 },
};

/** @param {Figure} minorUnits @param {string} currency @param {"exact" | "whole" | "compact"} [precision] */
export function money(minorUnits, currency, precision = "exact") {
  /** @type {Intl.NumberFormatOptions} */
  const style = currency
    ? { style: "currency", currency, currencyDisplay: "narrowSymbol" }
    : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  const exponent = new Intl.NumberFormat("en", style).resolvedOptions().maximumFractionDigits ?? 2;
  return (Number(minorUnits) / 10 ** exponent).toLocaleString(undefined, { ...style, ...PRECISIONS[precision] });
}

/** "CAROUSEL_KIND_BUY_AGAIN" without its prefix is "Buy again". @param {string} name @param {string} [prefix] */
export function words(name, prefix = "") {
  const text = name.slice(prefix.length).toLowerCase().replaceAll("_", " ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The server's messages have no capital and no full stop. @param {string} message */
export const sentence = (message) => `${message.charAt(0).toUpperCase()}${message.slice(1).replace(/\.?$/, ".")}`;

/** @param {string} locale Such as "de-AT". One that the browser cannot name stays as it is. */
export function languageName(locale) {
  try {
    return languages.of(locale.replaceAll("_", "-")) ?? locale;
  } catch {
    return locale;
  }
}

/** @param {string} name */
const unaccented = (name) => name.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");

/** @param {string} name */
const stemOf = (name) => (unaccented(name).match(/[a-z0-9]+/g) ?? ["item"]).join("-").slice(0, 50);

/** An id that no colleague's draft has either. @param {string} name */
export const freshId = (name) =>
  `${stemOf(name)}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36).slice(-4)}`;

/** A name for addresses and reports, which none of `taken` has. @param {string} name @param {string[]} taken */
export function slugFor(name, taken) {
  // Names in other scripts would all have the same stem.
  if (/(?![a-z])\p{L}|^[^a-z0-9]*$/u.test(unaccented(name))) return freshId(name);
  const stem = stemOf(name);
  let slug = stem;
  for (let nth = 2; taken.includes(slug); nth++) slug = `${stem}-${nth}`;
  return slug;
}
