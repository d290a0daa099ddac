//! What the settings log holds of collectors and webhooks.

use vitrine_domain::catalog::collect::CollectorSettings;
use vitrine_domain::shop::shopify::WebhookKind;

use crate::{enumeration, message};

message!(CollectorSettings => CollectorSetup {
    item_type, paths, query_parameters, period, batch_size, timeout, queue_size, capacity, evict_after, sitemaps,
    sitemap_period, selectors, required, out_of_stock_words,
});
enumeration!(WebhookKind => WebhookKind { Orders, Products, Stock });
