//! Converts Shopify's webhooks.

use vitrine_api::shopify::{
    CatalogWebhook, Customer, Inventory, Order, OrderWebhook, ProductWebhook, VariantWebhook,
};

oneof!(CatalogWebhook => CatalogWebhook {
    Product(product),
    Deletion { product } in ProductDeletion,
    Inventory { item, at, change } in InventoryWebhook,
} in catalog_webhook);
message!(ProductWebhook => ProductWebhook {
    number, handle, changed_at, variants, has_all_variants, has_category,
});
message!(VariantWebhook => VariantWebhook { row, item, quantity, is_tracked, takes_back_orders });
oneof!(Inventory => InventoryChange {
    Count { location, available } in LocationQuantity,
    Tracked(is_tracked),
} in inventory_change);
oneof!(OrderWebhook => OrderWebhook {
    Order(order),
    Refund { order, refund } in OrderRefund,
    Customer(customer),
    Erasure(customer),
} in order_webhook);
message!(Customer => Customer { number, email });
message!(Order => Order { number, name, revised_at, email, customer, events, visitor_id, tokens });
pair!((String, String) => ProductToken { product_id, token });
