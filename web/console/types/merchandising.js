// The messages of proto/vitrine/v1 that make up a merchandising document, as JSON.

/**
 * @typedef {Record<string, string>} ByLocale
 * @typedef {{ start: string, end: string, campaign: string, paused: boolean }} Timing
 * @typedef {{ name: string, values: string[] }} TraitMatch
 * @typedef {{ shoppers: string, interestId: string, category: string, brand: string, traits: TraitMatch[] }} Audience
 * @typedef {{ productId: string, cardId: string, brand: string, category: string }} Target
 *
 * @typedef {object} Rule
 * @property {string} id
 * @property {string} name
 * @property {string} action
 * @property {Target} target
 * @property {Timing} [timing]
 * @property {Audience} [audience]
 * @property {number} row
 * @property {number} column
 * @property {number} count
 * @property {number} strength
 *
 * @typedef {{ kind: string, collection: string, mixcard: string, banners: string[], title: string, titles: ByLocale }} Row
 * @typedef {{ id: string, name: string, rows: Row[], slots: number }} Layout
 *
 * @typedef {object} Banner
 * @property {string} id
 * @property {string} title
 * @property {string} text
 * @property {string} url
 * @property {string} imageUrl
 * @property {Timing} [timing]
 * @property {Audience} [audience]
 * @property {ByLocale} titles
 * @property {ByLocale} texts
 *
 * @typedef {{ id: string, name: string, start: string, end: string, layout: string, replaces: string, paused: boolean }} Campaign
 *
 * @typedef {object} Collection
 * @property {string} slug
 * @property {string} name
 * @property {string[]} productIds
 * @property {string} tag
 * @property {string} category
 * @property {string} brand
 * @property {string} minPrice
 * @property {string} maxPrice
 * @property {boolean} onSale
 * @property {string} campaign
 * @property {string} [startTime]
 * @property {string} [endTime]
 *
 * @typedef {{ groupShare?: number, collectionRow?: boolean, clickWeight?: number, conversionWeight?: number }} Ranking
 * @typedef {{ id: string, weight: number, layout: string, unpersonalised: boolean, ranking?: Ranking }} Arm
 * @typedef {{ id: string, name: string, layout: string, arms: Arm[], startTime?: string, stopTime?: string }} Experiment
 *
 * @typedef {{ id: string, public?: boolean, name: string, names: ByLocale }} FacetEdit
 * @typedef {{ id: string, text: string, texts: ByLocale }} TitleEdit
 *
 * @typedef {Record<string, number>} Metrics
 * @typedef {{ slug: string, title: string, coefficients: Metrics, category: string, brand: string, homeRow: number }} Mixcard
 *
 * @typedef {object} Merchandising
 * @property {Layout[]} layouts
 * @property {Rule[]} rules
 * @property {Banner[]} banners
 * @property {Collection[]} collections
 * @property {Campaign[]} campaigns
 * @property {Experiment[]} experiments
 * @property {FacetEdit[]} facets
 * @property {TitleEdit[]} titles
 * @property {Mixcard[]} mixcards
 * @property {boolean} hasAllMixcards
 *
 * @typedef {Exclude<keyof Merchandising, "hasAllMixcards">} List
 * @typedef {Record<string, any>} Item An element of any of the lists.
 * @typedef {{ number: number, author: string, saveTime?: string, note: string, changes: string[] }} Revision
 * @typedef {{ merchandising: Merchandising, revision: Revision, warnings: Problem[] }} Published
 * @typedef {{ field: string, message: string }} Problem
 */

export {};
