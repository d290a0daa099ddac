//! Decides the order in which an import emits its events.

use vitrine_domain::shopper::event::{Event, EventKind};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy)]
pub enum Sequence {
    /// A dry run uses this order, which is the easiest to read.
    ByTime,
    /// A real import uses this order, so that each profile is read and written once, not once a visit.
    ByShopperThenTime,
}

impl Sequence {
    /// Returns the first sort key of an event. The second is its time.
    pub fn shopper(self, event: &Event) -> u64 {
        match (self, event.user_id.as_str()) {
            (Self::ByTime, _) => 0,
            // A sign-in merges the visitor's earlier events into the user, so it must sort with them.
            (_, user) if user.is_empty() || event.kind == EventKind::SignIn => {
                xxh3_64(event.visitor_id.as_bytes())
            }
            (_, user) => xxh3_64(user.to_lowercase().as_bytes()),
        }
    }
}
