import { slugFor } from "../../format.js";
import { h } from "../../ui/element.js";
import {
  bind,
  checkField,
  checkList,
  fieldRow,
  numberField,
  selectField,
  textField,
  varying,
} from "../../ui/fields.js";
import { listEditor } from "../../ui/list-editor.js";
import { notice, panel, stack } from "../../ui/parts.js";
import { anyProduct, filterFields, filterInWords } from "../filter.js";
import { find } from "../items.js";
import { stateOf } from "../timing.js";
import { translations } from "../translations.js";

/** @import { Layout, Merchandising, Row } from "../../types.js" */
/** @import { Kind } from "../items.js" */

const AUTOMATIC = "CAROUSEL_KIND_UNSPECIFIED";
/** The choice of a row that has nothing but a filter. */
const FILTERED = "filter";

/** @type {[string, string][]} */
const ROW_KINDS = [
  [AUTOMATIC, "Automatic"],
  ["CAROUSEL_KIND_PICKED_FOR_YOU", "Picked for you"],
  ["CAROUSEL_KIND_KEEP_SHOPPING", "Keep shopping"],
  ["CAROUSEL_KIND_BUY_AGAIN", "Buy again"],
  ["CAROUSEL_KIND_BECAUSE_YOU_VIEWED", "Because you viewed"],
  ["CAROUSEL_KIND_BOUGHT_WITH", "Bought together"],
  ["CAROUSEL_KIND_INTEREST", "One of the shopper’s interests"],
  ["CAROUSEL_KIND_COLLECTIONS", "Collection cards"],
  ["CAROUSEL_KIND_POPULAR", "Popular"],
  ["CAROUSEL_KIND_TRENDING", "Trending"],
  ["CAROUSEL_KIND_BESTSELLERS", "Bestsellers"],
  ["CAROUSEL_KIND_DEALS", "Deals"],
  ["CAROUSEL_KIND_NEW", "New arrivals"],
  ["CAROUSEL_KIND_RANGE", "From across the range"],
];

/** @returns {Row} */
const automatic = () => ({ kind: AUTOMATIC, collection: "", mixcard: "", banners: [], title: "", titles: {} });

/** The built-in layout of collection cards. A shop's own layout with this id takes its place. */
export const OF_CARDS = "collections";

/** The layouts that a campaign or an experiment's arm may show. @param {Merchandising} document @returns {[string, string][]} */
export function existingLayouts({ layouts }) {
  const own = layouts.map(({ id, name }) => /** @type {const} */ ([id, name || id]));
  return [...new Map([[OF_CARDS, "Collection cards (built in)"], ...own])];
}

/** The layout "home" is what requests get by default, whether or not it has been made. @param {Merchandising} document @returns {[string, string][]} */
export const layoutOptions = (document) => [...new Map([["home", "Home page"], ...existingLayouts(document)])];

/** @param {string} id @param {Merchandising} document */
export const layoutName = (id, document) => new Map(layoutOptions(document)).get(id || "home") ?? id;

/** What fills a row. @param {Partial<Row>} row @param {Merchandising} document */
export function sourceName({ kind = AUTOMATIC, collection, mixcard, banners = [], filter }, document) {
  if (collection) return find(document, "collections", collection)?.name ?? "A deleted collection";
  if (mixcard)
    return find(document, "mixcards", mixcard)
      ? find(document, "mixcards", mixcard)?.title || mixcard
      : "A deleted mixcard";
  if (filter && kind === AUTOMATIC) return `Products: ${filterInWords(filter)}`;
  const titles = banners.map((id) => find(document, "banners", id)?.title ?? "a deleted one");
  return titles.length ? `Banners: ${titles.join(", ")}` : new Map(ROW_KINDS).get(kind);
}

/** @param {Row} row @param {Merchandising} document */
function bannerChoices(row, { banners }) {
  const options = banners.map(({ id, title }) => /** @type {const} */ ([id, title]));
  return checkList("Banners, in the order that you tick them", bind(row, "banners"), options);
}

/** @param {Row} row */
function filterChoice(row) {
  const fields = varying(() => row.filter && filterFields(row.filter));
  const set = (/** @type {boolean} */ isOn) => bind(row, "filter", fields.redraw).set(isOn ? anyProduct() : undefined);
  return [checkField("Only some products", { get: () => Boolean(row.filter), set }), fields.node];
}

