// Joining two people's changes to one item, at every depth.

import { fingerprint, isSame } from "./compare.js";

/** @import { Item } from "../types.js" */
/** @typedef {{ hasClash: boolean }} Findings */
/** @typedef {Map<string, any>} Keyed A list's elements in order, each under a key that lasts through an edit. */

/** The fields of which an object has only one, by the name of the object or of its list. @type {Record<string, string[]>} */
export const ALTERNATIVES = {
  target: ["productId", "cardId", "brand", "category", "filter"],
  audience: ["interestId", "category", "brand"],
  rows: ["kind", "collection", "mixcard", "banners"],
};

/** @param {Item} object @param {string[]} names */
export const only = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));

/** @param {any} before @param {any} mine @param {any} theirs @param {string} name @param {Findings} findings @returns {any} */
function mergeValues(before, mine, theirs, name, findings) {
  if (isSame(mine, before, name)) return theirs;
  if (isSame(theirs, before, name) || isSame(mine, theirs, name)) return mine;
  if (Array.isArray(mine) && Array.isArray(theirs)) return mergeLists(before ?? [], mine, theirs, name, findings);
  if (typeof mine === "object" && typeof theirs === "object")
    return mergeObjects(before ?? {}, mine, theirs, name, findings);
  findings.hasClash = true;
  return mine;
}

/** @param {Item} before @param {Item} mine @param {Item} theirs @param {string} name @param {Findings} findings */
function mergeObjects(before, mine, theirs, name, findings) {
  const alternatives = ALTERNATIVES[name] ?? [];
  const chosen = [before, mine, theirs].map((object) => alternatives.find((field) => fingerprint(object[field])));
  // Once someone has chosen another alternative, they are one value. Merged one by one, two would end up set.
  const asOne = new Set(chosen).size > 1 ? alternatives : [];
  const [old, my, their] = [before, mine, theirs].map((object) => only(object, asOne));
  if (!isSame(my, old) && !isSame(their, old) && !isSame(my, their)) findings.hasClash = true;
  const others = Object.keys({ ...mine, ...theirs })
    .filter((field) => !asOne.includes(field))
    .map((field) => [field, mergeValues(before[field], mine[field], theirs[field], field, findings)]);
  return {
    ...Object.fromEntries(others.filter(([, value]) => value !== undefined)),
    ...(isSame(my, old) ? their : my),
  };
}

/** @param {any[]} elements @param {(element: any, index: number) => string} keyOf @returns {Keyed} */
const keyed = (elements, keyOf) => new Map(elements.map((element, index) => [keyOf(element, index), element]));

/** @param {Item} row */
const sourceOf = (row) => fingerprint(only(row, ALTERNATIVES.rows));

/**
 * Finds the place that each row had before, or -1 for a new row. `doubtful` has the old places whose fate is a guess.
 * @param {Item[]} before @param {Item[]} rows
 */
function formerPlaces(before, rows) {
  const [old, now] = [before, rows].map((list) => list.map((row) => fingerprint(row)));
  const isOnce = (/** @type {string[]} */ list, /** @type {string} */ row) =>
    list.filter((other) => other === row).length === 1;
  // A row that is like no other is the same row wherever it has moved.
  const places = now.map((row) => (isOnce(old, row) && isOnce(now, row) ? old.indexOf(row) : -1));
  /** The old and the new places that are not paired yet. @param {(row: Item) => boolean} isWanted */
  const free = (isWanted = () => true) => [
    [...old.keys()].filter((place) => !places.includes(place) && isWanted(before[place])),
    [...now.keys()].filter((place) => places[place] < 0 && isWanted(rows[place])),
  ];
  /** @param {number[][]} unpaired */
  const pairInOrder = ([from, to]) => {
    for (const [nth, place] of to.entries()) places[place] = from[nth] ?? -1;
  };
  // Of the rest, those that are unchanged at either end come first.
  const [freeOld, freeNow] = free();
  for (const end of [0, -1]) {
    while (freeOld.length && freeNow.length && old[freeOld.slice(end)[0]] === now[freeNow.slice(end)[0]])
      places[freeNow.splice(end, 1)[0]] = freeOld.splice(end, 1)[0];
  }
  // A changed row is known by its source, unless that source has gained or lost rows.
  const bySource = [...new Set(before.map(sourceOf))].map((source) => free((row) => sourceOf(row) === source));
  for (const [from, to] of bySource) if (from.length === to.length) pairInOrder([from, to]);
  // The others were changed in place, if they still stand as far from the top or from the bottom.
  const [from, to] = free();
  const isInPlace =
    from.length === to.length && to.every((place, nth) => [0, now.length - old.length].includes(place - from[nth]));
  if (!isInPlace) bySource.forEach(pairInOrder);
  pairInOrder(free());
  return { places, doubtful: isInPlace ? [] : from };
}

