// What a facet's id says, such as "brand:fleet", "attribute:color:red" or "seller".

/** In the order that screens list them. @type {Record<string, { one: string, all: string }>} */
export const FACET_KINDS = {
  category: { one: "Category", all: "Categories" },
  word: { one: "Kind of product", all: "Kinds of product" },
  brand: { one: "Brand", all: "Brands" },
  attribute: { one: "Attribute", all: "Attributes" },
  tag: { one: "Tag", all: "Tags" },
  seller: { one: "Seller", all: "Sellers" },
  price: { one: "Price band", all: "Price bands" },
};

/** @param {string} text */
function splitAtColon(text) {
  const [first, ...rest] = text.split(":");
  return [first.trim(), rest.join(":").trim()];
}

/** @param {string} id */
export const kindOf = (id) => splitAtColon(id)[0].toLowerCase();

/** What follows the kind. @param {string} id */
export const pathOf = (id) => splitAtColon(id)[1];

/** The server's spelling of an id, which someone may have saved in another through the API. @param {string} id */
export function facetKey(id) {
  const [kind, path] = splitAtColon(id.toLowerCase());
  if (!path) return kind;
  if (kind === "category") return `category:${path.replace(/\s*>\s*/g, " > ")}`;
  if (kind === "word") return `word:${path.replaceAll("-", " ")}`;
  if (kind !== "attribute") return `${kind}:${path}`;
  const [name, value] = splitAtColon(path);
  return [kind, name.replace(/[^\p{L}\p{M}\p{N}]/gu, ""), value].filter(Boolean).join(":");
}

/** The groups that hold a facet, narrowest first. A category's parents count as groups. @param {string} id */
export function groupsOf(id) {
  const [kind, path] = splitAtColon(facetKey(id));
  if (!path) return [];
  if (kind === "attribute") return path.includes(":") ? [`attribute:${splitAtColon(path)[0]}`] : [];
  const levels = kind === "category" ? path.split(" > ") : [path];
  const parents = levels.slice(1).map((_, nth) => `category:${levels.slice(0, -nth - 1).join(" > ")}`);
  return [...parents, kind];
}

/** @param {string} id */
export const isGroup = (id) => groupsOf(id).length === 0;

/** The group under which the server lists an attribute's value, a seller or a price band. @param {string} id @returns {string | undefined} */
export const listedWithin = (id) =>
  ["attribute", "seller", "price"].includes(kindOf(id)) ? groupsOf(id)[0] : undefined;

/** "Brand: fleet", or "Sellers". @param {string} id */
export function facetInWords(id) {
  const { one, all } = FACET_KINDS[kindOf(id)] ?? { one: "Facet", all: id };
  return pathOf(id) ? `${one}: ${pathOf(id).replace(":", ": ")}` : all;
}
