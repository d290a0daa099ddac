// Why a product is not on the page.

import { call } from "../../api.js";
import { products } from "../../lookup.js";
import { ruleLinks } from "../../merchandising/rule-links.js";
import { linkTo } from "../../place.js";
import { h } from "../../ui/element.js";
import { bind, varying } from "../../ui/fields.js";
import { live } from "../../ui/live.js";
import { notice, panel, stack } from "../../ui/parts.js";
import { pickOne } from "../../ui/picker.js";
import { signals } from "./page.js";

/** @param {string} productId @param {object} request The preview's. */
async function diagnosis(productId, request) {
  const { reason, row, column, candidates, product, rule } = await call("POST /v1/home/why", { productId, ...request });
  const place = row
    ? ` Row ${row}, place ${column}.`
    : product
      ? ` It ranks ${product.rank} of ${candidates} candidates.`
      : "";
  const link = rule && [" ", h("a", { href: linkTo(`rules/${rule}`) }, "Open the rule")];
  return [
    notice(row ? "good" : "info", reason.replace(/\.?$/, "."), place, link),
    signals(product?.explanation),
    ruleLinks({ productId }),
  ];
}

/** @param {() => object} request */
export function absence(request) {
  const choice = { productId: "" };
  const answer = varying(() => choice.productId && live(() => diagnosis(choice.productId, request())).node);
  const head = {
    title: "Missing a product?",
    lead: "See how far it gets on the page above.",
  };
  const picker = pickOne("Product to look for", products, bind(choice, "productId", answer.redraw));
  return { node: panel(head, stack(picker, answer.node)), redraw: answer.redraw };
}
