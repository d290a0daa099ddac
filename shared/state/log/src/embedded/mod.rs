//! The log of a single process: one partition per topic, in the embedded store.

mod salvage;

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::watch;
use vitrine_domain::{Error, ErrorKind, Result, Time, format};
use vitrine_runtime::blocking;
use xxhash_rust::xxh3::xxh3_128;

use crate::store::{Keyspace, Snapshot};
use crate::{Batch, Entry, Log, POLL, Positions, Priority, Reader, Record, Store, Topic, store_error};

const BATCH_BYTES: usize = 1 << 20;
/// A long append is written in batches of this size, so that other writers wait for no more than one batch.
const RECORDS_PER_WRITE: usize = 32;
const FOLDED_KEY: &str = "folded";
const RELEASED_KEY: &str = "facts-released";

#[derive(Clone)]
pub struct EmbeddedLog(Arc<Shared>);

struct Shared {
    store: Store,
    /// Holds named offsets: each topic's head and start, and how far events are folded.
    offsets: Keyspace,
    /// Holds the offset of each key's latest record, under a hash that is short enough for fjall to keep
    /// inline.
    latest: Keyspace,
    topics: Vec<TopicState>,
    /// Holds each topic's head, including the writes that are not yet durable.
    written: Mutex<[u64; Topic::ALL.len()]>,
    syncing: Mutex<()>,
    folded: watch::Sender<u64>,
}

struct TopicState {
    records: Keyspace,
    durable: watch::Sender<u64>,
}

struct Fetched {
    entries: Vec<Entry>,
    /// The offset after the entries.
    next: u64,
    head: u64,
}

/// A stored record is its arrival time, its key and its payload.
type StoredRecord<'a> = (Time, &'a [u8], &'a [u8]);

impl EmbeddedLog {
    pub fn open(store: Store) -> Result<Self> {
        crate::handover::enable();
        let offsets = store.keyspace("marks")?;
        let mut written = [0; Topic::ALL.len()];
        let mut topics = Vec::new();
        for topic in Topic::ALL {
            written[topic as usize] = offset_at(&offsets, head_key(topic))?.unwrap_or(0);
            let durable = watch::Sender::new(written[topic as usize]);
            topics.push(TopicState { records: store.keyspace(topic.name())?, durable });
        }
        Ok(Self(Arc::new(Shared {
            folded: watch::Sender::new(offset_at(&offsets, FOLDED_KEY)?.unwrap_or(0)),
            latest: store.keyspace("latest")?,
            written: Mutex::new(written),
            syncing: Mutex::new(()),
            store,
            offsets,
            topics,
        })))
    }

    /// Drops the folded events, the released facts and the rejects that arrived before `cutoff`. It blocks.
    pub fn expire(&self, cutoff: Time) -> Result<()> {
        let folded = *self.0.folded.borrow();
        self.0.trim(Topic::Events, folded, cutoff)?;
        self.0.trim(Topic::Facts, offset_at(&self.0.offsets, RELEASED_KEY)?.unwrap_or(0), cutoff)?;
        self.0.trim(Topic::Rejects, u64::MAX, cutoff)
    }

    async fn append_as(&self, priority: Priority, topic: Topic, records: Vec<Record>) -> Result<Positions> {
        if records.is_empty() {
            return Ok(Positions::default());
        }
        let log = self.0.clone();
        Ok(Positions(vec![blocking(move || log.append(priority, topic, &records)).await?]))
    }

    fn reader(&self, topic: Topic, offset: u64) -> Box<dyn Reader> {
        let durable = self.0.topics[topic as usize].durable.subscribe();
        Box::new(EmbeddedReader { log: self.0.clone(), topic, offset, durable })
    }
}

fn head_key(topic: Topic) -> String {
    format!("{}-head", topic.name())
}

fn start_key(topic: Topic) -> String {
    format!("{}-start", topic.name())
}

fn latest_key(topic: Topic, key: &[u8]) -> Vec<u8> {
    [&[topic as u8][..], &xxh3_128(key).to_be_bytes()].concat()
}

fn offset_from(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |offset, byte| offset << 8 | u64::from(*byte))
}

fn offset_at(keyspace: &Keyspace, key: impl AsRef<[u8]>) -> Result<Option<u64>> {
    Ok(keyspace.get(key).map_err(store_error)?.map(|bytes| offset_from(&bytes)))
}

impl Shared {
    fn append(&self, priority: Priority, topic: Topic, records: &[Record]) -> Result<u64> {
        self.store.check_space(priority)?;
        let head = records.chunks(RECORDS_PER_WRITE).try_fold(0, |_, part| self.write(topic, part))?;
        self.sync(&self.topics[topic as usize], head).map(|()| head)
    }

