//! What Segment's and GA4's calls have in common.

use vitrine_domain::shopper::event::Event;

/// The most messages in one call. This is Segment's limit, and GA4's is lower.
pub const MESSAGES_PER_CALL: usize = 2_500;

/// An event from an analytics library. Its `user_id` is not yet proven.
#[derive(Debug, Clone, PartialEq)]
pub struct AnalyticsEvent {
    pub event: Event,
    pub user_token: String,
    /// The shopper's user agent, if a server passes it on.
    pub user_agent: String,
    /// The currency of the event's prices, or empty if it names none.
    pub currency: String,
}
