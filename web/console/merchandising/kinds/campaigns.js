import { counted, freshId, listed } from "../../format.js";
import { linkTo } from "../../place.js";
import { addDays, today } from "../../time.js";
import { h } from "../../ui/element.js";
import { bind, checkField, fieldRow, selectField, textField } from "../../ui/fields.js";
import { linkButton, panel, stack } from "../../ui/parts.js";
import { firstMarket, marketsField, marketsInWords } from "../markets.js";
import { spanFields, stateOf, timingInWords } from "../timing.js";
import { existingLayouts, layoutName, layoutOptions } from "./layouts.js";

/** @import { Campaign, Merchandising } from "../../types.js" */
/** @import { Kind } from "../items.js" */

/** @param {Campaign} campaign @param {Merchandising} document */
function contents({ id }, { rules, banners, collections }) {
  const sizes = {
    rule: rules.filter(({ timing }) => id && timing?.campaign === id).length,
    banner: banners.filter(({ timing }) => id && timing?.campaign === id).length,
    offer: collections.filter(({ campaign }) => id && campaign === id).length,
  };
  return listed(Object.entries(sizes).flatMap(([noun, size]) => (size ? counted(size, noun) : []))) || "Nothing yet";
}

/** @param {Campaign} campaign @param {Merchandising} document @param {boolean} isNew */
function form(campaign, document, isNew) {
  const adders = Object.entries({ rules: "a rule", banners: "a banner", collections: "an offer" }).map(([list, noun]) =>
    linkButton(`Add ${noun}`, linkTo(`${list}/+new`, { campaign: campaign.id }), { icon: "add" }),
  );
  const made = existingLayouts(document);
  const replaced = { get: () => campaign.replaces || "home", set: bind(campaign, "replaces").set };
  return [
    panel(
      "",
      stack(
        textField("Name", bind(campaign, "name"), { required: true, maxlength: 120 }),
        spanFields(campaign, true),
        marketsField(campaign),
        checkField("Paused", bind(campaign, "paused")),
      ),
    ),
    panel(
      "Layout",
      fieldRow(
        selectField("While it is on, show", bind(campaign, "layout"), [["", "The usual layout"], ...made]),
        selectField("In place of", replaced, layoutOptions(document)),
      ),
    ),
    panel(
      {
        title: "Rules, banners and offers",
        lead: isNew ? "Save the campaign, and then add them." : contents(campaign, document),
      },
      !isNew && h("div", "actions", adders),
    ),
  ];
}

/** @type {Kind<Campaign>} */
export const campaigns = {
  list: "campaigns",
  noun: "campaign",
  lead: "Switch a layout, rules, offers and banners on and off together, on the minute.",
  advice: "Prepare a sale in advance, preview it on its date, and let it start by itself.",
  blank: () => ({
    id: "",
    name: "",
    start: `${addDays(today(), 1)}T00:00`,
    end: "",
    layout: "",
    replaces: "",
    paused: false,
    markets: [],
  }),
  newId: ({ name }) => freshId(name),
  title: ({ id, name }) => name || id,
  facts: (campaign, document) => [
    ["When", [timingInWords(campaign, document), marketsInWords(campaign.markets)].filter(Boolean).join(", in ")],
    [
      "Layout",
      campaign.layout
        ? `${layoutName(campaign.layout, document)} in place of ${layoutName(campaign.replaces, document)}`
        : "As usual",
    ],
    ["Includes", contents(campaign, document)],
  ],
  state: stateOf,
  form,
  previewAt: (campaign) => ({ localTime: campaign.start, layout: campaign.replaces, market: firstMarket(campaign) }),
};
