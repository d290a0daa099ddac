//! Converts catalogue edits and lookups.

use vitrine_api::cards::{
    CatalogCounts, ProductIdPage, ProductIds, Selection, SelectionQuery, StoreEdit, VariantIds,
};
use vitrine_api::lookup::{FacetQuery, FoundFacet, FoundInterest, FoundProduct, Lookup};
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};
use vitrine_domain::merchandising::Target;
use vitrine_domain::{InterestId, ProductNo};

message!(CatalogRow => CatalogRow {
    id, group_id, sku, handle, title, category, brand, seller, price, sale_price, sale_starts_at,
    sale_ends_at, cost, currency, in_stock, published, published_at, url, image_url, tags, attributes, locale, market,
});
message!(StockUpdate => StockUpdate { product_id, in_stock, observed_at, market });
message!(StoreEdit => StoreEdit { collector, put, remove });
pair!((CollectedItem, Option<CatalogRow>) => CollectedRow { item, row });
message!(CatalogCounts => CatalogCounts {
    products, variants, sellable, collection_cards, currency, language, markets,
});
message!(ProductIdPage => ProductIdPage { products, next_page_token });
message!(ProductIds => ProductIds { id, handle, variants, collected });
message!(VariantIds => VariantIds { id, sku, published });
oneof!(Target => Target {
    Product(id),
    Card(id),
    Brand(brand),
    Category(path),
    Filter(filter),
} in target);
message!(SelectionQuery => SelectionQuery { products, interests, collections });
pair!((InterestId, usize) => InterestLimit { interest, limit });
message!(Selection => Selection { products, interests, collections });
wrapped!(Option<ProductNo> => ProductResult { number });
wrapped!(Vec<ProductNo> => ProductList { numbers });
message!(Lookup<String> => ProductLookup { text, ids, limit });
message!(Lookup<InterestId> => InterestLookup { text, ids, limit });
message!(FoundProduct => FoundProduct { summary, sellable, asked_id });
message!(FoundInterest => FoundInterest { interest, label, products });
message!(FacetQuery => FacetQuery { kind, within, text, limit, with_private_values });
message!(FoundFacet => FoundFacet {
    id, kind, name, is_public, is_locked, suits_titles, products, values, examples,
});