    /// Writes the records as one batch, and returns the head after them.
    fn write(&self, topic: Topic, records: &[Record]) -> Result<u64> {
        let state = &self.topics[topic as usize];
        let mut written = self.written.lock();
        let first = written[topic as usize];
        let now = Time::now();
        let mut batch = self.store.batch();
        // fjall leaves the order of two writes to one key within a batch open, so each is written once.
        let mut keys = std::collections::HashSet::new();
        for (index, record) in records.iter().enumerate().rev() {
            let offset = (first + index as u64).to_be_bytes();
            if topic.is_compacted() {
                if !keys.insert(&record.key) {
                    continue;
                }
                let key = latest_key(topic, &record.key);
                if let Some(replaced) = offset_at(&self.latest, &key)? {
                    batch.remove(&state.records, replaced.to_be_bytes());
                }
                if record.payload.is_empty() {
                    batch.remove(&self.latest, key);
                    continue;
                }
                batch.insert(&self.latest, key, offset);
            }
            let key = serde_bytes::Bytes::new(&record.key);
            let payload = serde_bytes::Bytes::new(&record.payload);
            batch.insert(&state.records, offset, format::encode(&(now, key, payload)));
        }
        let head = first + records.len() as u64;
        batch.insert(&self.offsets, head_key(topic), head.to_be_bytes());
        batch.commit().map_err(store_error)?;
        written[topic as usize] = head;
        Ok(head)
    }

    /// Makes the topic durable up to `head`. This is a group commit: one fsync serves every write before it.
    fn sync(&self, state: &TopicState, head: u64) -> Result<()> {
        let _syncing = self.syncing.lock();
        if *state.durable.borrow() < head {
            let written = *self.written.lock();
            self.store.sync()?;
            for (state, head) in self.topics.iter().zip(written) {
                state.durable.send_if_modified(|durable| std::mem::replace(durable, head) != head);
            }
        }
        Ok(())
    }

    /// Returns a snapshot of the store, and the topic's durable head in it. A write removes the record that
    /// it replaces, so a compacted topic is read up to its last write, or a key could be missing.
    fn view(&self, topic: Topic) -> (Snapshot, u64) {
        let state = &self.topics[topic as usize];
        let (view, written) = {
            let written = self.written.lock();
            (self.store.snapshot(), written[topic as usize])
        };
        let durable = *state.durable.borrow();
        if topic.is_compacted() && durable < written {
            // The writer is told if this fails. Readers go on, or stock would never be confirmed again.
            let _ = self.sync(state, written);
            return (view, written);
        }
        (view, durable.min(written))
    }

    /// Reads about [`BATCH_BYTES`] of entries, starting at the offset `from`.
    fn read(&self, topic: Topic, from: u64) -> Result<Fetched> {
        let mut entries = Vec::new();
        let mut bytes = 0;
        let (view, head) = self.view(topic);
        if head < from {
            let why = format!("the {} log ends at {head}, before a snapshot made at {from}", topic.name());
            return Err(Error::new(ErrorKind::FailedPrecondition, why));
        }
        let range = view.range(&self.topics[topic as usize].records, from.to_be_bytes()..head.to_be_bytes());
        let start = offset_at(&self.offsets, start_key(topic))?.unwrap_or(0);
        if from < start && !topic.is_compacted() {
            let why =
                format!("the {} log starts at {start}, and records from {from} are needed", topic.name());
            return Err(Error::new(ErrorKind::FailedPrecondition, why));
        }
        for pair in range.map_err(store_error)? {
            let (offset, value) = pair.map_err(store_error)?;
            let offset = offset_from(&offset);
            if bytes >= BATCH_BYTES {
                return Ok(Fetched { entries, next: offset, head });
            }
            let (_, key, payload): StoredRecord = format::decode(&value)?;
            bytes += value.len();
            let key = Bytes::copy_from_slice(key);
            let payload = Bytes::copy_from_slice(payload);
            entries.push(Entry { partition: 0, offset, key, payload });
        }
        Ok(Fetched { entries, next: head, head })
    }

    fn trim(&self, topic: Topic, before: u64, arrived_before: Time) -> Result<()> {
        self.store.check_space(Priority::Urgent)?;
        let records = &self.topics[topic as usize].records;
        let mut start = offset_at(&self.offsets, start_key(topic))?.unwrap_or(0);
        let mut batch = self.store.batch();
        for pair in
            records.range(start.min(before).to_be_bytes()..before.to_be_bytes()).map_err(store_error)?
        {
            let (offset, value) = pair.map_err(store_error)?;
            if format::decode::<Time>(&value)? >= arrived_before {
                break;
            }
            start = offset_from(&offset) + 1;
            batch.remove(records, offset);
        }
        batch.insert(&self.offsets, start_key(topic), start.to_be_bytes());
        batch.commit().map_err(store_error)
    }
}

#[async_trait]
impl Log for EmbeddedLog {
    fn partitions(&self, _: Topic) -> u32 {
        1
    }

    async fn append(&self, topic: Topic, records: Vec<Record>) -> Result<Positions> {
        let is_derived = matches!(topic, Topic::Facts | Topic::Rejects);
        self.append_as(if is_derived { Priority::Urgent } else { Priority::Normal }, topic, records).await
    }

    async fn append_urgent(&self, topic: Topic, records: Vec<Record>) -> Result<Positions> {
        self.append_as(Priority::Urgent, topic, records).await
    }

