import { call } from "../../api.js";
import { count, counted } from "../../format.js";
import { linkTo, note } from "../../place.js";
import { may } from "../../session.js";
import { fill, h } from "../../ui/element.js";
import { choiceField } from "../../ui/fields.js";
import { live } from "../../ui/live.js";
import { facts, heading, linkButton, notice, panel, stack } from "../../ui/parts.js";
import { health } from "./health.js";
import { firstLook, isNewShop } from "./new-shop.js";
import { nextSteps } from "./steps.js";
import { trends } from "./trends.js";

/** @import { Place } from "../../place.js" */
/** @import { Catalog, Overview } from "../../types.js" */

const PERIODS = [7, 30, 90];

/** @param {Catalog} catalog */
function catalogue({ products, sellable, collectionCards }) {
  const actions = linkButton("Card index", linkTo("cards"), { kind: "small" });
  return panel(
    { title: "Catalogue", actions },
    facts([
      ["Products", count(products)],
      ["Can be ordered", count(sellable)],
      ["Collection cards", count(collectionCards)],
    ]),
  );
}

/** @param {Overview} overview */
function problems({ warnings, waitingRefunds }) {
  const unmatched = `No order matches ${counted(waitingRefunds, "refund")}. A refund counts once its order arrives, so check that both have the same order id and products.`;
  return [...warnings, ...(Number(waitingRefunds) > 0 ? [unmatched] : [])].map((text) => notice("warn", text));
}

/** @param {Place} place */
export function overview({ query }) {
  let length = PERIODS.find((days) => String(days) === query.days) ?? 30;
  const periodSlot = h("div", "unlabelled");
  const body = live(async () => {
    // The catalogue's service may be the one that is down, which the health panel then says.
    /** @type {[Overview, Catalog | undefined]} */
    const [figures, catalog] = await Promise.all([
      call("GET /v1/overview"),
      call("GET /v1/catalog").catch(() => undefined),
    ]);
    const isWell = figures.services.every(({ problem }) => !problem);
    const steps = isWell
      ? catalog && nextSteps(catalog, figures)
      : notice("bad", "A service is unwell, so pages or figures may be incomplete. “Services” below says which.");
    const isNew = isWell && catalog && isNewShop(catalog, figures);
    const notices = isNew ? [problems(figures), firstLook(steps)] : [steps, problems(figures)];
    const side = h("div", "columns", health(figures.services), catalog && catalogue(catalog));
    if (!figures.days.length) return [notices, side];

    const charts = stack(trends(figures, length));
    /** @param {number} days */
    const set = (days) => {
      length = days;
      note({ days });
      fill(charts, trends(figures, length));
    };
    fill(
      periodSlot,
      choiceField(
        "Period",
        { get: () => length, set },
        PERIODS.map((days) => [days, `${days} days`]),
      ),
    );
    return [notices, charts, side];
  });
  const preview =
    may("POST /v1/home/preview") && linkButton("Preview the page", linkTo("preview"), { icon: "preview" });
  return [heading("Overview", "How the home page is doing.", periodSlot, preview), body.node];
}
