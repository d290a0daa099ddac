// Whether two versions of an item mean the same.

/** The server writes these in its own way. In the first two, 0 and false are choices. @type {[RegExp, (value: any) => unknown][]} */
const SPELLINGS = [
  [/^(public|groupShare|collectionRow|clickWeight|conversionWeight|personalWeight)$/, (value) => value],
  [/^(min|max)Price$/, (value) => (value ? Number(value) : undefined)],
  [/^(start|end|stop)Time$/, (value) => (value ? Date.parse(value) : undefined)],
];

/** Leaves out default values, which the server writes and a form may not. @param {any} value @param {string} name @returns {unknown} */
function essence(value, name) {
  const spelling = SPELLINGS.find(([names]) => names.test(name));
  if (spelling) return spelling[1](value);
  if (Array.isArray(value)) return value.length ? value.map((element) => essence(element, "") ?? null) : undefined;
  if (value && typeof value === "object") {
    const fields = Object.keys(value)
      .sort()
      .map((name) => [name, essence(value[name], name)]);
    const given = fields.filter(([, field]) => field !== undefined);
    return given.length ? given : undefined;
  }
  return value && !String(value).endsWith("_UNSPECIFIED") ? value : undefined;
}

/** A text that is equal for equal values, and empty for a default. @param {unknown} value @param {string} [name] Of its field. */
export const fingerprint = (value, name = "") => JSON.stringify(essence(value, name)) ?? "";

/** @param {unknown} a @param {unknown} b @param {string} [name] Of their field. */
export const isSame = (a, b, name) => fingerprint(a, name) === fingerprint(b, name);
