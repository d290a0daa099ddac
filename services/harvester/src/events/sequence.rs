//! The order in which events are handed on.

use vitrine_domain::shopper::event::{Event, EventKind};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy)]
pub enum Sequence {
    /// For reading.
    ByTime,
    /// For storing: each profile is then read and written once, rather than once a visit.
    ByShopperThenTime,
}

impl Sequence {
    /// Events are sorted by this, and then by time.
    pub fn shopper(self, event: &Event) -> u64 {
        match (self, event.user_id.as_str()) {
            (Self::ByTime, _) => 0,
            // A sign-in hands over what the visitor has done before it.
            (_, user) if user.is_empty() || event.kind == EventKind::SignIn => {
                xxh3_64(event.visitor_id.as_bytes())
            }
            (_, user) => xxh3_64(user.to_lowercase().as_bytes()),
        }
    }
}
