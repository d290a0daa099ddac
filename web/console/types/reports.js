// The messages of proto/vitrine/v1 that are about engagement, as JSON.

/**
 * @typedef {object} Engagement
 * @property {string} productId
 * @property {string} title
 * @property {string} cardId
 * @property {string} impressions
 * @property {string} clicks
 * @property {string} views
 * @property {string} addToCarts
 * @property {string} orders
 * @property {string} revenue
 * @property {string} unconfirmedRevenue
 * @property {string} [costedRevenue]
 * @property {string} [margin]
 * @property {number} clickThrough
 * @property {number} ordersPerView
 *
 * @typedef {object} Report
 * @property {string} from
 * @property {string} to
 * @property {string} currency
 * @property {Engagement} totals
 * @property {Engagement[]} products
 * @property {Engagement[]} cards
 * @property {Engagement[]} viewedRarelyBought
 * @property {Engagement[]} sellingRarelyShown
 * @property {string} nextPageToken
 *
 * @typedef {{ contexts: { context: string, totals: Engagement }[], currency: string }} Contexts
 * @typedef {{ row: number, firstPosition: number, lastPosition: number, impressions: string, clicks: string }} Slot
 * @typedef {{ day: string, pagesServed: string, totals: Engagement, attributed: Engagement }} DayFigures
 * @typedef {{ service: string, problem: string, milliseconds: number }} ServiceHealth
 *
 * @typedef {object} Overview
 * @property {string} today
 * @property {DayFigures[]} days
 * @property {string} currency
 * @property {ServiceHealth[]} services
 * @property {string} waitingRefunds
 * @property {string[]} warnings
 *
 * @typedef {{ productId: string, title: string, score: number, metrics: Record<string, number> }} Scored
 *
 * @typedef {{ low: number, high: number }} Interval
 * @typedef {{ value: number, interval?: Interval, lift?: number, liftInterval?: Interval, finding: string }} ArmMetric
 * @typedef {"clickThrough" | "conversion" | "revenuePerShopper"} MetricName
 * @typedef {{ id: string, shoppers: number, expectedShare: number } & Record<MetricName, ArmMetric>} ArmReport
 * @typedef {{ arms: ArmReport[], splitWarning: string, confidence: number, currency: string }} ExperimentReport
 */

export {};