/** A layout's rows have no ids, so each is given the place that it had before. @param {Item[]} rows @param {number[]} places */
function keyedRows(rows, places) {
  const now = rows.map((row) => fingerprint(row));
  const nthNew = (/** @type {number} */ place) =>
    now.filter((row, other) => other < place && places[other] < 0 && row === now[place]).length;
  return keyed(rows, (_, place) => (places[place] < 0 ? `new ${nthNew(place)} ${now[place]}` : `${places[place]}`));
}

/** Keys all three versions of a layout's rows. @param {Item[]} before @param {Item[]} mine @param {Item[]} theirs @param {Findings} findings */
function keyedLayouts(before, mine, theirs, findings) {
  const [my, their] = [mine, theirs].map((rows) => {
    const { places, doubtful } = formerPlaces(before, rows);
    return { rows: keyedRows(rows, places), doubtful };
  });
  // A wrong guess would put the other person's change on the wrong row.
  for (const place of [...my.doubtful, ...their.doubtful]) {
    const versions = [my, their].map(({ rows }) => rows.get(`${place}`));
    const isChanged = (/** @type {Item | undefined} */ row) => !row || !isSame(row, before[place]);
    findings.hasClash ||= versions.some(Boolean) && versions.every(isChanged);
  }
  return [keyed(before, (_, place) => `${place}`), my.rows, their.rows];
}

/** Puts each key that `order` lacks after the one that it follows in `others`. @param {string[]} order @param {string[]} others */
function interleave(order, others) {
  /** @type {Map<string | undefined, string[]>} */
  const following = new Map([undefined, ...order].map((key) => [key, []]));
  let run = following.get(undefined);
  for (const key of others) {
    if (following.has(key)) run = following.get(key);
    else run?.push(key);
  }
  return [...following].flatMap(([key, added]) => (key === undefined ? added : [key, ...added]));
}

/** @param {any[]} before @param {any[]} mine @param {any[]} theirs @param {string} name @param {Findings} findings */
function mergeLists(before, mine, theirs, name, findings) {
  const [old, my, their] =
    name === "rows"
      ? keyedLayouts(before, mine, theirs, findings)
      : [before, mine, theirs].map((list) => keyed(list, (element) => element.id ?? element.name ?? element));
  /** @type {Keyed} */
  const merged = new Map();
  for (const key of new Set([...my.keys(), ...their.keys()])) {
    if (my.has(key) && their.has(key)) {
      merged.set(key, mergeValues(old.get(key), my.get(key), their.get(key), name, findings));
      continue;
    }
    const element = my.get(key) ?? their.get(key);
    const isChangedAndRemoved = old.has(key) && !isSame(element, old.get(key));
    findings.hasClash ||= isChangedAndRemoved;
    if (!old.has(key) || (isChangedAndRemoved && my.has(key))) merged.set(key, element);
  }
  const [oldOrder, myOrder, theirOrder] = [old, my, their].map((list) =>
    [...list.keys()].filter((key) => old.has(key) && my.has(key) && their.has(key)),
  );
  const haveMoved = !isSame(myOrder, oldOrder);
  if (haveMoved && !isSame(theirOrder, oldOrder) && !isSame(theirOrder, myOrder)) findings.hasClash = true;
  const [first, second] = (haveMoved ? [my, their] : [their, my]).map((list) => [...list.keys()]);
  return interleave(first, second).flatMap((key) => (merged.has(key) ? [merged.get(key)] : []));
}

/**
 * Takes each field, and each element of a list, from whoever changed it. Where both did, that is a clash, and it takes
 * mine. A version is missing where the item did not exist or was deleted.
 * @param {Item | undefined} before @param {Item | undefined} mine @param {Item | undefined} theirs
 * @returns {{ merged?: Item, hasClash: boolean }}
 */
export function merge(before, mine, theirs) {
  const findings = { hasClash: false };
  // Two items that were made apart have nothing in common to merge from.
  if (!before && mine && theirs) return { merged: mine, hasClash: !isSame(mine, theirs) };
  const merged = mergeValues(before, mine, theirs, "", findings);
  return { merged, ...findings };
}
