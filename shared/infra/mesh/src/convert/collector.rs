//! Converts page collectors and the card poller.

use vitrine_api::collector::{
    BatchRequest, BatchSummary, CollectorStatus, Latest, ListedItem, Poll, Query, QueryStatus, RefusedPage,
};

message!(CollectorStatus => CollectorStatus { name, item_type, items, capacity, queued, last_batch, setup });
message!(BatchRequest => BatchOptions { urls, read_sitemaps });
message!(BatchSummary => BatchSummary {
    ended_at, collected, unchanged, refused, failed, removed, evicted, error,
});
message!(Latest => LatestItems { items, refusals });
message!(ListedItem => ListedItem { item, views, in_feed });
message!(RefusedPage => RefusedPage { url, reason, at });
message!(Query => PollerQuery { id, url, theme, subject });
message!(QueryStatus => QueryStatus { query, card, last_poll });
message!(Poll => Poll { at, error });
