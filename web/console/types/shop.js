// The messages of proto/vitrine/v1 that are about shops, products and pages, as JSON.

/**
 * @typedef {object} Caller
 * @property {string} role
 * @property {string} name
 * @property {boolean} keyNeeded
 * @property {{ shop: string, timeZone: string }[]} shops
 * @property {string[]} routes
 * @property {boolean} seesCost
 * @property {number} storefrontPort
 *
 * @typedef {{ products: number, sellable: number, collectionCards: number, currency: string }} Catalog
 *
 * @typedef {object} Product
 * @property {string} id
 * @property {string} title
 * @property {string} url
 * @property {string} imageUrl
 * @property {string} brand
 * @property {string} [price]
 * @property {string} [regularPrice]
 * @property {string} currency
 *
 * @typedef {{ product: Product, sellable: boolean, askedId: string }} FoundProduct
 * @typedef {{ id: string, label: string, facets: { kind: string, value: string }[] }} Interest
 * @typedef {{ interest: Interest, products: number }} FoundInterest
 * @typedef {{ reason: string, score: number, signals: { name: string, share: number }[], rules: string[] }} Explanation
 *
 * @typedef {object} Card
 * @property {string} id
 * @property {string} kind
 * @property {string} title
 * @property {string} url
 * @property {number} productCount
 * @property {string} theme
 * @property {Product} [product]
 * @property {string} [imageUrl]
 * @property {string} [text]
 * @property {Explanation} [explanation]
 *
 * @typedef {{ title: string, kind: string, cards: Card[] }} Carousel
 * @typedef {{ carousels: Carousel[], degraded: string[], warnings: string[] }} Page
 * @typedef {{ page: Page, layout: string, campaigns: string[], rules: string[], experiment: string, arm: string }} Preview
 * @typedef {{ title: string, url: string, productCount: number, products: Product[] }} Landing
 *
 * @typedef {object} Profile
 * @property {{ interest: Interest, recent: number, historical: number }[]} interests
 * @property {{ time: string, type: string, productId: string, quantity: number }[]} history
 * @property {string} updateTime
 * @property {string} expireTime
 */

export {};
