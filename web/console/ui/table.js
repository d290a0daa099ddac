import { h } from "./element.js";
import { icon } from "./icon.js";

/** @import { Content } from "./element.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title Empty for a column of buttons.
 * @property {(row: Row, index: number) => Content} cell
 * @property {boolean} [isFigure]
 * @property {string} [sort] What the server calls the order that it stands for.
 */

/**
 * On a phone each row becomes a block, whose cells carry their column's title.
 * @template Row
 * @param {string} label
 * @param {(Column<Row> | false)[]} wanted
 * @param {Row[]} rows
 * @param {{ by: string, change: (sort: string) => void }} [order]
 */
export function table(label, wanted, rows, order) {
  const columns = wanted.filter((column) => column !== false);
  /** @param {Column<Row>} column */
  const head = ({ title, isFigure, sort }) => {
    const isSorted = Boolean(sort) && sort === order?.by;
    const attributes = { scope: "col", class: isFigure && "figure", "aria-sort": isSorted && "descending" };
    if (!(sort && order)) return h("th", attributes, title || h("span", "unseen", "Actions"));
    const sorter = { type: "button", "data-focus": sort, onclick: () => order.change(sort) };
    return h("th", attributes, h("button", sorter, isSorted && icon("down"), title));
  };
  const lines = rows.map((row, index) =>
    h(
      "tr",
      {},
      columns.map(({ title, cell, isFigure }) =>
        h("td", { class: (isFigure && "figure") || (!title && "buttons"), "data-title": title }, cell(row, index)),
      ),
    ),
  );
  const body = h("table", {}, h("thead", {}, h("tr", {}, columns.map(head))), h("tbody", {}, lines));
  return h("div", { class: "table", role: "region", "aria-label": label, tabindex: 0 }, body);
}
