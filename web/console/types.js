// The console's names for the API's messages, whose types are generated from the protos.

/** @import * as api from "../types/api.js" */

/**
 * Protobuf makes every message field optional. These two mark those that the server always sets: of a message, and of
 * each element of one of its lists.
 * @template Message @template {keyof Message} Name @typedef {Message & Required<Pick<Message, Name>>} With
 */
/** @template {Record<Name, unknown[]>} Message @template {string} Name @typedef {Omit<Message, Name> & Record<Name, Required<Message[Name][number]>[]>} Each */

/**
 * @typedef {api.GetAllowedSourcesResponse} AllowedSources
 * @typedef {api.Arm} Arm
 * @typedef {api.ArmMetric} ArmMetric
 * @typedef {Required<api.ArmReport>} ArmReport
 * @typedef {api.RuleAudience} Audience
 * @typedef {Required<api.AudienceInterest>} AudienceInterest
 * @typedef {api.Banner} Banner
 * @typedef {api.GetCallerResponse} Caller
 * @typedef {api.Campaign} Campaign
 * @typedef {api.Card} Card
 * @typedef {api.Carousel} Carousel
 * @typedef {api.GetCatalogResponse} Catalog
 * @typedef {Required<api.CollectedItem>} Collected
 * @typedef {api.Collection} Collection
 * @typedef {Omit<api.Collector, "lastBatch" | "setup"> & { lastBatch?: Required<api.CollectorBatch>, setup?: CollectorSetup }} Collector
 * @typedef {With<api.CollectorSetup, "periodSeconds">} CollectorSetup
 * @typedef {Each<api.ListContextsResponse, "contexts">} Contexts
 * @typedef {Required<api.DayFigures>} DayFigures
 * @typedef {api.Engagement} Engagement
 * @typedef {api.Experiment} Experiment
 * @typedef {Each<api.GetExperimentReportResponse, "arms">} ExperimentReport
 * @typedef {api.Explanation} Explanation
 * @typedef {api.FacetEdit} FacetEdit
 * @typedef {Omit<api.Feed, "lastRun" | "incompleteRun" | "setup"> & { lastRun?: FeedRun, incompleteRun?: FeedRun, setup?: FeedSetup }} Feed
 * @typedef {With<api.FeedRun, "endTime">} FeedRun
 * @typedef {Omit<api.FeedSetup, "options"> & { options: ImportOptions }} FeedSetup
 * @typedef {api.FoundFacet} FoundFacet
 * @typedef {Required<api.FoundInterest>} FoundInterest
 * @typedef {Required<api.FoundProduct>} FoundProduct
 * @typedef {Omit<api.ImportOptions, "clean" | "dryRun">} ImportOptions
 * @typedef {api.Interest} Interest
 * @typedef {api.Interval} Interval
 * @typedef {api.BrowseCollectionResponse} Landing
 * @typedef {api.Layout} Layout
 * @typedef {api.ListFilter} ListFilter
 * @typedef {Omit<api.Merchandising, "rules" | "mixcards"> & { rules: Rule[], mixcards: Mixcard[] }} Merchandising
 * @typedef {Partial<api.Metrics>} Metrics
 * @typedef {Omit<api.Mixcard, "coefficients"> & { coefficients: Metrics }} Mixcard
 * @typedef {Each<api.GetOverviewResponse, "days">} Overview
 * @typedef {api.ComposeHomeResponse} Page
 * @typedef {api.Pairing} Pairing
 * @typedef {Required<api.PreviewHomeResponse>} Preview
 * @typedef {api.FieldProblem} Problem
 * @typedef {api.Product} Product
 * @typedef {Required<Each<Each<api.Profile, "interests">, "history">>} Profile
 * @typedef {Omit<Required<api.GetMerchandisingResponse>, "merchandising"> & { merchandising: Merchandising }} Published
 * @typedef {api.RankingSettings} Ranking
 * @typedef {Required<api.RefusedPage>} RefusedPage
 * @typedef {With<api.GetEngagementResponse, "totals">} Report
 * @typedef {api.Revision} Revision
 * @typedef {api.LayoutRow} Row
 * @typedef {With<api.MerchandisingRule, "target">} Rule
 * @typedef {Required<api.Scored>} Scored
 * @typedef {api.ServiceHealth} ServiceHealth
 * @typedef {api.SlotFigures} Slot
 * @typedef {api.RuleTarget} Target
 * @typedef {api.ListTitleTemplatesResponse} Templates
 * @typedef {api.Timing} Timing
 * @typedef {api.TitleEdit} TitleEdit
 * @typedef {api.TraitMatch} TraitMatch
 * @typedef {Omit<api.UploadFileResponse, "run"> & { run: FeedRun }} Upload
 * @typedef {api.WebhookStatus} Webhook
 *
 * @typedef {Exclude<keyof Merchandising, "hasAllMixcards">} List
 * @typedef {Record<string, any>} Item An element of any of the document's lists.
 * @typedef {Banner["titles"]} ByLocale
 * @typedef {Exclude<keyof ArmReport, "id" | "shoppers" | "expectedShare">} MetricName
 */

export {};
