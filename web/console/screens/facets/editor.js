// Whether shoppers see one facet, and what titles call it.

import { counted } from "../../format.js";
import { loadDocuments } from "../../merchandising/document.js";
import { editor, missing } from "../../merchandising/editor.js";
import { FACET_KINDS, isGroup, kindOf, pathOf } from "../../merchandising/facet-ids.js";
import { findFacet, visibilityOf } from "../../merchandising/found-facets.js";
import { facets } from "../../merchandising/kinds/facets.js";
import { OF_CARDS } from "../../merchandising/kinds/layouts.js";
import { translations } from "../../merchandising/translations.js";
import { linkTo } from "../../place.js";
import { h } from "../../ui/element.js";
import { bind, choiceField, textField } from "../../ui/fields.js";
import { linkButton, notice, panel, stack } from "../../ui/parts.js";
import { VISIBILITIES, visibilityBadge } from "./visibility.js";

/** @import { FacetEdit, FoundFacet, Merchandising } from "../../types.js" */

/** @param {FoundFacet} found @param {Merchandising} published */
function summary(found, published) {
  const { id, products, values, examples } = found;
  const visibility = visibilityOf(found, published);
  const size = isGroup(id) ? counted(values, "value") : counted(products, "product");
  const actions = isGroup(id) && linkButton("See the values", linkTo("facets", { within: id }), { kind: "small" });
  return panel(
    { title: "As it is now", lead: examples.length ? `${size}, such as ${examples.join(", ")}` : size, actions },
    h("p", {}, visibilityBadge(visibility), " ", VISIBILITIES[visibility].meaning),
  );
}

/** @param {FacetEdit} edit */
function choicePanel(edit) {
  /** @type {Record<string, boolean | undefined>} */
  const choices = { usual: undefined, published: true, withdrawn: false };
  const bound = {
    get: () => Object.keys(choices).find((name) => choices[name] === edit.public) ?? "usual",
    set: (/** @type {string} */ name) => bind(edit, "public").set(choices[name]),
  };
  return panel(
    "",
    choiceField("For shoppers", bound, [
      ["usual", "As usual", "Follows its group, or Vitrine’s own choice."],
      ["published", "Published", "Cards and rows may be named after it."],
      ["withdrawn", "Withdrawn", "No title shows it. Its products stay."],
    ]),
  );
}

/** @param {FacetEdit} edit @param {string} [usualName] */
function namePanel(edit, usualName) {
  const name = textField("Name in titles", bind(edit, "name"), { maxlength: 120, placeholder: usualName });
  return panel("Wording", stack(name, translations({ name: edit.names })));
}

/** @param {string} id */
export async function facetEditor(id) {
  if (!Object.hasOwn(FACET_KINDS, kindOf(id))) return missing(facets);
  const [found, documents] = await Promise.all([findFacet(id), loadDocuments()]);
  const canBeNamed = !isGroup(id) && kindOf(id) !== "price";
  /** @param {FacetEdit} edit */
  const form = (edit) => [
    found
      ? summary(found, documents.published)
      : pathOf(id) && notice("info", "It is not among the facets found. A change applies to any product that has it."),
    !found?.locked && choicePanel(edit),
    canBeNamed && namePanel(edit, found?.name),
  ];
  const kind = {
    ...facets,
    blank: () => facets.unedited(id),
    newId: () => id,
    form,
    previewAt: () => ({ layout: OF_CARDS }),
  };
  return editor(kind, id, {}, documents);
}
