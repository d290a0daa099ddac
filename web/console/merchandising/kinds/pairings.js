import { counted, freshId, listed } from "../../format.js";
import { categories, named, products } from "../../lookup.js";
import { bind, choiceField, textField, varying } from "../../ui/fields.js";
import { panel, stack, twoLines } from "../../ui/parts.js";
import { pickMany, pickOne } from "../../ui/picker.js";

/** @import { Pairing } from "../../types.js" */
/** @import { Kind } from "../items.js" */

/** @param {Pairing} pairing */
function form(pairing) {
  const choice = { isOfCategory: pairing.category ? "yes" : "" };
  const picker = varying(() =>
    choice.isOfCategory
      ? pickOne("Which category", categories, bind(pairing, "category"), { required: true })
      : pickOne("Which product", products, bind(pairing, "productId"), { required: true }),
  );
  const changed = () => {
    Object.assign(pairing, { productId: "", category: "" });
    picker.redraw();
  };
  return [
    panel(
      "Shown with",
      stack(
        choiceField("Applies to a", bind(choice, "isOfCategory", changed), [
          ["", "Product"],
          ["yes", "Category"],
        ]),
        picker.node,
        textField("Name", bind(pairing, "name"), { maxlength: 120, hint: "Optional. Only your team sees it." }),
      ),
    ),
    panel(
      { title: "Products", lead: "These come first, in this order. Then comes what shoppers buy together." },
      pickMany("Add a product", products, bind(pairing, "relatedProductIds"), { isOrdered: true }),
    ),
    panel(
      { title: "Categories", lead: "Their best products for the shopper fill the rest of the list." },
      pickMany("Add a category", categories, bind(pairing, "relatedCategories")),
    ),
  ];
}

/** @type {Kind<Pairing>} */
export const pairings = {
  list: "pairings",
  noun: "pairing",
  lead: "What goes with a product or a category, on product and cart pages.",
  advice: "Pair cameras with memory cards, so that “bought together” has something to show from the first day.",
  blank: () => ({ id: "", name: "", productId: "", category: "", relatedProductIds: [], relatedCategories: [] }),
  newId: ({ name, productId, category }) => freshId(name || `With ${productId || category}`),
  title: ({ name, productId, category }) => name || ["With ", category || named(products, productId, "label")],
  facts: ({ productId, category, relatedProductIds: { length }, relatedCategories }) => [
    ["Shown with", category ? twoLines(category, "Category") : named(products, productId)],
    ["Shows", listed([...(length ? [counted(length, "product")] : []), ...relatedCategories])],
  ],
  state: () => "Live",
  form,
};
