//! How fjall is configured. A keyspace keeps the options that it was created with.

use std::path::Path;

use fjall::config::{CompressionPolicy, PartitioningPolicy, RestartIntervalPolicy};
use fjall::{CompressionType, Database, KeyspaceCreateOptions};

/// The operating system caches the files too, so this need hold little more than their indexes.
const CACHE_BYTES: u64 = 16 << 20;
const MEMTABLE_BYTES: u64 = 4 << 20;
/// Random keys are compacted again and again, so they are flushed less often than a log's.
const LOOKUP_MEMTABLE_BYTES: u64 = 16 << 20;
/// These keyspaces hold small values that are read one at a time, at random, and that hardly compress.
const LOOKUP_KEYSPACES: [&str; 2] = ["latest", "profiles"];

pub fn open_database(path: &Path) -> fjall::Result<Database> {
    Database::builder(path)
        // With several workers, the first spins while the others compact.
        .worker_threads(1)
        .cache_size(CACHE_BYTES)
        .journal_compression(CompressionType::None)
        .max_journaling_size(128 << 20)
        .open()
}

pub fn for_keyspace(name: &str) -> KeyspaceCreateOptions {
    if !LOOKUP_KEYSPACES.contains(&name) {
        return KeyspaceCreateOptions::default().max_memtable_size(MEMTABLE_BYTES);
    }
    partitioned(KeyspaceCreateOptions::default())
        .max_memtable_size(LOOKUP_MEMTABLE_BYTES)
        .data_block_compression_policy(CompressionPolicy::disabled())
        .data_block_restart_interval_policy(RestartIntervalPolicy::all(1))
}

/// A large table's whole index or filter does not fit the cache, and would be read again for each lookup.
fn partitioned(options: KeyspaceCreateOptions) -> KeyspaceCreateOptions {
    options
        .index_block_partitioning_policy(PartitioningPolicy::new([false, true]))
        .filter_block_partitioning_policy(PartitioningPolicy::new([false, true]))
}

/// Returns the options of a keyspace that is filled by ingestion, which writes every table as if for level 1.
/// By default that level is not compressed, and a lookup in it loads a table's whole index and filter.
pub fn for_ingested_keyspace(name: &str) -> KeyspaceCreateOptions {
    if LOOKUP_KEYSPACES.contains(&name) {
        return for_keyspace(name);
    }
    partitioned(for_keyspace(name))
        .data_block_compression_policy(CompressionPolicy::new([CompressionType::None, CompressionType::Lz4]))
}
