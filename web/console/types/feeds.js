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
 *
 * @typedef {object} Collector
 * @property {string} name
 * @property {string} type
 * @property {string} health
 * @property {number} items
 * @property {number} queued
 * @property {{ endTime: string, error: string }} [lastBatch]
 *
 * @typedef {{ id: string, title: string, url: string, fields: Record<string, string>, collectTime: string, views: string }} Collected
 * @typedef {{ url: string, reason: string, time: string }} RefusedPage
 */

export {};
