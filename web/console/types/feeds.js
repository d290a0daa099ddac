// The messages of proto/vitrine/v1 that are about feeds and collectors, as JSON.

/**
 * @typedef {object} FeedRun
 * @property {string} feed
 * @property {string} kind
 * @property {string} outcome
 * @property {string} message
 * @property {string} endTime
 * @property {boolean} dryRun
 * @property {string} rowsRead
 * @property {string} rowsStored
 * @property {string} rowsSkipped
 * @property {{ files: string, failed: boolean, report: string }[]} imports
 *
 * @typedef {object} Feed
 * @property {string} name
 * @property {string} kind
 * @property {string} source
 * @property {string} health
 * @property {boolean} running
 * @property {FeedRun} [lastRun]
 * @property {string} [importTime]
 * @property {string} [nextRunTime]
 * @property {FeedRun} [incompleteRun]
 * @property {FeedSetup} [setup]
 *
 * @typedef {object} FeedSetup
 * @property {string} kind
 * @property {string} source
 * @property {string} sourceSecret
 * @property {string} files
 * @property {boolean} newestOnly
 * @property {number} periodSeconds
 * @property {string} username
 * @property {string} passwordSecret
 * @property {string} privateKeySecret
 * @property {string} hostKey
 * @property {Record<string, string>} headerSecrets
 * @property {ImportOptions} options
 *
 * @typedef {object} ImportOptions
 * @property {boolean} full
 * @property {number} [maxLoss]
 * @property {boolean} noFinalNewline
 * @property {boolean} fillCatalog
 * @property {boolean} shortRows
 * @property {string} currency
 * @property {string} timezone
 * @property {string} locale
 * @property {string} market
 * @property {string} dateOrder
 * @property {string} decimal
 * @property {string} encoding
 * @property {string} categorySeparator
 * @property {Record<string, string>} map
 * @property {Record<string, string>} set
 * @property {Record<string, string>} types
 * @property {string[]} ignore
 *
 * @typedef {{ hosts: string[], folders: string[], secrets: string[] }} AllowedSources
 * @typedef {{ kind: string, receiveTime?: string, silent: boolean }} Webhook
 *
 * @typedef {object} Collector
 * @property {string} name
 * @property {string} type
 * @property {string} health
 * @property {number} items
 * @property {number} queued
 * @property {{ endTime: string, error: string }} [lastBatch]
 * @property {CollectorSetup} [setup]
 *
 * @typedef {object} CollectorSetup
 * @property {string} type
 * @property {string[]} paths
 * @property {string[]} sitemaps
 * @property {number} periodSeconds
 * @property {Record<string, string>} selectors
 * @property {string[]} outOfStockWords
 *
 * @typedef {{ id: string, title: string, url: string, fields: Record<string, string>, collectTime: string, views: string }} Collected
 * @typedef {{ url: string, reason: string, time: string }} RefusedPage
 */

export {};
