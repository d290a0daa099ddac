// What a new shop should do next.

import { linkTo } from "../../place.js";
import { may, session, storefront } from "../../session.js";
import { h } from "../../ui/element.js";
import { icon } from "../../ui/icon.js";
import { linkButton, panel } from "../../ui/parts.js";

/** @import { Catalog, Overview } from "../../types.js" */

/** @param {string} text @param {string} kind */
function upload(text, kind) {
  if (!may("POST /v1/feeds/upload")) return h("p", {}, "Ask an admin to upload it.");
  return linkButton(text, linkTo("feeds/upload", { kind }), { kind: "primary", icon: "feeds" });
}

function snippet() {
  const shop = session.shop === "default" ? "" : ` data-shop="${session.shop}"`;
  return h("pre", {}, `<script async src="${storefront()}/vitrine.js"${shop}></script>\n<vitrine-home></vitrine-home>`);
}

/** Nothing, once every step has been taken. @param {Catalog} catalog @param {Overview} overview */
export function nextSteps(catalog, { days }) {
  const steps = [
    {
      title: "Add your catalogue",
      advice:
        "An export from Shopify, WooCommerce, Magento or Google Merchant works as it is. So does any file with an id and a title.",
      isDone: catalog.products > 0,
      means: upload("Upload a catalogue", "catalog"),
    },
    {
      title: "Add past orders",
      advice:
        "With them, pages know your bestsellers and what is bought together from the first day. You can also let Vitrine learn as shoppers come.",
      isDone: days.some(({ totals }) => Number(totals.views) + Number(totals.orders) > 0),
      means: upload("Upload orders or events", "events"),
    },
    {
      title: "Put the carousels on your site",
      advice:
        "Add these lines to your home page, with Vitrine’s public address, and list your site in its allowed_origins.",
      isDone: days.some(({ pagesServed }) => Number(pagesServed) > 0),
      means: snippet(),
    },
  ];
  const next = steps.find(({ isDone }) => !isDone);
  const items = steps.map((step, index) => {
    const mark = h("span", "mark", step.isDone ? [icon("check"), h("span", "unseen", "Done:")] : index + 1);
    const text = h(
      "div",
      {},
      h("h3", {}, step.title),
      !step.isDone && h("p", "muted", step.advice),
      !step.isDone && (step === next || catalog.products > 0) && step.means,
    );
    return h("li", { class: step.isDone && "done", "aria-current": step === next && "step" }, mark, text);
  });
  return (
    next &&
    panel({ title: "Set up your shop", lead: `Next step: ${next.title.toLowerCase()}.` }, h("ol", "steps", items))
  );
}
