// What the collectors have read from the shop's own pages.

import { call } from "../../api.js";
import { count, counted } from "../../format.js";
import { linkTo, redraw } from "../../place.js";
import { may } from "../../session.js";
import { fromNow } from "../../time.js";
import { h } from "../../ui/element.js";
import { action, toast } from "../../ui/feedback.js";
import { pictured, shopLink } from "../../ui/goods.js";
import { empty, linkButton, notice, panel, stack } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { healthBadge } from "./sources.js";

/** @import { Collected, Collector, RefusedPage } from "../../types.js" */

/** @param {Collector} collector */
async function latest({ name, type, health, items: size, queued, lastBatch, setup }) {
  /** @type {{ items: Collected[], refusals: RefusedPage[] }} */
  const { items, refusals } = await call("GET /v1/collectors/items", { collector: name, limit: 20 });
  const run = async () => {
    const { batch } = await call("POST /v1/collectors/run", { collector: name, readSitemaps: true });
    toast(batch.error || `${counted(batch.collected, "page")} had something new.`, batch.error ? "bad" : "good");
    redraw();
  };
  const found = table(
    `Items of ${name}`,
    [
      {
        title: "Item",
        cell: ({ title, url, fields }) =>
          pictured(
            fields.image_url,
            shopLink(title, url),
            [fields.brand, fields.price, fields.currency].filter(Boolean).join(" "),
          ),
      },
      { title: "Collected", cell: ({ collectTime }) => fromNow(collectTime) },
      { title: "Views", cell: ({ views }) => count(views), isFigure: true },
    ],
    items,
  );
  const refused = table(
    `Pages that ${name} refused`,
    [
      { title: "Page", cell: ({ url }) => shopLink(url, url) },
      { title: "Why", cell: ({ reason }) => reason },
      { title: "When", cell: ({ time }) => fromNow(time) },
    ],
    refusals,
  );
  const lead = `${counted(size, type === "ITEM_TYPE_ARTICLE" ? "article" : "product")}, and ${counted(queued, "page")} waiting.`;
  const actions = [
    healthBadge(health),
    may("POST /v1/collectors/run") && action("Collect now", run, { kind: "small" }),
    setup && linkButton("Edit", linkTo("feeds/collector", { name }), { kind: "small", label: `Edit ${name}` }),
  ];
  const content = stack(
    lastBatch?.error && notice("bad", lastBatch.error),
    items.length
      ? found
      : empty("search", "Nothing collected yet", "Pages are read when shoppers visit them, or from the sitemap."),
    refusals.length > 0 &&
      h("details", {}, h("summary", {}, `${counted(refusals.length, "page")} gave no item`), refused),
  );
  return panel({ title: name, lead, actions }, content);
}

export async function collected() {
  /** @type {{ collectors: Collector[] }} */
  const { collectors } = await call("GET /v1/collectors");
  const add = may("PUT /v1/collectors") && linkButton("Add a collector", linkTo("feeds/collector"), { icon: "add" });
  if (collectors.length) return [await Promise.all(collectors.map(latest)), add && h("div", "actions", add)];
  return panel(
    "",
    empty(
      "search",
      "No collector is set up",
      "A collector reads products and articles from your own pages, with no feed. An admin can set one up.",
      add,
    ),
  );
}
