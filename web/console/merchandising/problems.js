// The server's problems and warnings, in the console's words.

import { sentence, words } from "../format.js";
import { namesLoaded } from "../lookup.js";
import { h } from "../ui/element.js";
import { check } from "./document.js";
import { elementName, fieldName } from "./field-names.js";
import { itemsOf } from "./items.js";
import { KINDS } from "./kinds.js";

/** @import { Item, List, Merchandising, Problem } from "../types.js" */

/** Of a path, these say nothing that the form or the message does not. */
const UNSAID = ["timing", "ranking", "target", "audience", "collection", "mixcard"];

/** @param {Problem} problem @param {Merchandising} document @returns {{ list?: List, item?: Item, steps: string[] }} */
function placeOf({ field }, document) {
  const [, name, index, rest] = field.match(/^(\w+)\[(\d+)\]\.?(.*)/) ?? [];
  if (!Object.hasOwn(KINDS, name)) return { steps: [] };
  const list = /** @type {List} */ (name);
  return { list, item: itemsOf(document, list)[Number(index)], steps: rest.split(".").filter(Boolean) };
}

/** The warnings about one item. @param {Problem[]} warnings @param {Item | undefined} item @param {Merchandising} document */
export const about = (warnings, item, document) =>
  warnings.filter((warning) => item && placeOf(warning, document).item === item);

/** "rows[1].title" becomes "row 2, title". @param {string[]} steps */
function pathInWords(steps) {
  const names = steps.flatMap((step) => {
    const [, list, index] = step.match(/^(\w+)\[(\d+)\]$/) ?? [];
    if (list) return elementName(list, Number(index));
    return UNSAID.includes(step) ? [] : fieldName(step);
  });
  return names.map((name) => name[0].toLowerCase() + name.slice(1));
}

/** An id tells a reader nothing about what is missing. @param {string} message */
const withoutIds = (message) =>
  message.replace(
    /^there is no (\w+) with the \w+ ".*"$/,
    "the $1 that it names has been deleted, or is not published",
  );

/** For a place that shows the item itself. @param {Problem} problem @param {Merchandising} document */
export function briefly(problem, document) {
  const { list, steps } = placeOf(problem, document);
  const path = list === "mixcards" ? "" : pathInWords(steps).join(", ");
  return sentence([path, withoutIds(problem.message)].filter(Boolean).join(": "));
}

/** "rules[2].timing.end" becomes "Rule “Hide Acme”, ends". @param {Problem[]} problems @param {Merchandising} document */
export async function inWords(problems, document) {
  const lines = problems.map((problem) => {
    const { list, item, steps } = placeOf(problem, document);
    const message = withoutIds(problem.message);
    if (!list || !item) return h("p", {}, sentence(message));
    const path = pathInWords(steps).map((name) => `, ${name}`);
    return h("p", {}, `${words(KINDS[list].noun)} “`, KINDS[list].title(item), "”", path, `: ${message}.`);
  });
  await namesLoaded();
  return lines.map((line) => line.textContent ?? "");
}

/** Fails with all that would stop a save. @param {Merchandising} document */
export async function requireValid(document) {
  const { problems } = await check(document);
  if (problems.length) throw new Error((await inWords(problems, document)).join("\n"));
}
