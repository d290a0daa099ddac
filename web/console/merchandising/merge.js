// Joining two people's changes to one item.

/** @import { Item } from "../types/merchandising.js" */

/**
 * Leaves out default values, which the server writes and a form may not. In `ranking`, 0 and false are choices.
 * @param {any} value @param {string} [within]
 * @returns {unknown}
 */
function essence(value, within) {
  if (Array.isArray(value)) return value.length ? value.map((element) => essence(element) ?? null) : undefined;
  if (value && typeof value === "object") {
    const fields = Object.keys(value)
      .sort()
      .map((name) => [name, within === "ranking" ? value[name] : essence(value[name], name)]);
    const given = fields.filter(([, field]) => field !== undefined);
    return given.length ? given : undefined;
  }
  return value && !String(value).endsWith("_UNSPECIFIED") ? value : undefined;
}

/** @param {unknown} a @param {unknown} b */
export const isSame = (a, b) => JSON.stringify(essence(a)) === JSON.stringify(essence(b));

/**
 * Takes each field from whoever changed it. Where both did, there is an outcome for either winning.
 * @param {Item | undefined} before @param {Item | undefined} mine @param {Item | undefined} theirs
 * @returns {{ mine?: Item, theirs?: Item }}
 */
export function merge(before, mine, theirs) {
  if (isSame(before, theirs)) return { mine, theirs: mine };
  if (!before || !mine || !theirs) return { mine, theirs };
  /** @param {Item} winner @param {Item} other */
  const joined = (winner, other) => {
    const names = Object.keys({ ...winner, ...other });
    return Object.fromEntries(
      names.map((name) => [name, isSame(winner[name], before[name]) ? other[name] : winner[name]]),
    );
  };
  return { mine: joined(mine, theirs), theirs: joined(theirs, mine) };
}
