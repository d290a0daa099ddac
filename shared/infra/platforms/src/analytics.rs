//! What Segment's and GA4's calls have in common.

use vitrine_domain::shopper::event::{Event, Item};
use vitrine_domain::{Error, Result, limits};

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

impl AnalyticsEvent {
    /// Takes out the items that would get the whole event refused, and returns each one's index with its fault.
    /// If no item is sound they all stay, since a refund without items would take back the whole order.
    pub fn leave_out_faulty_items(&mut self) -> Vec<(usize, Error)> {
        let items = &mut self.event.items;
        if items.len() > limits::ITEMS_PER_EVENT || items.iter().all(|item| check(item).is_err()) {
            return Vec::new();
        }
        let faults = items.iter().enumerate().filter_map(|(index, item)| Some((index, check(item).err()?)));
        let faults = faults.collect();
        items.retain(|item| check(item).is_ok());
        faults
    }
}

fn check(item: &Item) -> Result<()> {
    if !(1..=limits::QUANTITY).contains(&item.quantity) {
        return Err(Error::invalid(format!(
            "quantity must be a whole number from 1 to {}",
            limits::QUANTITY
        )));
    }
    limits::id("the item's id or name", &item.product_id)
}
