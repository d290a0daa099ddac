//! The properties that a topic must have, or it would lose records or keep them too long.

use std::fmt;

use vitrine_domain::time::DAY;

use super::settings::{TopicSpec, millis};

/// The size of the largest batch that librdkafka sends by default, with its frame.
const BATCH_BYTES: u64 = 1_000_012;

pub enum Requirement {
    Exactly(String),
    AtLeast(u64),
}

impl Requirement {
    pub fn is_met_by(&self, found: &str) -> bool {
        match self {
            Self::Exactly(required) => found == required,
            Self::AtLeast(least) => found.parse().is_ok_and(|found: u64| found >= *least),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(required) => f.write_str(required),
            Self::AtLeast(least) => write!(f, "at least {least}"),
        }
    }
}

/// Returns how many replicas must be in sync. With fewer than three replicas, requiring two would stop all
/// writes whenever a broker restarts.
pub fn in_sync_replicas(replicas: u32) -> u64 {
    if replicas > 2 { 2 } else { 1 }
}

pub fn requirements(topic: &TopicSpec, replicas: u32) -> Vec<(&'static str, Requirement)> {
    let exactly = |value: &str| Requirement::Exactly(value.into());
    let mut properties = vec![
        // An acknowledged record must outlast the broker that took it.
        ("min.insync.replicas", Requirement::AtLeast(in_sync_replicas(replicas))),
        ("unclean.leader.election.enable", exactly("false")),
        // Facts that a broker refuses for their size would stall the fold.
        ("max.message.bytes", Requirement::AtLeast(BATCH_BYTES)),
        ("segment.bytes", Requirement::AtLeast(BATCH_BYTES)),
        // Only whole segments are deleted or compacted.
        ("segment.ms", exactly(&millis(DAY))),
        // Readers are built with no codec but lz4's.
        ("compression.type", exactly("producer")),
    ];
    match topic.retention {
        Some(retention) => properties.extend([
            ("cleanup.policy", exactly("delete")),
            ("retention.ms", exactly(&millis(retention))),
            ("retention.bytes", exactly("-1")),
        ]),
        // Without the lag, a quiet topic keeps what was erased or deleted for ever.
        None => properties.extend([
            ("cleanup.policy", exactly("compact")),
            ("max.compaction.lag.ms", exactly(&millis(DAY))),
        ]),
    }
    properties
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{KafkaSettings, Topic};

    #[test]
    fn one_replica_in_sync_is_enough_only_below_three_replicas() {
        let events = KafkaSettings::default().spec(Topic::Events);
        let takes = |replicas, found| {
            let all = requirements(&events, replicas);
            all.iter().any(|(key, required)| *key == "min.insync.replicas" && required.is_met_by(found))
        };
        assert!(takes(1, "1") && takes(3, "2") && takes(5, "3"));
        assert!(!takes(3, "1"));
    }
}
