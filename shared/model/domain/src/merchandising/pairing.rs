//! What a merchandiser says goes with a product or a category.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub id: String,
    pub name: String,
    /// One of `product_id` and `category` is empty.
    pub product_id: String,
    pub category: String,
    /// These lead the list of what is bought together, in this order.
    pub related_product_ids: Vec<String>,
    /// The products of these categories end it.
    pub related_categories: Vec<String>,
}
