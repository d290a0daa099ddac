import { call, ifMissing } from "../../api.js";
import { listed, sentence } from "../../format.js";
import { loadDocuments } from "../../merchandising/document.js";
import { draft } from "../../merchandising/draft.js";
import { armName } from "../../merchandising/kinds/experiments.js";
import { layoutName } from "../../merchandising/kinds/layouts.js";
import { note } from "../../place.js";
import { may, session } from "../../session.js";
import { h } from "../../ui/element.js";
import { live } from "../../ui/live.js";
import { badge, empty, heading, notice, panel } from "../../ui/parts.js";
import { shopperIn } from "../../ui/shopper-fields.js";
import { absence } from "./absence.js";
import { controls } from "./controls.js";
import { carousel } from "./page.js";

/** @import { Place } from "../../place.js" */
/** @import { Merchandising } from "../../types/merchandising.js" */
/** @import { Preview } from "../../types/shop.js" */

/** Everything that the address says. `viewed` is a product, and `arm` is "EXPERIMENT/ARM". */
const FIELDS = /** @type {const} */ (["visitorId", "userId", "viewed", "time", "layout", "arm", "published"]);
/** @typedef {Record<(typeof FIELDS)[number], string>} Scene */

/** @param {Scene} scene */
const pageRequest = (scene) => ({
  shop: session.shop,
  ...shopperIn(scene),
  layout: scene.layout,
  latestViews: [scene.viewed].filter(Boolean),
});

/** @param {Preview} preview @param {Merchandising} document */
function influences({ layout, campaigns, rules, experiment, arm }, document) {
  const trial = document.experiments.find(({ id }) => id === experiment);
  return h(
    "p",
    "actions",
    badge(layout ? `Layout: ${layoutName(layout, document)}` : "Every row is automatic"),
    document.campaigns
      .filter(({ id }) => campaigns.includes(id))
      .map(({ id, name }) => badge(`Campaign: ${name || id}`, "info")),
    trial && badge(`${trial.name || trial.id}: ${armName(trial.arms.findIndex(({ id }) => id === arm))}`, "info"),
    badge(`Rules on: ${rules.length}`, rules.length ? "info" : "plain"),
  );
}

/** @param {Scene} scene @param {Merchandising} document @param {boolean} isDraft */
async function pageOf(scene, document, isDraft) {
  const [experiment, arm] = scene.arm.split("/");
  /** @type {Preview} */
  const preview = await call("POST /v1/home/preview", {
    shop: undefined,
    page: pageRequest(scene),
    localTime: scene.time,
    draft: isDraft ? document : undefined,
    experiment,
    arm,
  });
  const { carousels, degraded, warnings } = preview.page;
  const who = shopperIn(scene);
  const isUnknown = who && may("GET /v1/profile") && !(await call("GET /v1/profile", who).catch(ifMissing));
  if (!carousels.length)
    return panel(
      "",
      empty("preview", "The page is empty", "It needs products in stock. Upload a catalogue under Feeds."),
    );
  return [
    influences(preview, document),
    isUnknown && notice("info", "Nothing is kept under this id, so the page is a new shopper’s."),
    degraded.length > 0 && notice("warn", `This page was made without current ${listed(degraded)}.`),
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
    const { published, working } = await loadDocuments();
    const page = live(() =>
      pageOf(scene, scene.published ? published : working, !scene.published && draft.edits().length > 0),
    );
    const missing = absence(() => pageRequest(scene));
    const changed = () => {
      note(scene);
      page.reloadIn();
      missing.redraw();
    };
    return [controls(scene, working, changed), page.node, missing.node];
  });
  return [
    heading(
      "Preview",
      "Any shopper’s page, at any date. Choose a card to see why it is there. Nothing here is counted.",
    ),
    body.node,
  ];
}
