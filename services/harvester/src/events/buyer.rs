//! Many exports name an order's customer on its first row alone.

use vitrine_domain::shopper::event::{Event, EventKind, Id};

/// The last row of an order that named a shopper.
#[derive(Default)]
pub struct LastBuyer {
    order_id: Id,
    user_id: Id,
    visitor_id: Id,
}

impl LastBuyer {
    /// Gives a line without a shopper the one of the rows above, if they are of its order.
    pub fn fill(&mut self, line: &mut Event) {
        let Event { kind, order_id, user_id, visitor_id, .. } = line;
        if order_id.is_empty() {
            return;
        }
        if !user_id.is_empty() || !visitor_id.is_empty() {
            *self =
                Self { order_id: order_id.clone(), user_id: user_id.clone(), visitor_id: visitor_id.clone() };
        } else if *order_id == self.order_id && matches!(kind, EventKind::Purchase | EventKind::Return) {
            user_id.clone_from(&self.user_id);
            visitor_id.clone_from(&self.visitor_id);
        }
    }
}
