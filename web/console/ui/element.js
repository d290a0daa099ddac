// Builds the page. Strings only ever become text or attribute values, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Content[]} Content */
/** @typedef {string | number | boolean | undefined | Record<string, string | number> | ((event: any) => unknown)} Attribute */
/** @typedef {string | Record<string, Attribute>} Attributes A string is the class. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Content} content
 */
export function h(tag, attributes = {}, ...content) {
  return fill(dress(document.createElement(tag), attributes), content);
}

/** @param {string} tag @param {Attributes} [attributes] @param {...Content} content */
export function svg(tag, attributes = {}, ...content) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), content);
}

/**
 * Replaces what the element holds.
 * @template {Element} E
 * @param {E} element
 * @param {...Content} content
 */
export function fill(element, ...content) {
  const leaves = /** @type {unknown[]} */ (content).flat(Infinity).filter((leaf) => leaf || leaf === 0);
  element.replaceChildren(...leaves.map((leaf) => (leaf instanceof Node ? leaf : String(leaf))));
  return element;
}

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Attributes} attributes */
function dress(element, attributes) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (typeof value === "object") setStyle(element, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return element;
}

/** The content security policy forbids style attributes. @param {HTMLElement | SVGElement} element @param {object} style */
export function setStyle(element, style) {
  for (const [property, value] of Object.entries(style)) element.style.setProperty(property, value);
}

let ids = 0;

export const uniqueId = () => `e${++ids}`;
