import { call } from "../../api.js";
import { linkTo } from "../../place.js";
import { may } from "../../session.js";
import { fromNow } from "../../time.js";
import { h } from "../../ui/element.js";
import { live } from "../../ui/live.js";
import { badge, empty, linkButton, panel, twoLines } from "../../ui/parts.js";
import { healthBadge } from "../feeds/sources.js";

/** @import { Collector, Feed, ServiceHealth } from "../../types.js" */

/** @type {Record<string, string>} */
const SERVICES = {
  composer: "Pages",
  profile: "Shoppers’ profiles",
  cards: "Catalogue and stock",
  ranking: "Ranking",
  ingest: "Events",
};

/** @param {ServiceHealth} health */
function service({ service, problem }) {
  return h(
    "li",
    {},
    twoLines(SERVICES[service] ?? service, problem),
    problem ? badge("Unwell", "bad") : badge("Working", "good"),
  );
}

async function sources() {
  /** @type {[{ feeds: Feed[] }, { collectors: Collector[] }]} */
  const [{ feeds }, { collectors }] = await Promise.all([
    call("GET /v1/feeds"),
    may("GET /v1/collectors") ? call("GET /v1/collectors") : { collectors: [] },
  ]);
  const items = [
    ...feeds.map(({ name, health, lastRun }) =>
      h("li", {}, twoLines(name, lastRun && `Ran ${fromNow(lastRun.endTime)}`), healthBadge(health)),
    ),
    ...collectors.map(({ name, health, lastBatch }) =>
      h("li", {}, twoLines(name, lastBatch && `Collected ${fromNow(lastBatch.endTime)}`), healthBadge(health)),
    ),
  ];
  return items.length
    ? h("ul", "lines", items)
    : empty("feeds", "No scheduled feeds", "A feed keeps prices and stock current without uploads.");
}

/** @param {ServiceHealth[]} services */
export function health(services) {
  const actions = linkButton("Feeds", linkTo("feeds"), { kind: "small" });
  return [
    panel("Services", h("ul", "lines", services.map(service))),
    may("GET /v1/feeds") && panel({ title: "Feeds", actions }, live(sources).node),
  ];
}
