// The items of a merchandising document, and edits to them.

import { isSame } from "./compare.js";
import { facetKey } from "./facet-ids.js";

/** @import { Item, List, Merchandising, Row } from "../types.js" */
/** @import { Content } from "../ui/element.js" */

/**
 * Without `before` it adds an item, and without `after` it deletes one. `attempts` are earlier versions, oldest first,
 * that may have been published although no answer came.
 * @typedef {{ list: List, id: string, before?: Item, after?: Item, attempts?: { id: string, after?: Item }[] }} Edit
 */

/**
 * What the list, the draft and the history need to know of one kind of item.
 * @template T
 * @typedef {object} Described
 * @property {List} list It is also the name of its screen and of its icon.
 * @property {string} noun
 * @property {string} lead
 * @property {string} advice For a shop that has none.
 * @property {(item: T) => Content} title
 * @property {(item: T, document: Merchandising) => [term: string, detail: Content][]} facts
 * @property {(item: T, document: Merchandising) => string} state
 * @property {string} [warnedState] What one that would be live is called while the server has a warning about it.
 * @property {(item: T, document: Merchandising) => string | undefined} [lockedBecause]
 * @property {(item: T, document: Merchandising) => string} [afterDeletion] What to know before deleting one.
 * @property {(id: string) => T} [unedited] For facets and titles, which exist even where the document has no item.
 */

/**
 * What the editor needs besides.
 * @template T
 * @typedef {object} Editable
 * @property {(query: Record<string, string>, document: Merchandising) => T} blank
 * @property {(item: T, document: Merchandising) => string} newId
 * @property {(item: T, document: Merchandising, isNew: boolean) => Content} form
 * @property {(item: T, document: Merchandising) => PreviewAt} [previewAt] An item without it changes no home page.
 * @property {(item: T) => { node: Content, reloadIn: (milliseconds: number) => void }} [aside] It follows the form, above the preview.
 */

/** @template T @typedef {Described<T> & Editable<T>} Kind */

/**
 * `firstRow` is for an item that shows only once a layout has it.
 * @typedef {{ localTime?: string, market?: string, layout?: string, locale?: string, firstRow?: Partial<Row>, experiment?: string, arm?: string }} PreviewAt
 */

/** @param {List} list */
export const idField = (list) => (list === "collections" || list === "mixcards" ? "slug" : "id");

/** @param {Merchandising} document @param {List} list @returns {Item[]} */
export const itemsOf = (document, list) => document[list];

/** Every spelling of an item's id has the same key. @param {List} list @param {string} id */
export const keyOf = (list, id) => (list === "facets" ? facetKey(id) : id);

/** @type {WeakMap<Item[], Map<string, Item>>} */
const indexes = new WeakMap();

/** A list is indexed once, since it may have 5,000 items and is never changed in place. @param {Merchandising} document @param {List} list @param {string} id */
export function find(document, list, id) {
  const items = itemsOf(document, list);
  const index = indexes.get(items) ?? new Map(items.map((item) => [keyOf(list, item[idField(list)]), item]));
  indexes.set(items, index);
  return index.get(keyOf(list, id));
}

/** The document keeps no item for a facet or a title that is as it would be anyway. @param {Described<any>} kind @param {Item} [item] */
export const unlessUnedited = (kind, item) =>
  item && kind.unedited && isSame(item, kind.unedited(item.id)) ? undefined : item;

/** A facet or a title exists even without an item. @param {Described<any>} kind @param {string} id @param {Item} [item] */
export const orUnedited = (kind, id, item) => item ?? kind.unedited?.(id);

/** @param {Merchandising} document @param {Edit[]} edits @returns {Merchandising} */
export function withEdits(document, edits) {
  const edited = { ...document };
  for (const { list, id, after } of edits) {
    const items = [...itemsOf(edited, list)];
    const key = keyOf(list, id);
    const index = items.findIndex((item) => keyOf(list, item[idField(list)]) === key);
    items.splice(index < 0 ? items.length : index, 1, ...(after ? [after] : []));
    Object.assign(edited, { [list]: items });
  }
  return edited;
}
