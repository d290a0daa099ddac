//! Decides what an order's cancelled rows take back: a whole product, or some of its units.

use vitrine_domain::limits;
use vitrine_domain::shopper::event::{Event, EventKind};

use super::identity::Identity;
use super::order::Order;

pub struct CancelledRow {
    pub identity: Identity,
    /// Its number among the identical rows of its file.
    pub occurrence: u64,
    /// It has one item.
    pub event: Event,
}

/// The rows are of one order, and sorted by identity. Those for only some of a product's units become refunds.
pub fn settle(rows: &mut [CancelledRow], mut order: Option<&mut Order>) {
    let report = |row: &CancelledRow| (row.identity.product, row.identity.status());
    for rows in rows.chunk_by_mut(|a, b| report(a) == report(b)) {
        let units = rows.iter().fold(0, |sum, row| (sum + row.event.items[0].quantity).min(limits::QUANTITY));
        let is_part = order.as_mut().is_some_and(|order| order.take_cancelled(rows, units));
        for CancelledRow { event, .. } in rows {
            let item = &mut event.items[0];
            if is_part {
                event.kind = EventKind::Refund;
                // The row's price is before the order's discounts.
                item.price = None;
            } else {
                item.quantity = units;
            }
        }
    }
}
