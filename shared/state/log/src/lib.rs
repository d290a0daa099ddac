//! Durable logs, through which everything that changes passes, and snapshots.

#[cfg(feature = "cluster")]
mod bucket;
#[cfg(test)]
mod contract;
mod embedded;
mod folder;
mod follow;
mod integrity;
#[cfg(feature = "cluster")]
mod kafka;
mod rejects;
mod room;
mod scan;
mod sealed;
mod snapshots;
mod store;

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use vitrine_domain::{Result, Time};
use vitrine_records::{Convert, Durable, always_present, enumeration, pb};

#[cfg(feature = "cluster")]
pub use bucket::BucketSettings;
pub use embedded::EmbeddedLog;
pub use folder::{is_data_folder, remove_unfinished_snapshots};
pub use follow::{Decoded, Follower, Progress, SetAside, follow};
pub use integrity::{Damage, Inspection, Remedy, RequiredSnapshot, RequiredSnapshots, Salvage};
#[cfg(feature = "cluster")]
pub use kafka::{KafkaLog, KafkaSasl, KafkaSettings, KafkaTls};
pub use rejects::{list_rejects, replay_rejects};
pub use room::Priority;
pub use scan::Scan;
pub use sealed::{seal, unseal};
pub use snapshots::Snapshots;
pub use store::{Store, store_error};

/// Writers keep a record's payload under this, which is below Kafka's default limit.
pub const RECORD_BYTES: usize = 990_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topic {
    /// Partitioned by shopper. Records expire.
    Events,
    /// As many partitions as events. Records go once snapshots hold them.
    Facts,
    /// Products, stock and what goes with them: one partition, compacted.
    Catalog,
    /// One partition, compacted.
    Settings,
    /// Records that could not be decoded: one partition, compacted. Records expire.
    Rejects,
}

enumeration!(Topic => Topic { Events, Facts, Catalog, Settings, Rejects });

impl Topic {
    pub const ALL: [Self; 5] = [Self::Events, Self::Facts, Self::Catalog, Self::Settings, Self::Rejects];

    pub fn name(self) -> &'static str {
        match self {
            Self::Events => "events",
            Self::Facts => "facts",
            Self::Catalog => "catalog",
            Self::Settings => "settings",
            Self::Rejects => "rejects",
        }
    }

    /// Whether a record may replace earlier ones with its key.
    pub fn is_compacted(self) -> bool {
        !matches!(self, Self::Events | Self::Facts)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub partition: u32,
    /// Compacted topics need one.
    pub key: Vec<u8>,
    /// Empty to delete the key. Readers never see such a record.
    pub payload: Vec<u8>,
}

impl Record {
    pub fn to_partition(partition: u32, value: &impl Durable) -> Self {
        Self { partition, key: Vec::new(), payload: value.encode() }
    }

    pub fn keyed(key: impl Into<Vec<u8>>, value: &impl Durable) -> Self {
        Self { partition: 0, key: key.into(), payload: value.encode() }
    }

    pub fn deletion(key: impl Into<Vec<u8>>) -> Self {
        Self { partition: 0, key: key.into(), payload: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub partition: u32,
    pub offset: u64,
    pub key: Bytes,
    pub payload: Bytes,
}

/// For each partition, the offset that comes next. A partition that is left out is at 0.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Positions(pub Vec<u64>);

impl Convert<pb::Positions> for Positions {
    fn to_proto(&self) -> pb::Positions {
        pb::Positions { offsets: self.0.clone() }
    }

    fn from_proto(proto: pb::Positions) -> Result<Self> {
        Ok(Self(proto.offsets))
    }
}

always_present!(Positions => Positions);

impl Positions {
    pub fn get(&self, partition: u32) -> u64 {
        self.0.get(partition as usize).copied().unwrap_or(0)
    }

    pub fn advance(&mut self, partition: u32, next_offset: u64) {
        let index = partition as usize;
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] = self.0[index].max(next_offset);
    }

    pub fn covers(&self, other: &Self) -> bool {
        (0..).zip(&other.0).all(|(partition, offset)| self.get(partition) >= *offset)
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}

#[derive(Debug, Default)]
pub struct Batch {
    /// In offset order within each partition.
    pub entries: Vec<Entry>,
    /// Where the reader is after them.
    pub position: Positions,
    /// Records known to lie beyond `position`.
    pub lag: u64,
    /// If set: every record acknowledged before this moment has now been read.
    pub complete_until: Option<Time>,
}

#[async_trait]
pub trait Log: Send + Sync {
    fn partitions(&self, topic: Topic) -> u32;

    /// Returns once the records are durable, with the positions after them. Those of one partition
    /// keep their order. After an error, any of them may or may not be in the log.
    async fn append(&self, topic: Topic, records: Vec<Record>) -> Result<Positions>;

    /// Like [`Self::append`], but it may use a disk's reserve. It is for the few writes whose refusal would
    /// do harm: stock, erasures and revocations.
    async fn append_urgent(&self, topic: Topic, records: Vec<Record>) -> Result<Positions> {
        self.append(topic, records).await
    }

    /// Fails if the log is known to refuse what [`Self::append`] is given.
    async fn check_writable(&self) -> Result<()> {
        Ok(())
    }

    /// The positions after the last durable records.
    async fn head(&self, topic: Topic) -> Result<Positions>;

    /// Reads every partition. If records after `from` have expired or been trimmed from a topic
    /// that is not compacted, reading fails with `FailedPrecondition`.
    async fn read(&self, topic: Topic, from: Positions) -> Result<Box<dyn Reader>>;

    /// Joins the group that folds events. Each partition has one reader in the group at a time, which
    /// starts where the group last committed.
    async fn join(&self) -> Result<Box<dyn Reader>>;

    /// Returns once that group has committed up to `positions`.
    async fn folded(&self, positions: &Positions) -> Result<()>;

    /// Says that the first `count` facts are no longer needed. A log may keep them longer.
    async fn release_facts(&self, count: u64) -> Result<()>;
}

#[async_trait]
pub trait Reader: Send {
    /// Waits at most [`POLL`] for records. After an error it can be called again.
    async fn next(&mut self) -> Result<Batch>;

    /// For a member of the group: everything returned so far is dealt with.
    async fn commit(&mut self) -> Result<()>;
}

pub const POLL: Duration = Duration::from_secs(1);
