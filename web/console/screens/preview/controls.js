import { products } from "../../lookup.js";
import { draft } from "../../merchandising/draft.js";
import { armName } from "../../merchandising/field-names.js";
import { layoutOptions } from "../../merchandising/kinds/layouts.js";
import { marketName } from "../../merchandising/markets.js";
import { timeZone } from "../../session.js";
import { today } from "../../time.js";
import { h } from "../../ui/element.js";
import { bind, choiceField, selectField, textField, varying } from "../../ui/fields.js";
import { pickOne } from "../../ui/picker.js";

/** @import { Merchandising } from "../../types.js" */
/** @import { Scene } from "./index.js" */

/** Ids are stored only as hashes, so there is no list to pick from. @param {Scene} scene @param {() => void} changed */
function shopper(scene, changed) {
  /** @type {{ kind: "" | "userId" | "visitorId" }} */
  const choice = { kind: scene.userId ? "userId" : scene.visitorId ? "visitorId" : "" };
  const id = varying(
    () =>
      choice.kind &&
      textField(
        choice.kind === "userId" ? "Customer number or e-mail" : "Visitor id",
        bind(scene, choice.kind, changed),
        { maxlength: 256, spellcheck: "false" },
      ),
  );
  const choose = () => {
    Object.assign(scene, { userId: "", visitorId: "" });
    id.redraw();
    changed();
  };
  return [
    selectField("Shopper", bind(choice, "kind", choose), [
      ["", "A new shopper"],
      ["userId", "A customer"],
      ["visitorId", "A visitor"],
    ]),
    id.node,
  ];
}

/** These are two fields, since one for both has no value until both are filled in. @param {Scene} scene @param {boolean} hasMarkets @param {() => void} changed */
function when(scene, hasMarkets, changed) {
  const [day, clock = ""] = scene.time.split("T");
  const parts = { day, clock };
  const join = () => {
    scene.time = parts.clock ? `${parts.day || today()}T${parts.clock}` : parts.day;
    changed();
  };
  return [
    textField("On this date", bind(parts, "day", join), { type: "date", max: "9999-01-01" }),
    textField(hasMarkets ? "At, on the market’s clock" : `At (${timeZone()})`, bind(parts, "clock", join), {
      type: "time",
    }),
  ];
}

/** @param {Scene} scene @param {Merchandising} document @param {string[]} markets @param {() => void} changed */
export function controls(scene, document, markets, changed) {
  const marketOptions = ["", ...markets].map((market) => /** @type {const} */ ([market, marketName(market)]));
  const layouts = layoutOptions(document).map(([id, name]) => /** @type {const} */ ([id === "home" ? "" : id, name]));
  const arms = document.experiments.flatMap(({ id, name, arms }) =>
    arms.map((arm, index) => /** @type {const} */ ([`${id}/${arm.id}`, `${name || id}: ${armName(index)}`])),
  );
  return h(
    "div",
    "filters",
    shopper(scene, changed),
    pickOne("Who has just viewed", products, bind(scene, "viewed", changed)),
    when(scene, markets.length > 0, changed),
    markets.length > 0 && selectField("Market", bind(scene, "market", changed), marketOptions),
    selectField("Layout", bind(scene, "layout", changed), layouts),
    arms.length > 0 && selectField("Experiment", bind(scene, "arm", changed), [["", "As assigned"], ...arms]),
    draft.edits().length > 0 &&
      choiceField("With", bind(scene, "published", changed), [
        ["", "My draft"],
        ["yes", "Published"],
      ]),
  );
}
