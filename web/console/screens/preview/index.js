import { call, ifMissing } from "../../api.js";
import { listed, sentence } from "../../format.js";
import { findMarkets } from "../../lookup.js";
import { loadDocuments } from "../../merchandising/document.js";
import { armName } from "../../merchandising/field-names.js";
import { layoutName } from "../../merchandising/kinds/layouts.js";
import { note } from "../../place.js";
import { may, session } from "../../session.js";
import { wallClockName } from "../../time.js";
import { h } from "../../ui/element.js";
import { live } from "../../ui/live.js";
import { badge, empty, heading, notice, panel } from "../../ui/parts.js";
import { shopperIn } from "../../ui/shopper-fields.js";
import { absence } from "./absence.js";
import { controls } from "./controls.js";
import { carousel } from "./page.js";

/** @import { Place } from "../../place.js" */
/** @import { Merchandising, Preview } from "../../types.js" */

/** Everything that the address says. `viewed` is a product, and `arm` is "EXPERIMENT/ARM". `time` may be a day alone. */
const FIELDS = /** @type {const} */ (["visitorId", "userId", "viewed", "time", "market", "layout", "arm", "published"]);
/** @typedef {Record<(typeof FIELDS)[number], string>} Scene */

/** @type {Record<string, string>} */
const LEGS = { profile: "shoppers’ profiles", cards: "products and cards", ranking: "rankings", stock: "stock" };

/** What both the page and the question about a missing product are asked with. @param {Scene} scene @param {Merchandising} [draft] */
function requestFor(scene, draft) {
  const [experiment, arm] = scene.arm.split("/");
  const page = {
    shop: session.shop,
    ...shopperIn(scene),
    layout: scene.layout,
    market: scene.market,
    latestViews: [scene.viewed].filter(Boolean),
  };
  const localTime = scene.time && !scene.time.includes("T") ? `${scene.time}T00:00` : scene.time;
  return { shop: undefined, page, localTime, draft, experiment, arm };
}

/** @param {Preview} preview @param {Merchandising} document @param {string} time */
function influences({ layout, campaigns, rules, experiment, arm }, document, time) {
  const trial = document.experiments.find(({ id }) => id === experiment);
  return h(
    "p",
    "actions",
    badge(time ? `On ${wallClockName(time)}` : "Now"),
    badge(layout ? `Layout: ${layoutName(layout, document)}` : "Every row is automatic"),
    document.campaigns
      .filter(({ id }) => campaigns.includes(id))
      .map(({ id, name }) => badge(`Campaign: ${name || id}`, "info")),
    trial && badge(`${trial.name || trial.id}: ${armName(trial.arms.findIndex(({ id }) => id === arm))}`, "info"),
    badge(`Rules on: ${rules.length}`, rules.length ? "info" : "plain"),
  );
}

/** @param {Scene} scene @param {Merchandising} document @param {ReturnType<typeof requestFor>} request */
async function pageOf(scene, document, request) {
  /** @type {Preview} */
  const preview = await call("POST /v1/home/preview", request);
  const { carousels, degraded, warnings } = preview.page;
  const who = shopperIn(scene);
  const isUnknown =
    who &&
    may("GET /v1/profile") &&
    !degraded.includes("profile") &&
    !(await call("GET /v1/profile", who).catch(ifMissing));
  if (!carousels.length)
    return panel(
      "",
      empty("preview", "The page is empty", "It needs products in stock. Upload a catalogue under Feeds."),
    );
  return [
    influences(preview, document, request.localTime),
    isUnknown && notice("info", "No views or orders are kept under this id, so it counts as a new shopper."),
    degraded.length > 0 &&
      notice("warn", `This page was made without current ${listed(degraded.map((leg) => LEGS[leg] ?? leg))}.`),
    warnings.map((warning) => notice("warn", sentence(warning))),
    h(
      "div",
      "panel shop-page",
      carousels.map((row, index) => carousel(row, index, document)),
    ),
  ];
}

/** @param {Place} place */
export function preview({ query }) {
  const scene = /** @type {Scene} */ (Object.fromEntries(FIELDS.map((name) => [name, query[name] ?? ""])));
  const body = live(async () => {
    const [{ published, working, edits }, markets] = await Promise.all([loadDocuments(), findMarkets()]);
    const request = () => requestFor(scene, !scene.published && edits.length ? working : undefined);
    const page = live(() => pageOf(scene, scene.published ? published : working, request()));
    const missing = absence(request);
    const changed = () => {
      note(scene);
      page.reloadIn();
      missing.redraw();
    };
    return [controls(scene, working, markets, changed), page.node, missing.node];
  });
  return [
    heading(
      "Preview",
      "Any shopper’s page, at any date. Choose a card to see why it is there. Nothing here is counted.",
    ),
    body.node,
  ];
}
