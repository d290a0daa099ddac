// What the console calls the fields of a document.

import { words } from "../format.js";

/** @type {Record<string, string>} */
const NAMES = {
  action: "Action",
  target: "Applies to",
  productId: "Product",
  cardId: "Collection card",
  audience: "Only those interested in",
  traits: "Only shoppers",
  interestId: "Interest",
  start: "Starts",
  startTime: "Starts",
  end: "Ends",
  endTime: "Ends",
  stopTime: "Stopped",
  campaign: "Only during",
  column: "Place in the row",
  count: "How many products",
  url: "Link",
  imageUrl: "Picture",
  productIds: "Products picked by hand",
  minPrice: "Lowest price",
  maxPrice: "Highest price",
  onSale: "Only reduced products",
  slots: "Cards in a row",
  replaces: "In place of",
  arms: "What is compared",
  weight: "Parts of the traffic",
  unpersonalised: "Not personalised",
  groupShare: "Variety in a row",
  collectionRow: "Row of collection cards",
  clickWeight: "Weight of clicks",
  conversionWeight: "Weight of conversion",
  personalWeight: "Weight of the shopper in related lists",
  markets: "Only in these markets",
  lists: "Where",
  filter: "Conditions",
  excludePurchased: "Only products not bought yet",
  relatedProductIds: "Products",
  relatedCategories: "Categories",
  coefficients: "The mix",
  clickThrough: "Click-through",
  addToCartRate: "Add-to-cart rate",
  units: "Units sold",
  homeRow: "Row of the home page",
  public: "For shoppers",
  slug: "Name",
  names: "Translations",
  texts: "Translations",
  titles: "Translations",
};

/** @param {string} field As in JSON, or as in the server's messages. */
export function fieldName(field) {
  const name = field.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.hasOwn(NAMES, name) ? NAMES[name] : words(name.replace(/[A-Z]/g, "_$&"));
}

/** @param {number} index */
export const armName = (index) => (index ? `Variant ${String.fromCharCode(65 + index)}` : "Control");

/** "Row 2", or "Variant B". @param {string} list @param {number} index */
export function elementName(list, index) {
  if (list === "arms") return armName(index);
  if (list.endsWith("categories")) return `Category ${index + 1}`;
  return `${list.endsWith("product_ids") ? "Product" : words(list.slice(0, -1))} ${index + 1}`;
}
