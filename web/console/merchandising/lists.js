// The lists that a rule or an experiment applies to.

import { listed } from "../format.js";
import { bind, checkList } from "../ui/fields.js";

/** @type {[string, string][]} */
export const LIST_KINDS = [
  ["home", "Home pages"],
  ["related", "Related products"],
  ["landing", "Landing lists"],
  ["category", "Category pages"],
  ["search", "Search results"],
  ["picks", "E-mail picks"],
];

/** What one list is, by the prefix that reports give it. @type {Record<string, string>} */
const SINGLE_LISTS = {
  c: "The category page",
  q: "The search for",
  related: "The related list",
  card: "The landing list of card",
  campaign: "The picks of",
};

/** Whether a rule can be for just this context of a report. @param {string} context */
export const isASingleList = (context) => Object.hasOwn(SINGLE_LISTS, context.split(":")[0]) && context.includes(":");

/** @param {string} list */
function listName(list) {
  const [prefix, ...rest] = list.split(":");
  return new Map(LIST_KINDS).get(list) ?? `${SINGLE_LISTS[prefix] ?? prefix} “${rest.join(":")}”`;
}

/** It is empty if no list is named. @param {string[]} [lists] */
export const listsInWords = (lists = []) =>
  listed(lists.map((list) => listName(list).replace(/^./, (first) => first.toLowerCase())));

/** @param {string} label @param {{ lists: string[] }} item @param {[string, string][]} kinds */
export function listsField(label, item, kinds) {
  item.lists ??= [];
  const single = item.lists.filter(isASingleList).map((list) => /** @type {const} */ ([list, listName(list)]));
  return checkList(label, bind(item, "lists"), [...kinds, ...single]);
}
