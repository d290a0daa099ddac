import { call } from "../api.js";
import { findProduct, named, products } from "../lookup.js";
import { h } from "../ui/element.js";
import { empty } from "../ui/parts.js";
import { fieldName } from "./field-names.js";

/** @import { Mixcard, Scored } from "../types.js" */

/** What a mixcard can weigh, in the order of their colours. @type {(keyof Mixcard["coefficients"])[]} */
export const METRICS = ["conversion", "revenue", "trend", "clickThrough", "addToCartRate", "units", "margin"];

/** The best products, each with a bar of what raises its score. @param {Mixcard} mixcard */
export async function topList({ category, brand, ...mixcard }) {
  const coefficients = { ...mixcard.coefficients };
  const attributes = mixcard.attributes?.filter(({ name, coefficient }) => name.trim() && coefficient);
  if (!Object.values(coefficients).some(Boolean) && !attributes?.length)
    return empty("mixcards", "Nothing is weighed yet", "Move a slider to see the ranking.");
  /** @type {{ results: Scored[] }} */
  const { results } = await call("POST /v1/mixcards/rank", { coefficients, attributes, category, brand, limit: 12 });
  if (!results.length) return empty("search", "No product qualifies", "None in stock has this category and brand.");
  // Pictures come first, so that the list changes in one step.
  await Promise.all(results.map(({ productId }) => findProduct(productId)));
  const parts = results.map(({ metrics }) =>
    METRICS.map((name) => Math.max(0, (metrics[name] ?? 0) * (coefficients[name] ?? 0))),
  );
  const longest = Math.max(...parts.map((own) => own.reduce((sum, part) => sum + part))) || 1;
  const items = results.map(({ productId, score }, place) => {
    const bar = parts[place].map(
      (part, nth) =>
        part > 0 &&
        h("span", { class: `series-${nth}`, title: fieldName(METRICS[nth]), style: { "--share": part / longest } }),
    );
    return h("li", {}, named(products, productId), h("span", "stacked", bar), h("b", {}, score.toFixed(2)));
  });
  return h("ol", "top-list", items);
}
