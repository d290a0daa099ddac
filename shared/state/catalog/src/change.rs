//! The records of the catalogue log.

use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::catalog::poll::PolledCard;
use vitrine_domain::catalog::product::{Observation, Product};
use vitrine_domain::engagement::{Day, Mixcard};
use vitrine_domain::{CardId, Currency, ProductKey, ShopId};
use vitrine_log::Record;
use vitrine_records::{durable, message, oneof};

use crate::{Offer, Sighting};

/// The key, after the shop and a slash, of the record that empties a shop.
pub const CLEARED: &str = "cleared";

#[derive(Debug, Clone, PartialEq)]
pub struct CatalogRecord {
    pub shop: ShopId,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// Gives the next numbers to those of these products that have none. Compaction keeps every such
    /// record, so all followers agree on the numbers whoever wrote it. `nonce` makes its key unique.
    Numbers {
        nonce: u64,
        products: Vec<ProductKey>,
    },
    Product(Box<Product>),
    Stock {
        product: ProductKey,
        variant: ProductKey,
        observation: Observation,
    },
    Currency(Currency),
    Mixcard {
        slug: String,
        mixcard: Option<Mixcard>,
    },
    Collected {
        collector: String,
        key: ProductKey,
        item: Option<Box<CollectedItem>>,
    },
    Polled {
        id: CardId,
        card: Option<PolledCard>,
    },
    /// The pages that release 0.1.0 served on a day. Ranking keeps the later counts.
    PagesServed {
        day: Day,
        pages: u64,
    },
    Memo {
        key: String,
        value: Box<[u8]>,
    },
    Market {
        name: String,
        currency: Currency,
    },
    /// Without an offer, the market no longer sells the variant.
    Offer {
        market: String,
        product: ProductKey,
        variant: ProductKey,
        offer: Option<Offer>,
    },
    MarketStock {
        market: String,
        product: ProductKey,
        variant: ProductKey,
        observation: Observation,
    },
    /// Replaces the sightings of a block of products.
    Sightings {
        block: u32,
        sightings: Vec<Sighting>,
    },
    /// The shop has been deleted.
    Cleared,
}

durable!(CatalogRecord => CatalogRecord);
message!(CatalogRecord => CatalogRecord { shop, change });
oneof!(Change => catalog_record::Change {
    Numbers { nonce, products } in Numbers,
    Product(product),
    Stock { product, variant, observation } in StockChange,
    Currency(currency),
    Mixcard { slug, mixcard } in MixcardChange,
    Collected { collector, key, item } in CollectedChange,
    Polled { id, card } in PolledChange,
    PagesServed { day, pages } in PagesServed,
    Memo { key, value } in Memo,
    Market { name, currency } in MarketChange,
    Offer { market, product, variant, offer } in OfferChange,
    MarketStock { market, product, variant, observation } in MarketStockChange,
    Sightings { block, sightings } in Sightings,
    Cleared,
});

impl Change {
    /// Returns whether the change may use a disk's reserve. Memos may, since Shopify's stock comes with them
    /// and an erasure rewrites them.
    pub(crate) fn is_urgent(&self) -> bool {
        matches!(self, Self::Stock { .. } | Self::MarketStock { .. } | Self::Memo { .. })
    }

    /// Encodes the change as a record, whose key starts with the shop and a slash.
    pub fn into_record(self, shop: &ShopId) -> Record {
        let key = match &self {
            Self::Numbers { nonce, .. } => format!("{shop}/numbers/{nonce:x}"),
            Self::Product(product) => format!("{shop}/product/{:x}", ProductKey::of(&product.id).0),
            Self::Stock { variant, .. } => format!("{shop}/stock/{:x}", variant.0),
            Self::Currency(_) => format!("{shop}/currency"),
            Self::Mixcard { slug, .. } => format!("{shop}/mixcard/{slug}"),
            Self::Collected { collector, key, .. } => format!("{shop}/collected/{collector}/{:x}", key.0),
            Self::Polled { id, .. } => format!("{shop}/polled/{id}"),
            Self::PagesServed { day, .. } => format!("{shop}/pages/{}", day.0),
            Self::Memo { key, .. } => format!("{shop}/memo/{key}"),
            Self::Market { name, .. } => format!("{shop}/market/{name}"),
            Self::Offer { market, variant, .. } => format!("{shop}/offer/{market}/{:x}", variant.0),
            Self::MarketStock { market, variant, .. } => {
                format!("{shop}/market-stock/{market}/{:x}", variant.0)
            }
            Self::Sightings { block, .. } => format!("{shop}/sightings/{block:x}"),
            Self::Cleared => format!("{shop}/{CLEARED}"),
        };
        Record::keyed(key, &CatalogRecord { shop: shop.clone(), change: self })
    }
}
