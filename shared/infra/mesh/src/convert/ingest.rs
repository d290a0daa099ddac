//! Converts batches of events, and changes to traits.

use vitrine_api::ingest::{EventBatch, UserAgent};
use vitrine_domain::shopper::traits::TraitUpdate;

message!(EventBatch => EventBatch { shop, origin, source, user_agent, event_agents, events });
oneof!(UserAgent => UserAgent {
    Unknown,
    Caller(text),
    Forwarded(text),
} in user_agent);
message!(TraitUpdate => TraitUpdate { shopper, change });
