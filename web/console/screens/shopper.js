import { call, ifMissing } from "../api.js";
import { count, rate } from "../format.js";
import { named, products } from "../lookup.js";
import { go, linkTo } from "../place.js";
import { may } from "../session.js";
import { fromNow, moment } from "../time.js";
import { fill, h } from "../ui/element.js";
import { action, confirmed, download, toast } from "../ui/feedback.js";
import { live } from "../ui/live.js";
import { badge, button, empty, heading, linkButton, meter, panel, tiles } from "../ui/parts.js";
import { shopperFields, shopperIn } from "../ui/shopper-fields.js";
import { table } from "../ui/table.js";

/** @import { Place } from "../place.js" */
/** @import { Profile } from "../types.js" */
/** @import { Shopper } from "../ui/shopper-fields.js" */

const INTERESTS_SHOWN = 8;
const ENTRIES_AT_ONCE = 25;
/** @type {Record<string, string>} */
const DEEDS = { EVENT_TYPE_VIEW: "Viewed", EVENT_TYPE_ADD_TO_CART: "Added to cart", EVENT_TYPE_PURCHASE: "Bought" };

/** @param {Profile} profile @param {"recent" | "historical"} strength @param {string} title @param {string} lead */
function interests(profile, strength, title, lead) {
  const best = profile.interests.filter((one) => one[strength] >= 0.01).sort((a, b) => b[strength] - a[strength]);
  const items = best.slice(0, INTERESTS_SHOWN).map((one) => {
    const link = h("a", { href: linkTo("cards", { interest: one.interest.id }) }, one.interest.label);
    return h("li", {}, link, h("b", {}, one[strength].toFixed(2)), meter(rate(one[strength], best[0][strength])));
  });
  return panel(
    { title, lead },
    items.length
      ? h("ol", "ranking", items)
      : empty("history", "None just now", "They have faded since the shopper’s last visit."),
  );
}

/** @param {Profile} profile */
function activity({ history }) {
  const node = h("div", "stack");
  /** @param {number} length */
  const show = (length) => {
    const entries = table(
      "Activity",
      [
        { title: "Product", cell: ({ productId }) => named(products, productId) },
        {
          title: "What",
          cell: ({ type, quantity }) =>
            badge(
              `${DEEDS[type]}${quantity > 1 ? ` × ${quantity}` : ""}`,
              type === "EVENT_TYPE_PURCHASE" ? "good" : "plain",
            ),
        },
        { title: "When", cell: ({ time }) => moment(time) },
      ],
      history.slice(0, length),
    );
    fill(
      node,
      entries,
      length < history.length &&
        h(
          "div",
          "actions",
          button("Show earlier activity", () => show(2 * length)),
        ),
    );
  };
  show(ENTRIES_AT_ONCE);
  return panel("Activity", node);
}

/** @param {Shopper} who */
function exportButton(who) {
  const save = async () => {
    const copy = JSON.stringify(await call("GET /v1/profile/export", who), null, 2);
    download("shopper.json", new Blob([copy], { type: "application/json" }));
  };
  return action("Export", save, { icon: "download" });
}

/** @param {Shopper} who @param {() => void} erased */
function eraseButton(who, erased) {
  const erase = async () => {
    if (
      !(await confirmed(
        "Erase this shopper?",
        "Their history and interests go for good, and no import brings them back. Backups made earlier still hold them. Restoring one erases them again if it can read this deployment’s data folder, or is given a later backup. Otherwise they are back, and you must erase them again.",
        "Erase for good",
      ))
    )
      return;
    await call("DELETE /v1/profile", who);
    toast("The shopper has been erased.");
    erased();
  };
  return action("Erase", erase, { kind: "danger" });
}

/** @param {Shopper} who */
function profileOf(who) {
  const region = live(async () => {
    /** @type {Profile | undefined} */
    const profile = (await call("GET /v1/profile", who).catch(ifMissing))?.profile;
    // A shopper with no history may still have impressions, orders or a place in an experiment.
    if (!profile && !(await call("GET /v1/profile/export", who).catch(ifMissing))) {
      const advice =
        "There is no profile under this id. It may have expired, or been erased. Erasing also covers past events that name it.";
      return panel("", empty("search", "No such shopper", advice, eraseButton(who, region.reload)));
    }
    const preview =
      may("POST /v1/home/preview") && linkButton("Preview their page", linkTo("preview", who), { icon: "preview" });
    const actions = h("div", "actions", preview, exportButton(who), eraseButton(who, region.reload));
    const head = h("div", "heading", h("h2", {}, who.userId ?? who.visitorId), actions);
    if (!profile) {
      const advice =
        "Other things are kept under this id, such as the cards that they were shown. The export has them all.";
      return [head, panel("", empty("shopper", "No views or purchases", advice))];
    }
    return [
      head,
      tiles([
        { label: "Interactions", value: count(profile.history.length) },
        {
          label: "Purchases",
          value: count(profile.history.filter(({ type }) => type === "EVENT_TYPE_PURCHASE").length),
        },
        { label: "Last active", value: fromNow(profile.history[0]?.time ?? profile.updateTime) },
        { label: "Profile expires", value: fromNow(profile.expireTime) },
      ]),
      h(
        "div",
        "columns",
        interests(profile, "recent", "Recent interests", "These fade in hours."),
        interests(profile, "historical", "Historical interests", "These fade in months."),
      ),
      activity(profile),
    ];
  });
  return region.node;
}

/** @param {Place} place */
export function shopper({ query }) {
  const who = shopperIn(query);
  const fields = shopperFields(who);
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    go("shopper", fields.read());
  };
  const advice =
    "Vitrine stores ids only as hashes, so it cannot list shoppers. Use a customer number or e-mail address, or the visitor id that the tag keeps in a browser.";
  return [
    heading("Shopper", "What Vitrine knows about one person."),
    h("form", { class: "filters", onsubmit }, fields.nodes, h("button", "button primary", "Look up")),
    who ? profileOf(who) : panel("", empty("shopper", "Look up a shopper", advice)),
  ];
}
