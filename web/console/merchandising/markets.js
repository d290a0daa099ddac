// The markets that a rule, a banner or a campaign is for.

import { listed } from "../format.js";
import { findMarkets } from "../lookup.js";
import { h } from "../ui/element.js";
import { bind, checkList } from "../ui/fields.js";

/** @param {string} market */
export const marketName = (market) => market || "The shop’s own";

/** It is empty for all markets. @param {string[]} [markets] */
export const marketsInWords = (markets = []) => listed(markets.map((market) => market || "the shop’s own market"));

/** A shop without markets is asked nothing. @param {{ markets: string[] }} item */
export function marketsField(item) {
  item.markets ??= [];
  const node = h("div", { hidden: true });
  findMarkets().then((known) => {
    const all = [...new Set(["", ...known, ...item.markets])];
    if (all.length === 1) return node.remove();
    const options = all.map((market) => /** @type {const} */ ([market, marketName(market)]));
    node.replaceWith(checkList("Only in these markets (in all, if none is ticked)", bind(item, "markets"), options));
  });
  return node;
}

/** The market to preview an item in. @param {{ markets?: string[] }[]} items Each may limit it to some. */
export function firstMarket(...items) {
  const limits = items.flatMap(({ markets }) => (markets?.length ? [markets] : []));
  return limits.flat().find((market) => limits.every((markets) => markets.includes(market)));
}
