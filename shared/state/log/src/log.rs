//! The traits of a log and its readers, and the records that pass through them.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use vitrine_domain::{Result, Time};
use vitrine_records::{Convert, Durable, always_present, enumeration, pb};

/// Writers keep a record's payload under this size, which is below Kafka's default limit.
pub const RECORD_BYTES: usize = 990_000;

/// The longest chain of messages is a sign-in, its transfer, an order's new link, and the order's state.
const FOLD_ROUNDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topic {
    /// Holds shoppers' events, partitioned by shopper. Its records expire.
    Events,
    /// Holds what events mean for the shop, in as many partitions as events have. Its records expire.
    Facts,
    /// Holds products, stock and what goes with them, in one compacted partition.
    Catalog,
    /// Holds shops, keys and merchandising, in one compacted partition.
    Settings,
    /// Holds the records that could not be decoded, in one compacted partition. Its records expire.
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

/// A record that is to be appended.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub partition: u32,
    /// A record of a compacted topic needs a key.
    pub key: Vec<u8>,
    /// An empty payload deletes the key. Readers never see such a record.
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

/// A record that has been read, with its offset.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub partition: u32,
    pub offset: u64,
    pub key: Bytes,
    pub payload: Bytes,
}

/// Holds the next offset of each partition. A partition that is left out is at 0.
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

    /// Whether these positions have reached `other` in every partition.
    pub fn covers(&self, other: &Self) -> bool {
        (0..).zip(&other.0).all(|(partition, offset)| self.get(partition) >= *offset)
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}

#[derive(Debug, Default)]
pub struct Batch {
    /// The entries are in offset order within each partition.
    pub entries: Vec<Entry>,
    /// The reader's position after these entries.
    pub position: Positions,
    /// The number of records that are known to lie beyond `position`.
    pub lag: u64,
    /// If this is set, every record that was acknowledged before this time has now been read.
    pub complete_until: Option<Time>,
}

#[async_trait]
pub trait Log: Send + Sync {
    fn partitions(&self, topic: Topic) -> u32;

    /// Returns once the records are durable, with the positions after them. Those of one partition
    /// keep their order. After an error, any of them may or may not be in the log.
    async fn append(&self, topic: Topic, records: Vec<Record>) -> Result<Positions>;

    /// Appends like [`Self::append`], but may use a disk's reserve. It is for the few writes whose refusal
    /// would do harm: stock, erasures and revocations.
    async fn append_urgent(&self, topic: Topic, records: Vec<Record>) -> Result<Positions> {
        self.append(topic, records).await
    }

    /// Fails if the log is known to refuse what [`Self::append`] is given.
    async fn check_writable(&self) -> Result<()> {
        Ok(())
    }

    /// Returns the positions after the last durable records.
    async fn head(&self, topic: Topic) -> Result<Positions>;

    /// Returns the positions of the oldest records that have not expired.
    async fn start(&self, topic: Topic) -> Result<Positions>;

    /// Reads every partition. If records after `from` have expired or been trimmed from a topic
    /// that is not compacted, reading fails with `FailedPrecondition`.
    async fn read(&self, topic: Topic, from: Positions) -> Result<Box<dyn Reader>>;

    /// Joins the consumer group that folds events. Each partition has one reader in the group at a time,
    /// which starts where the group last committed.
    async fn join(&self) -> Result<Box<dyn Reader>>;

    /// Returns once the group that folds events has committed up to `positions`.
    async fn folded(&self, positions: &Positions) -> Result<()>;

    /// Returns once every event so far is folded, and so is every message that has followed from one.
    async fn settled(&self) -> Result<()> {
        let mut folded = None;
        for _ in 0..FOLD_ROUNDS {
            let head = self.head(Topic::Events).await?;
            if folded.as_ref() == Some(&head) {
                break;
            }
            self.folded(&head).await?;
            folded = Some(head);
        }
        Ok(())
    }

    /// Says that a snapshot holds the first `count` facts, so that they may expire.
    async fn release_facts(&self, count: u64) -> Result<()>;
}

#[async_trait]
pub trait Reader: Send {
    /// Waits at most [`POLL`] for records. After an error it can be called again.
    async fn next(&mut self) -> Result<Batch>;

    /// Records that everything returned so far has been processed. Only a member of the group may call it.
    async fn commit(&mut self) -> Result<()>;
}

/// The longest that [`Reader::next`] waits for records.
pub const POLL: Duration = Duration::from_secs(1);
