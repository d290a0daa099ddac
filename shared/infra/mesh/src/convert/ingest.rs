//! Converts batches of events.

use vitrine_api::ingest::{EventBatch, UserAgent};

message!(EventBatch => EventBatch { shop, origin, source, user_agent, events });
oneof!(UserAgent => UserAgent {
    Unknown,
    Caller(text),
    Forwarded(text),
} in user_agent);
