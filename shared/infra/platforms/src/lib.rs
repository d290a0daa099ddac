//! Converts what Segment, GA4 and Shopify send to Vitrine's types, for both live calls and file imports.

mod analytics;
pub mod discount;
pub mod ga4;
pub mod identify;
mod json;
pub mod markup;
pub mod segment;
pub mod shopify;

pub use analytics::{AnalyticsEvent, MESSAGES_PER_CALL};
