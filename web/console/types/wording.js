// The messages of proto/vitrine/v1 that list facets and the templates of titles, as JSON.

/**
 * @typedef {object} FoundFacet
 * @property {string} id
 * @property {string} kind
 * @property {string} name
 * @property {boolean} public
 * @property {boolean} locked
 * @property {boolean} suitsTitles
 * @property {number} products
 * @property {number} values
 * @property {string[]} examples
 *
 * @typedef {{ templates: { id: string, text: string }[], shopLocale: string, languages: string[] }} Templates
 */

export {};
