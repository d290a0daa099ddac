// Whom a rule or a banner is for.

import { interests, named } from "../lookup.js";
import { h } from "../ui/element.js";
import { bind, choiceField } from "../ui/fields.js";
import { panel, stack } from "../ui/parts.js";
import { pickOne } from "../ui/picker.js";
import { marketsField, marketsInWords } from "./markets.js";

/** @import { Audience } from "../types.js" */

/** @type {[Audience["shoppers"], string][]} */
const SHOPPERS = [
  ["SHOPPER_KIND_UNSPECIFIED", "Everyone"],
  ["SHOPPER_KIND_NEW", "New shoppers"],
  ["SHOPPER_KIND_RETURNING", "Returning shoppers"],
];

/** @param {string} [interestId] @returns {Audience} */
export const everyone = (interestId = "") => ({
  shoppers: SHOPPERS[0][0],
  interestId,
  category: "",
  brand: "",
  traits: [],
  markets: [],
});

/** @param {Audience["traits"]} traits */
export const traitsInWords = (traits) =>
  traits.map(({ name, values }) => `whose ${name} is ${values.join(" or ")}`).join(", and ");

/** @param {string} [shoppers] */
export const shoppersInWords = (shoppers) => (SHOPPERS.find(([kind]) => kind === shoppers) ?? SHOPPERS[0])[1];

/** @param {Partial<Audience>} audience */
export const interestInWords = ({ interestId, category, brand }) =>
  interestId ? named(interests, interestId, "label") : category || brand;

/** @param {Audience} [audience] */
export function audienceInWords(audience = everyone()) {
  const interest = interestInWords(audience);
  const traits = traitsInWords(audience.traits ?? []);
  return h(
    "span",
    {},
    shoppersInWords(audience.shoppers),
    interest && [" interested in ", interest],
    traits && ` ${traits}`,
    audience.markets?.length > 0 && ` in ${marketsInWords(audience.markets)}`,
  );
}

/** @param {{ audience?: Audience }} item */
export function audiencePanel(item) {
  item.audience ??= everyone();
  const { audience } = item;
  // Through the API, an interest can also be given by its category or brand.
  const byName = audience.category || audience.brand;
  /** @param {string} id */
  const describe = async (id) => (id === byName ? { value: id, label: id, shown: id } : interests.describe(id));
  const bound = {
    get: () => audience.interestId || audience.category || audience.brand,
    set: (/** @type {string} */ interestId) => void Object.assign(audience, { interestId, category: "", brand: "" }),
  };
  return panel(
    "For whom",
    stack(
      choiceField("Shoppers", bind(audience, "shoppers"), SHOPPERS),
      pickOne("Only those interested in", { ...interests, describe }, bound),
      marketsField(audience),
      audience.traits?.length > 0 && h("p", {}, `Only those ${traitsInWords(audience.traits)}.`),
    ),
  );
}
