// Joining two people's changes to one item.

/** @import { Item } from "../types/merchandising.js" */

/** The fields that hold a text for each language. */
const BY_LOCALE = ["names", "texts", "titles"];

/**
 * Leaves out default values, which the server writes and a form may not. In `ranking` and `public`, 0 and false are
 * choices.
 * @param {any} value @param {string} [within]
 * @returns {unknown}
 */
function essence(value, within) {
  if (within === "public") return value;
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

/** Each language counts as a field. @param {Item} before @param {Item} winner @param {Item} other @returns {Item} */
function joined(before, winner, other) {
  /** @param {string} name */
  const field = (name) => {
    if (BY_LOCALE.includes(name)) return joined(before[name] ?? {}, winner[name] ?? {}, other[name] ?? {});
    return isSame({ [name]: winner[name] }, { [name]: before[name] }) ? other[name] : winner[name];
  };
  const fields = Object.keys({ ...winner, ...other }).map((name) => [name, field(name)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/**
 * Takes each field from whoever changed it. Where both did, there is an outcome for either winning.
 * @param {Item | undefined} before @param {Item | undefined} mine @param {Item | undefined} theirs
 * @returns {{ mine?: Item, theirs?: Item }}
 */
export function merge(before, mine, theirs) {
  if (isSame(before, theirs)) return { mine, theirs: mine };
  if (!before || !mine || !theirs) return { mine, theirs };
  return { mine: joined(before, mine, theirs), theirs: joined(before, theirs, mine) };
}
