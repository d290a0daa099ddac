import { call } from "../api.js";
import { counted, words } from "../format.js";
import { interests } from "../lookup.js";
import { ruleLinks } from "../merchandising/rule-links.js";
import { note } from "../place.js";
import { h } from "../ui/element.js";
import { ask } from "../ui/feedback.js";
import { bind, selectField, textField } from "../ui/fields.js";
import { picture, pictured, price, shopLink } from "../ui/goods.js";
import { live } from "../ui/live.js";
import { badge, empty, heading, panel } from "../ui/parts.js";
import { pickOne } from "../ui/picker.js";

/** @import { Place } from "../place.js" */
/** @import { Card, Landing } from "../types.js" */

const LIMIT = 60;
/** @type {[string, string][]} */
const THEMES = [
  ["", "Any theme"],
  ["bestsellers", "Bestsellers"],
  ["trending", "Trending"],
  ["deals", "Discounts"],
  ["new", "New"],
  ["all", "Whole range"],
];

/** @param {Card} card */
function open(card) {
  const list = live(async () => {
    /** @type {Landing} */
    const { products } = await call("GET /v1/collection", { card: card.id, pageSize: 6, preview: true });
    return h(
      "ul",
      "lines",
      products.map((product) =>
        h("li", {}, pictured(product.imageUrl, shopLink(product.title, product.url), product.brand), price(product)),
      ),
    );
  });
  const about = h(
    "p",
    "muted",
    `${counted(card.productCount, "product")} in stock. `,
    shopLink("Open its landing page", card.url),
  );
  ask(card.title, [about, list.node, ruleLinks({ cardId: card.id })], []);
}

/** @param {Card} card */
function tile(card) {
  const text = [h("strong", { dir: "auto" }, card.title), h("small", {}, counted(card.productCount, "product"))];
  return h(
    "li",
    {},
    h(
      "button",
      { type: "button", class: "card", onclick: () => open(card) },
      picture(card.product?.imageUrl),
      badge(words(card.theme, "THEME_")),
      text,
    ),
  );
}

/** @param {Place} place */
export function cards({ query }) {
  const filter = { text: query.text ?? "", theme: query.theme ?? "", interest: query.interest ?? "" };
  const results = live(async () => {
    /** @type {{ cards: Card[] }} */
    const { cards } = await call("GET /v1/cards", { ...filter, limit: LIMIT });
    const isFiltered = Object.values(filter).some(Boolean);
    if (!cards.length) {
      return panel(
        "",
        isFiltered
          ? empty("search", "No card matches", "Try whole words, or fewer filters.")
          : empty("cards", "No cards yet", "They are made from your catalogue within moments of its first import."),
      );
    }
    const size =
      cards.length === LIMIT ? `The best ${LIMIT} cards. Search to find others.` : counted(cards.length, "card");
    return [h("p", { class: "muted", role: "status" }, size), h("ul", "card-grid", cards.map(tile))];
  });
  const changed = () => {
    note(filter);
    results.reloadIn();
  };
  const filters = live(async () => {
    /** @type {{ collections: { slug: string, name: string }[] }} */
    const { collections } = await call("GET /v1/collections").catch(() => ({ collections: [] }));
    const themes = THEMES.concat(collections.map(({ slug, name }) => [slug, name]));
    return h(
      "div",
      "filters",
      textField("Search", bind(filter, "text", changed), { type: "search", placeholder: "Red shoes" }),
      selectField("Theme", bind(filter, "theme", changed), themes),
      pickOne("Interest", interests, bind(filter, "interest", changed)),
    );
  });
  return [
    heading("Card index", "The collection cards that pages choose from: a theme crossed with an interest."),
    filters.node,
    results.node,
  ];
}