/** @param {Row} row @param {Merchandising} document */
function rowFields(row, document) {
  /** @type {[string, string][]} */
  const options = [...ROW_KINDS, [FILTERED, "Products that meet conditions"]];
  for (const { slug, name } of document.collections) options.push([`collection:${slug}`, `Collection: ${name}`]);
  for (const { slug, title } of document.mixcards) options.push([`mixcard:${slug}`, `Mixcard: ${title || slug}`]);
  if (document.banners.length) options.push(["banners", "Banners"]);
  let shows =
    (row.collection && `collection:${row.collection}`) ||
    (row.mixcard && `mixcard:${row.mixcard}`) ||
    (row.banners.length ? "banners" : row.filter && row.kind === AUTOMATIC ? FILTERED : row.kind);
  if (!new Map(options).has(shows)) options.push([shows, "Something that has been deleted"]);

  const details = varying(
    () =>
      shows !== AUTOMATIC && [
        shows === "banners" && bannerChoices(row, document),
        textField("Title", bind(row, "title"), {
          maxlength: 120,
          ...(shows === FILTERED ? { required: true } : { placeholder: "Its usual title" }),
        }),
        translations({ title: row.titles }),
        shows === FILTERED && row.filter
          ? filterFields(row.filter)
          : !["banners", "CAROUSEL_KIND_COLLECTIONS"].includes(shows) && filterChoice(row),
      ],
  );
  /** @param {string} choice */
  const set = (choice) => {
    const [field, slug] = choice.split(":");
    shows = choice;
    Object.assign(row, automatic(), { filter: choice === FILTERED ? anyProduct() : undefined });
    if (slug) Object.assign(row, { [field]: slug });
    else if (choice === "banners") row.banners = [document.banners[0].id];
    else if (choice !== FILTERED) Object.assign(row, { kind: choice });
    details.redraw();
  };
  return [h("div", "unlabelled", selectField("Shows", { get: () => shows, set }, options)), details.node];
}

/** @param {Layout} layout @param {Merchandising} document @param {boolean} isNew */
function form(layout, document, isNew) {
  const rows = listEditor(layout.rows, {
    noun: "a row",
    fewest: 1,
    most: 10,
    blank: automatic,
    title: (index) => `Row ${index + 1}`,
    fields: (row) => rowFields(row, document),
  });
  const campaign = campaignReplacing(layout.id, document);
  const hint = isNew ? "The one called Home is what your home page shows." : `Your site asks for it as “${layout.id}”.`;
  return [
    campaign &&
      notice(
        "info",
        `Shoppers get ${layoutName(campaign.layout, document)} in its place while “${campaign.name || campaign.id}” is on.`,
      ),
    panel(
      "",
      stack(
        fieldRow(
          textField("Name", bind(layout, "name"), { required: isNew, maxlength: 120, hint }),
          numberField("Cards in a row", bind(layout, "slots"), { min: 1, max: 50, placeholder: "As usual" }),
        ),
      ),
    ),
    panel(
      { title: "Rows", lead: "An automatic row is chosen for each shopper. So is a fixed one that has too few cards." },
      rows,
    ),
  ];
}

/** Of the campaigns that put another layout in this one's place now, the last to start. @param {string} id @param {Merchandising} document */
function campaignReplacing(id, document) {
  const on = document.campaigns.filter(
    (campaign) => campaign.layout && (campaign.replaces || "home") === id && stateOf(campaign, document) === "Live",
  );
  return on.toSorted((a, b) => a.start.localeCompare(b.start)).at(-1);
}

/** @param {string} id @param {Merchandising} document */
const experimentShowing = (id, { experiments }) =>
  experiments.find(
    ({ startTime, stopTime, layout, arms }) =>
      startTime && !stopTime && arms.some((arm) => (arm.layout || layout || "home") === id),
  );

/** @param {Layout} layout @param {Merchandising} document */
function state({ id }, document) {
  const showing = document.campaigns.filter(({ layout }) => layout === id);
  if (showing.some((campaign) => campaignReplacing(campaign.replaces || "home", document) === campaign)) return "Live";
  if (campaignReplacing(id, document)) return "Replaced by a campaign";
  if (experimentShowing(id, document)) return "In an experiment";
  if (id === "home") return "Live";
  const states = showing.map((campaign) => stateOf(campaign, document));
  if (states.includes("Live")) return "Replaced by a campaign";
  return ["Scheduled", "Paused", "Ended"].find((state) => states.includes(state)) ?? "On request";
}

/** @type {Kind<Layout>} */
export const layouts = {
  list: "layouts",
  noun: "layout",
  lead: "Which rows a page has, for your home page, your app or a sale.",
  advice: "Every row is chosen for each shopper. Make a layout to fix some of them.",
  blank: (_, { layouts }) => ({
    id: "",
    name: layouts.some(({ id }) => id === "home") ? "" : "Home",
    rows: Array.from({ length: 5 }, automatic),
    slots: 0,
  }),
  newId: ({ name }, { layouts }) => slugFor(name, layouts.map(({ id }) => id).concat(OF_CARDS)),
  title: ({ id, name }) => name || id,
  facts: ({ rows, slots }, document) => [
    [
      "Rows",
      h(
        "ol",
        "chips",
        rows.map((row) => h("li", { dir: "auto" }, row.title || sourceName(row, document))),
      ),
    ],
    ["Cards in a row", slots || "As usual"],
  ],
  state,
  lockedBecause({ id }, document) {
    const running = experimentShowing(id, document);
    return running && `It cannot change while the experiment “${running.name || running.id}” compares it.`;
  },
  form,
  previewAt: ({ id }) => ({ layout: id }),
};
