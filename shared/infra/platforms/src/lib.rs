//! What Segment, GA4 and Shopify send, in Vitrine's words. Live calls and file imports share it.

pub mod discount;
pub mod ga4;
mod json;
pub mod segment;
pub mod shopify;

use vitrine_domain::shopper::event::Event;

/// Of one call, as Segment has it. GA4 allows fewer.
pub const MESSAGES_PER_CALL: usize = 2_500;

/// An event from an analytics library. Its `user_id` is not yet proven.
#[derive(Debug, Clone, PartialEq)]
pub struct Reported {
    pub event: Event,
    pub user_token: String,
    /// The shopper's, if a server passes it on.
    pub user_agent: String,
    /// Of its prices, if it names one.
    pub currency: String,
}
