//! The catalogue log, and the memos in it.

use super::{bytes, fields, hash, list, members, present, variant};

fields! {
    CatalogRecord { shop, change = present }
    Numbers { nonce, products = list(hash) }
    Product { id, title, url, image_url, brand, translations, handle, category, seller, published_at, tags, variants, collected }
    Translation { locale, title, url }
    Variant { id, sku, price, sale_price, sale_starts_at, sale_ends_at, cost, published, stock = present, attributes }
    Attribute { name, value }
    Observation { in_stock, at }
    StockChange { product = hash, variant = hash, observation = present }
    MixcardChange { slug, mixcard }
    Mixcard { slug, title, coefficients = present, category, brand, home_row }
    Coefficients { conversion, add_to_cart_rate, revenue, margin, units, click_through, trend }
    CollectedChange { collector, key = hash, item }
    CollectedItem { id, item_type = variant, page, fields, published_at, digest, report_hash, views, created_at, changed_at, fetched_at }
    PolledChange { id = hash, card }
    PolledCard { theme = variant, interest = hash, url, product_count, product_ids, expires_at }
    PagesServed { day, pages }
    Memo { key, value = bytes }

    ShopifyProduct { handle, changed_at, items }
    ShopifyHandle { product }
    ShopifyInventory { variant, takes_back_orders, tracked, counts, totalled_at, elsewhere, latest }
    ShopifyVariant { product, id }
    Tracking { at, is_tracked }
    LocationCount { location, available, at }
    ShopifyOrders { orders }
    ShopifyOrder { number, buyer = present, early_refunds }
    KeptBuyer { order_name, shopper = present, since }
}

members! {
    catalog_record::Change {
        0: Numbers, 1: Product, 2: Stock, 3: Currency, 4: Mixcard, 5: Collected, 6: Polled, 7: PagesServed,
        8: Memo, 9: Cleared,
    }
    shopify_order::Buyer { 0: Unknown, 1: Kept, 2: Lapsed, 3: Erased }
}
