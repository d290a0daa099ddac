//! What an import's report says of its orders.

use std::collections::{HashMap, HashSet};

use vitrine_domain::order::hash_id;
use vitrine_domain::shopper::event::{Event, EventKind};

use crate::Report;

/// A column that does not name orders shows among this many of its first values.
const CHECKED_ORDERS: usize = 100_000;

#[derive(Default)]
pub struct OrderTally {
    cancellations: u64,
    returns: u64,
    /// The hash of each order's first shopper.
    shoppers: HashMap<u64, u64>,
    shared: HashSet<u64>,
    example: String,
}

impl OrderTally {
    pub fn add(&mut self, event: &Event) {
        self.cancellations += u64::from(matches!(event.kind, EventKind::Cancel | EventKind::Unpaid));
        self.returns += u64::from(event.kind == EventKind::Return);
        if event.kind != EventKind::Purchase || self.shoppers.len() >= CHECKED_ORDERS {
            return;
        }
        let shopper = hash_id(&event.user_id).or_else(|| hash_id(&event.visitor_id));
        if let Some((order, shopper)) = hash_id(&event.order_id).zip(shopper)
            && *self.shoppers.entry(order).or_insert(shopper) != shopper
            && self.shared.insert(order)
            && self.example.is_empty()
        {
            self.example = event.order_id.to_string();
        }
    }

    pub fn report(self, report: &mut Report) {
        if self.cancellations > 0 {
            report.note(format!(
                "Rows of cancelled or failed orders, which count as no sale: {}.",
                self.cancellations
            ));
        }
        if self.returns > 0 {
            report.note(format!("Rows of returns, which come off the revenue: {}.", self.returns));
        }
        if !self.shared.is_empty() {
            report.note(format!(
                "Warning: {} order ids, such as {:.60?}, come with several shoppers, and each counts as one order. \
                 An order_id must be unique in the shop.",
                self.shared.len(),
                self.example
            ));
        }
    }
}
