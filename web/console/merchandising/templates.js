// Where the template of each title is used.

import { words } from "../format.js";

export const ROWS = "Rows of products";
const LISTS = "Cards, and rows of one list";
const CARD_ROWS = "Rows of cards";
const PARTS = "Parts of a list’s name";
const OTHERS = "Others";

export const SECTIONS = [ROWS, LISTS, CARD_ROWS, PARTS, OTHERS];

/** @param {string} id @param {string} name @param {string} products @returns {Record<string, [string, string]>} */
const themed = (id, name, products) => ({
  [id]: [name, `${products} of the whole shop.`],
  [`${id}_in`]: [`${name} in a list`, `${products} of a category or another list. {} is its name.`],
  [`${id}_from`]: [`${name} from a brand`, `${products} of a brand. {} is its name.`],
});

/** @type {Record<string, Record<string, [name: string, use: string]>>} */
const TEMPLATES = {
  [ROWS]: {
    picked_for_you: ["Picked for you", "The best products for the shopper."],
    more_picks: ["More picks", "A second row of the best products for the shopper."],
    keep_shopping: ["Keep shopping", "Products that the shopper looked at."],
    buy_again: ["Buy again", "Products that the shopper bought."],
    buy_more: ["More to buy again", "A second row of products that the shopper bought."],
    because_you_viewed: ["Because you viewed", "Products related to one that the shopper viewed. {} is its title."],
    bought_with: ["Bought together", "Products that are bought with one of the shopper’s. {} is its title."],
    more_like: ["More like a product", "Products that are like one of the shop’s. {} is its title."],
    popular: ["Popular", "Products that your shoppers like."],
    more_popular: ["Also popular", "A second row of products that your shoppers like."],
    featured: ["Featured", "Replaces a row’s title when that is not true of a product that a rule put there."],
    fallbacks: ["Filler rows", "Rows that fill the page when nothing better can. Put | between their titles."],
  },
  [LISTS]: {
    ...themed("bestsellers", "Bestsellers", "The best-selling products"),
    ...themed("trending", "Trending", "The trending products"),
    ...themed("deals", "Deals", "The discounted products"),
    ...themed("new", "New arrivals", "The newest products"),
    ...themed("range", "Everything", "All the products"),
    collection_in: ["Part of a collection", "Follows the name of a collection or an offer. {} names the part of it."],
  },
  [CARD_ROWS]: {
    collections: ["Collection cards", "A mixed row of collection cards."],
    articles: ["Articles", "The row of articles."],
    cards_in: ["Cards of a category", "Cards within one category. {} is its name."],
    because_you_like: [
      "Cards of an interest",
      "Cards of a brand or another facet that the shopper likes. {} is its name.",
    ],
    by_category: ["Category cards", "A row with a card for each category."],
    by_brand: ["Brand cards", "A row with a card for each brand."],
    bestseller_cards: ["Bestseller cards", "A row of cards that lead to bestsellers."],
    trending_cards: ["Trending cards", "A row of cards that lead to trending products."],
    deal_cards: ["Deal cards", "A row of cards that lead to discounts."],
    new_cards: ["New arrival cards", "A row of cards that lead to new products."],
  },
  [PARTS]: {
    for_women: ["For women", "A category in the women’s department. {} is the category."],
    for_men: ["For men", "A category in the men’s department. {} is the category."],
    for_children: ["For children", "A category in the children’s department. {} is the category."],
    with_brand: ["With a brand", "Narrows the list {} to the brand {value}."],
    with_colour: ["With a colour", "Narrows the list {} to the colour {value}."],
    with_material: ["With a material", "Narrows the list {} to the material {value}."],
    with_attribute: ["With another attribute", "Narrows the list {} to any other attribute’s {value}."],
    price_under: ["Under a price", "Narrows the list {} to its lowest prices, below {to}."],
    price_between: ["Between two prices", "Narrows the list {} to prices between {from} and {to}."],
    price: ["A price", "How a title writes a price. {} is the amount, and {symbol} the currency."],
  },
};

/** A template that is newer than this list is named after its id. @param {string} id */
export function describeTemplate(id) {
  const section = Object.keys(TEMPLATES).find((section) => Object.hasOwn(TEMPLATES[section], id));
  const [name, use] = section ? TEMPLATES[section][id] : [words(id), ""];
  return { section: section ?? OTHERS, name, use };
}
