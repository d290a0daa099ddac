// The items of a merchandising document, and edits to them.

import { slugFor } from "../format.js";

/** @import { Item, List, Merchandising, Row } from "../types/merchandising.js" */
/** @import { Content } from "../ui/element.js" */

/**
 * Without `before` it adds an item, and without `after` it deletes one.
 * @typedef {{ list: List, id: string, before?: Item, after?: Item }} Edit
 */

/**
 * What the list, the editor and the draft need to know of one kind of item.
 * @template T
 * @typedef {object} Kind
 * @property {List} list It is also the name of its screen and of its icon.
 * @property {string} noun
 * @property {string} lead
 * @property {string} advice For a shop that has none.
 * @property {(query: Record<string, string>, document: Merchandising) => T} blank
 * @property {(item: T, document: Merchandising) => string} newId
 * @property {(item: T) => Content} title
 * @property {(item: T, document: Merchandising) => [term: string, detail: Content][]} facts
 * @property {(item: T, document: Merchandising) => string} state
 * @property {(item: T, document: Merchandising, isNew: boolean) => Content} form
 * @property {(item: T, document: Merchandising) => PreviewAt} previewAt
 */

/**
 * `firstRow` is for an item that shows only once a layout has it.
 * @typedef {{ localTime?: string, layout?: string, firstRow?: Partial<Row>, experiment?: string, arm?: string }} PreviewAt
 */

/** @param {List} list */
export const idField = (list) => (list === "collections" ? "slug" : "id");

/** @param {Merchandising} document @param {List} list @returns {Item[]} */
export const itemsOf = (document, list) => document[list];

/** @param {Merchandising} document @param {List} list @param {string} id */
export const find = (document, list, id) => itemsOf(document, list).find((item) => item[idField(list)] === id);

/** An id that no colleague's draft has either. @param {string} name */
export const freshId = (name) =>
  `${slugFor(name, [])}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36).slice(-4)}`;

/** @param {Merchandising} document @param {Edit[]} edits @returns {Merchandising} */
export function withEdits(document, edits) {
  const edited = { ...document };
  for (const { list, id, after } of edits) {
    const items = [...itemsOf(edited, list)];
    const index = items.findIndex((item) => item[idField(list)] === id);
    items.splice(index < 0 ? items.length : index, 1, ...(after ? [after] : []));
    Object.assign(edited, { [list]: items });
  }
  return edited;
}