    async fn check_writable(&self) -> Result<()> {
        let store = self.0.store.clone();
        blocking(move || store.check_writable(Priority::Normal)).await
    }

    async fn head(&self, topic: Topic) -> Result<Positions> {
        Ok(Positions(vec![*self.0.topics[topic as usize].durable.borrow()]))
    }

    async fn start(&self, topic: Topic) -> Result<Positions> {
        Ok(Positions(vec![offset_at(&self.0.offsets, start_key(topic))?.unwrap_or(0)]))
    }

    async fn read(&self, topic: Topic, from: Positions) -> Result<Box<dyn Reader>> {
        Ok(self.reader(topic, from.get(0)))
    }

    async fn join(&self) -> Result<Box<dyn Reader>> {
        Ok(self.reader(Topic::Events, *self.0.folded.borrow()))
    }

    /// Fails if the fold cannot store its work.
    async fn folded(&self, positions: &Positions) -> Result<()> {
        let mut folded = self.0.folded.subscribe();
        while tokio::time::timeout(POLL, folded.wait_for(|offset| *offset >= positions.get(0))).await.is_err()
        {
            let store = self.0.store.clone();
            blocking(move || store.check_writable(Priority::Urgent)).await?;
        }
        Ok(())
    }

    async fn release_facts(&self, count: u64) -> Result<()> {
        let log = self.0.clone();
        blocking(move || {
            log.store.check_space(Priority::Urgent)?;
            log.offsets.insert(RELEASED_KEY, count.to_be_bytes()).map_err(store_error)
        })
        .await
    }
}

struct EmbeddedReader {
    log: Arc<Shared>,
    topic: Topic,
    offset: u64,
    durable: watch::Receiver<u64>,
}

#[async_trait]
impl Reader for EmbeddedReader {
    async fn next(&mut self) -> Result<Batch> {
        let log = self.log.clone();
        let topic = self.topic;
        let from = self.offset;
        let _ = tokio::time::timeout(POLL, self.durable.wait_for(|head| *head > from)).await;
        let now = Time::now();
        let head = *self.durable.borrow();
        // With nothing new the store is not asked, so a writer that is stuck in it stalls no reader.
        let Fetched { entries, next, head } = if head == from {
            Fetched { entries: Vec::new(), next: head, head }
        } else {
            blocking(move || log.read(topic, from)).await?
        };
        self.offset = next;
        let complete_until = (next == head).then_some(now);
        Ok(Batch { entries, position: Positions(vec![next]), lag: head - next, complete_until })
    }

    /// A commit needs no fsync, since the journal keeps its order and a replay changes nothing.
    async fn commit(&mut self) -> Result<()> {
        let log = self.log.clone();
        let offset = self.offset;
        if *log.folded.borrow() == offset {
            return Ok(());
        }
        blocking(move || {
            log.store.check_space(Priority::Urgent)?;
            log.offsets.insert(FOLDED_KEY, offset.to_be_bytes()).map_err(store_error)?;
            log.folded.send_replace(offset);
            Ok(())
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::Number;
    use crate::contract::{self, drain};

    fn open(folder: &tempfile::TempDir) -> EmbeddedLog {
        EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap()
    }

    #[tokio::test]
    async fn keeps_the_contract() {
        let folder = tempfile::tempdir().unwrap();
        contract::check(&open(&folder)).await;
    }

    #[tokio::test]
    async fn compacts_by_key_and_keeps_offsets_across_a_restart() {
        let folder = tempfile::tempdir().unwrap();
        let log = open(&folder);
        let first = vec![
            Record::keyed("a", &Number(1)),
            Record::keyed("b", &Number(2)),
            Record::keyed("b", &Number(3)),
        ];
        log.append(Topic::Catalog, first).await.unwrap();
        log.append(Topic::Catalog, vec![Record::keyed("c", &Number(4)), Record::deletion("a")])
            .await
            .unwrap();
        drop(log);

        let log = open(&folder);
        let entries = drain(log.read(Topic::Catalog, Positions::default()).await.unwrap().as_mut()).await;
        assert_eq!(entries.iter().map(|entry| entry.offset).collect::<Vec<_>>(), [2, 3]);
        assert_eq!(log.head(Topic::Catalog).await.unwrap(), Positions(vec![5]));
    }

    #[tokio::test]
    async fn only_folded_events_expire_and_a_reader_left_behind_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let log = open(&folder);
        log.append(Topic::Events, vec![Record::to_partition(0, &Number(1))]).await.unwrap();
        let mut member = log.join().await.unwrap();
        member.next().await.unwrap();
        member.commit().await.unwrap();
        log.append(Topic::Events, vec![Record::to_partition(0, &Number(2))]).await.unwrap();

        log.expire(Time(i64::MAX)).unwrap();

        assert_eq!(drain(log.join().await.unwrap().as_mut()).await.len(), 1);
        let mut behind = log.read(Topic::Events, Positions::default()).await.unwrap();
        assert_eq!(behind.next().await.unwrap_err().kind, ErrorKind::FailedPrecondition);
    }
}
