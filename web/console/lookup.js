// Names and pictures for ids, and the searches behind pickers.

import { call } from "./api.js";
import { counted, words } from "./format.js";
import { h } from "./ui/element.js";
import { pictured, price } from "./ui/goods.js";
import { twoLines } from "./ui/parts.js";

/** @import { Card, FoundInterest, FoundProduct, Interest, Landing, Mixcard } from "./types.js" */
/** @import { Source } from "./ui/picker.js" */

const IDS_PER_CALL = 200;
const SUGGESTIONS = 20;

/** @type {Map<string, Promise<any>>} */
const known = new Map();

export const forgetNames = () => known.clear();

/** Ends once the names that have been asked for are in their places. */
export const namesLoaded = () => Promise.all(known.values()).then(() => new Promise((resolve) => setTimeout(resolve)));

/**
 * A name is an ornament, so a failure to get one is only a missing name.
 * @template T
 * @param {string} slot @param {() => Promise<T | undefined>} load
 * @returns {Promise<T | undefined>}
 */
function remembered(slot, load) {
  const answer = known.get(slot) ?? load().catch(() => undefined);
  known.set(slot, answer);
  return answer;
}

/** @type {{ ids: string[], answer: Promise<{ products: FoundProduct[] }> } | undefined} */
let batch;

/** The products that are asked for at one time share a call. @param {string} id */
export function findProduct(id) {
  return remembered(`product/${id}`, async () => {
    if (!batch || batch.ids.length === IDS_PER_CALL) {
      /** @type {string[]} */
      const ids = [];
      const ask = () => {
        batch = undefined;
        return call("POST /v1/products/find", { ids });
      };
      batch = { ids, answer: new Promise((resolve) => setTimeout(resolve)).then(ask) };
    }
    batch.ids.push(id);
    return (await batch.answer).products.find(({ askedId }) => askedId === id);
  });
}

/** @param {string} card @returns {Promise<Landing | undefined>} */
export const findCard = (card) =>
  remembered(`card/${card}`, () => call("GET /v1/collection", { card, pageSize: 1, preview: true }));

/** @param {string} slug */
export async function findMixcard(slug) {
  /** @type {{ mixcards: Mixcard[] } | undefined} */
  const all = await remembered("mixcards", () => call("GET /v1/mixcards"));
  return all?.mixcards.find((mixcard) => mixcard.slug === slug);
}

/** @returns {Promise<string[]>} */
export const findMarkets = async () => (await remembered("catalog", () => call("GET /v1/catalog")))?.markets ?? [];

/** @param {FoundProduct} found */
function productOption({ product, sellable }) {
  const detail = [
    product.brand && h("bdi", {}, product.brand),
    price(product),
    !sellable && h("em", {}, "Unavailable"),
  ];
  return { value: product.id, label: product.title, shown: pictured(product.imageUrl, product.title, detail) };
}

/** @param {string} value @param {string} label @param {string} detail @param {string} [image] */
const option = (value, label, detail, image) => ({ value, label, shown: pictured(image, label, detail) });

/** @type {Source} */
export const products = {
  placeholder: "Search by title, brand or SKU",
  search: async (text) =>
    (await call("POST /v1/products/find", { text, limit: SUGGESTIONS })).products.map(productOption),
  async describe(id) {
    const found = await findProduct(id);
    return found ? productOption(found) : option(id, id, "Not found in the catalogue");
  },
};

/** @type {Source} */
export const cards = {
  placeholder: "Search collection cards",
  async search(text) {
    /** @type {{ cards: Card[] }} */
    const { cards } = await call("GET /v1/cards", { text, limit: SUGGESTIONS });
    return cards.map((card) =>
      option(card.id, card.title, counted(card.productCount, "product"), card.product?.imageUrl),
    );
  },
  async describe(id) {
    const card = await findCard(id);
    return card
      ? option(id, card.title, counted(card.productCount, "product"), card.products[0]?.imageUrl)
      : option(id, "Card without a landing list", "It is hidden, or no longer made");
  },
};

/** "Category and brand". @param {Interest} interest */
export const facetKinds = ({ facets }) => words(facets.map(({ kind }) => kind.slice("FACET_KIND_".length)).join(" + "));

/** @param {Record<string, unknown>} fields @returns {Promise<FoundInterest[]>} */
const findInterests = async (fields) =>
  (await call("POST /v1/interests/find", { limit: SUGGESTIONS, ...fields })).interests;

/** @param {FoundInterest} found */
function interestOption({ interest, products }) {
  return {
    value: interest.id,
    label: interest.label,
    shown: twoLines(interest.label, `${facetKinds(interest)} · ${counted(products, "product")}`),
  };
}

/** @type {Source} */
export const interests = {
  placeholder: "Search interests",
  search: async (text) => (await findInterests({ text })).map(interestOption),
  async describe(id) {
    const [found] = (await remembered(`interest/${id}`, () => findInterests({ ids: [id] }))) ?? [];
    return found
      ? interestOption(found)
      : { value: id, label: "an unknown interest", shown: twoLines("Unknown interest", "No product has it now") };
  },
};

/** Brands, categories or tags, whose value is their own name. @param {string} kind @param {string} plural @returns {Source} */
function facets(kind, plural) {
  /** @param {FoundInterest} found */
  const named = ({
    interest: {
      facets: [{ value }],
    },
    products,
  }) => ({ value, label: value, shown: twoLines(value, counted(products, "product")) });
  return {
    placeholder: `Search ${plural}`,
    search: async (text) => (await findInterests({ text, kind })).map(named),
    describe: async (value) => ({ value, label: value, shown: h("bdi", {}, value) }),
  };
}

export const brands = facets("FACET_KIND_BRAND", "brands");
export const categories = facets("FACET_KIND_CATEGORY", "categories");
export const tags = facets("FACET_KIND_TAG", "tags");

/** Stands in for something until its name has come. @param {Source} source @param {string} id @param {"shown" | "label"} [part] */
export function named(source, id, part = "shown") {
  const node = h("span", `pending-${part}`, "…");
  source.describe(id).then((found) => node.replaceWith(h("span", {}, found[part])));
  return node;
}
