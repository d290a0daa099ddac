// Binds text fields to values that are lists or tables.

/** @import { Bound } from "../../ui/fields.js" */

/** @param {RegExp} separator @param {string} joiner @returns {(list: Bound<string[]>) => Bound<string>} */
const typedList = (separator, joiner) => (list) => ({
  get: () => list.get().join(joiner),
  set: (text) => list.set(text.split(separator).flatMap((item) => item.trim() || [])),
});

export const commaList = typedList(/,/, ", ");

/** For addresses, which may hold a comma but no space. */
export const spaceList = typedList(/,?\s+/, " ");

/** One entry of a table, which is absent while its field is empty. @param {Record<string, string>} table @param {string} name @returns {Bound<string>} */
export function entry(table, name) {
  return {
    get: () => table[name] ?? "",
    set(value) {
      if (value.trim()) table[name] = value.trim();
      else delete table[name];
    },
  };
}
