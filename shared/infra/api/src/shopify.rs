//! What Shopify's webhooks tell the cards and ingest services. Numbers are Shopify's own ids.

use serde::{Deserialize, Serialize};
use vitrine_domain::Time;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CatalogWebhook {
    Product(ProductWebhook),
    Deletion { product: u64 },
    Inventory { item: u64, at: Time, change: Inventory },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProductWebhook {
    pub number: u64,
    pub handle: String,
    pub changed_at: Time,
    pub variants: Vec<VariantWebhook>,
    /// A payload has only the first 100 variants.
    pub has_all_variants: bool,
    /// If this is false, the rows' category is only the product's type.
    pub has_category: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VariantWebhook {
    /// The row has no stock, no cost and no metafields.
    pub row: CatalogRow,
    /// The id by which inventory webhooks name the variant.
    pub item: Option<u64>,
    /// The quantity is summed over all locations.
    pub quantity: Option<i32>,
    pub is_tracked: Option<bool>,
    pub takes_back_orders: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Inventory {
    Count { location: u64, available: i32 },
    Tracked(bool),
}

/// A webhook about an order or a customer. Its events name neither their order nor their shopper.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum OrderWebhook {
    Order(Order),
    Refund {
        order: u64,
        refund: Event,
    },
    /// A customer has been created or changed.
    Customer(Customer),
    /// A customer has been deleted, or has asked to be forgotten.
    Erasure(Customer),
}

/// A customer's number, or their e-mail address, or both.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Customer {
    pub number: Option<u64>,
    pub email: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub number: u64,
    /// The order id, such as `#1001`.
    pub name: String,
    /// Of two versions of an order, the later holds.
    pub revised_at: Time,
    /// The email address is the user id. It is empty for a guest who left none.
    pub email: String,
    /// The customer's number, which is all that their deletion will name.
    pub customer: Option<u64>,
    /// The purchase or its cancellation, and any refunds.
    pub events: Vec<Event>,
    /// The browser that filled the cart. It may be empty.
    pub visitor_id: String,
    /// Products, each with the attribution token of the listing that it was added from.
    pub tokens: Vec<(String, String)>,
}
