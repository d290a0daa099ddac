//! Durable logs, through which everything that changes passes, and snapshots.

#[cfg(feature = "cluster")]
mod bucket;
mod compression;
#[cfg(test)]
mod contract;
mod damage;
mod disk;
mod embedded;
mod files;
mod folder;
mod follow;
mod generations;
mod handover;
mod integrity;
#[cfg(feature = "cluster")]
mod kafka;
mod log;
mod rejects;
mod scan;
mod seen_facts;
mod snapshots;
mod store;

#[cfg(feature = "cluster")]
pub use bucket::BucketSettings;
pub use compression::{compress, decompress};
pub use damage::{Damage, Remedy};
pub use disk::Priority;
pub use embedded::EmbeddedLog;
pub use folder::is_data_folder;
pub use follow::{Decoded, Follower, Progress, follow};
pub use generations::store_folder;
pub use handover::hand_over;
pub use integrity::{Inspection, RequiredSnapshot, RequiredSnapshots, Salvage};
#[cfg(feature = "cluster")]
pub use kafka::{KafkaLog, KafkaSasl, KafkaSettings, KafkaTls};
pub use log::{Batch, Entry, Log, POLL, Positions, RECORD_BYTES, Reader, Record, Topic};
pub use rejects::{RejectedRecord, list_rejects, replay_rejects};
pub use scan::Scan;
pub use seen_facts::SeenFacts;
pub use snapshots::{Snapshots, remove_unfinished_snapshots};
pub use store::{Keyspace, Pairs, Store, WriteBatch, store_error};
