//! Reads batches from Kafka, and notices any record that would be skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures::FutureExt;
use rdkafka::consumer::Consumer;
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message, Offset, TopicPartitionList};
use tokio::time::{Instant, timeout_at};
use vitrine_domain::{Error, ErrorKind, Result, Time};

use super::checkpoints::Checkpoints;
use super::client::unavailable;
use super::connection::Connection;
use super::consumer::{self, AssignmentChange, Stream};
use super::heads::HeadWatcher;
use super::metadata::{self, MetadataClient};
use crate::{Batch, Entry, POLL, Positions, Reader, Topic};

const BATCH_BYTES: usize = 1 << 20;
const BATCH_RECORDS: usize = 4_096;

pub struct KafkaReader {
    stream: Stream,
    metadata: MetadataClient,
    heads: HeadWatcher,
    topic: Topic,
    name: String,
    partitions: u32,
    /// Holds the next offset of each partition that this reader has. It is `None` for a partition that the
    /// group has just assigned, until the reader has looked it up.
    next: BTreeMap<u32, Option<u64>>,
    /// Entries wait here until they are delivered, so that a call that fails or is cancelled loses nothing.
    received: Vec<Entry>,
    /// Only a member of the group has checkpoints.
    checkpoints: Option<Checkpoints>,
    /// Holds the offset that this member last wrote to the checkpoints, by partition.
    saved: BTreeMap<u32, u64>,
    /// Whether records that the reader needs have expired. A member goes on once an operator has skipped
    /// them.
    needs_expired_records: bool,
    /// This is set once the log has lost its end. New records would only hide that, so the error stays.
    truncation: Option<Error>,
}

impl KafkaReader {
    pub async fn from(connection: &Connection, topic: Topic, from: Positions) -> Result<Self> {
        let stream = consumer::standalone(&connection.settings, connection.config.clone()).await?;
        let list = metadata::partition_list(&connection.settings.spec(topic), |partition| {
            Offset::Offset(from.get(partition) as i64)
        })?;
        let stream =
            vitrine_runtime::blocking(move || stream.assign(&list).map(|()| stream).map_err(unavailable));
        let mut reader = Self::new(connection, topic, stream.await?).await?;
        reader.next =
            (0..reader.partitions).map(|partition| (partition, Some(from.get(partition)))).collect();
        Ok(reader)
    }

    pub async fn member(connection: &Connection) -> Result<Self> {
        let stream = consumer::member(&connection.settings, connection.config.clone()).await?;
        let mut reader = Self::new(connection, Topic::Events, stream).await?;
        reader.checkpoints = Some(Checkpoints { connection: connection.clone() });
        reader.stream.subscribe(&[&reader.name]).map_err(unavailable)?;
        Ok(reader)
    }

    async fn new(connection: &Connection, topic: Topic, stream: Stream) -> Result<Self> {
        Ok(Self {
            stream,
            metadata: connection.metadata.clone(),
            heads: HeadWatcher::watch(connection.metadata.clone(), topic).await?,
            topic,
            name: connection.settings.name(topic),
            partitions: connection.settings.partitions_of(topic),
            next: BTreeMap::new(),
            received: Vec::new(),
            checkpoints: None,
            saved: BTreeMap::new(),
            needs_expired_records: false,
            truncation: None,
        })
    }

    /// Waits for a first record, then takes those that have come with it.
    async fn receive(&mut self) {
        let deadline = Instant::now() + POLL;
        let mut bytes: usize = self.received.iter().map(|entry| entry.payload.len()).sum();
        while bytes < BATCH_BYTES && self.received.len() < BATCH_RECORDS {
            let event = if self.received.is_empty() {
                timeout_at(deadline, self.stream.recv()).await.ok()
            } else {
                self.stream.recv().now_or_never()
            };
            // librdkafka logs its errors and retries by itself.
            let event = event.map(|event| event.ok().as_ref().map(entry));
            self.apply_assignment_changes();
            let Some(entry) = event else { return };
            bytes += entry.as_ref().map_or(0, |entry| entry.payload.len());
            self.received.extend(entry);
            tokio::task::coop::consume_budget().await;
        }
    }

    fn apply_assignment_changes(&mut self) {
        for AssignmentChange { partition, is_assigned } in self.stream.context().0.lock().drain(..) {
            self.received.retain(|entry| entry.partition != partition);
            self.saved.remove(&partition);
            if is_assigned {
                self.next.insert(partition, None);
            } else {
                self.next.remove(&partition);
            }
        }
    }

    async fn look_up_new_offsets(&mut self) -> Result<()> {
        let Some(checkpoints) = &self.checkpoints else { return Ok(()) };
        if self.next.is_empty() {
            // A member that cannot reach its group would otherwise look like one with nothing to do.
            self.metadata.commits().await?;
        } else if self.next.values().any(Option::is_none) {
            let resume = checkpoints.resume().await?;
            for (partition, next) in &mut self.next {
                next.get_or_insert(resume.get(*partition));
            }
        }
        Ok(())
    }

    fn offsets(&self) -> impl Iterator<Item = (u32, u64)> {
        self.next.iter().filter_map(|(partition, next)| Some((*partition, (*next)?)))
    }

    /// Whether the received offsets jump, or no record came although the head is somewhere else.
    fn is_out_of_sequence(&self, since: Time) -> Result<bool> {
        if self.received.is_empty() {
            let head = self.heads.latest()?;
            let differs = |(partition, next)| head.positions.get(partition) != next;
            return Ok(head.asked_at >= since && self.offsets().any(differs));
        }
        let mut next: BTreeMap<u32, u64> = self.offsets().collect();
        Ok(self.received.iter().any(|entry| {
            let expected = next.insert(entry.partition, entry.offset + 1).unwrap_or(0);
            entry.offset < expected || entry.offset > expected && !self.topic.is_compacted()
        }))
    }

    /// Fails unless the log still has every record that this reader needs.
    async fn check_bounds(&mut self) -> Result<()> {
        let (start, head) =
            tokio::try_join!(self.metadata.start(self.topic), self.metadata.head(self.topic))?;
        for (partition, mut next) in self.offsets().collect::<Vec<_>>() {
            let start = start.get(partition);
            let head = head.get(partition);
            if let Some(checkpoints) = self.checkpoints.as_ref().filter(|_| next < start) {
                next = next.max(checkpoints.read().await?.get(partition));
            }
            let failure = |advice: &str| {
                let why = format!(
                    "partition {partition} of {} holds offsets {start} to {head}, and records from {next} are needed{advice}",
                    self.name
                );
                Error::new(ErrorKind::FailedPrecondition, why)
            };
            if next > head {
                let error = failure(": Kafka has lost records, so restore a backup under a new topic_prefix");
                return Err(self.truncation.insert(error).clone());
            }
            if next < start && !self.topic.is_compacted() {
                self.needs_expired_records = true;
                let advice = ": they have expired, and `vitrine skip-expired-events` goes on without them";
                return Err(failure(if self.checkpoints.is_some() { advice } else { "" }));
            }
            self.next.insert(partition, Some(next.max(start)));
        }
        self.needs_expired_records = false;
        Ok(())
    }

    /// Seeks past the events that are already folded. Without a commit, librdkafka starts at the oldest
    /// event, and folding those again would bring back the profiles of a shop that has since been deleted.
    fn skip_folded_events(&mut self) -> Result<()> {
        if self.checkpoints.is_none() {
            return Ok(());
        }
        let next: BTreeMap<u32, u64> = self.offsets().collect();
        let is_folded = |entry: &&Entry| next.get(&entry.partition).is_some_and(|next| entry.offset < *next);
        let behind: BTreeSet<u32> = self.received.iter().filter(is_folded).map(|it| it.partition).collect();
        for partition in behind {
            // With no time to wait, the seek is only begun. What was fetched before it is dropped.
            let offset = Offset::Offset(next[&partition] as i64);
            self.stream.seek(&self.name, partition as i32, offset, Duration::ZERO).map_err(unavailable)?;
            self.received.retain(|entry| entry.partition != partition);
        }
        Ok(())
    }

    /// Writes the checkpoints. They go before the commit, so that they cover whatever anyone has seen to be
    /// folded.
    async fn save_checkpoints(&mut self) -> Result<()> {
        let Some(checkpoints) = &self.checkpoints else { return Ok(()) };
        let has_moved = |(partition, next): &(u32, u64)| self.saved.get(partition).unwrap_or(&0) < next;
        let moved: Vec<(u32, u64)> = self.offsets().filter(has_moved).collect();
        checkpoints.write(moved.iter().copied()).await?;
        self.saved.extend(moved);
        Ok(())
    }

    /// Returns the received entries as a batch. Compaction spares a partition's last record, so the position
    /// passes every gap.
    fn deliver(&mut self) -> Batch {
        let mut entries = std::mem::take(&mut self.received);
        self.next.extend(entries.iter().map(|entry| (entry.partition, Some(entry.offset + 1))));
        entries.retain(|entry| !entry.payload.is_empty());
        let head = self.heads.latest().map(|head| head.positions).unwrap_or_default();
        let mut batch = Batch { entries, ..Batch::default() };
        for (partition, next) in self.offsets() {
            batch.position.advance(partition, next);
            batch.lag += head.get(partition).saturating_sub(next);
        }
        // A member cannot speak for the partitions of others.
        if self.next.len() == self.partitions as usize {
            batch.complete_until = self.heads.complete_until(&batch.position);
        }
        batch
    }
}

fn entry(message: &BorrowedMessage) -> Entry {
    let copy = |bytes: Option<&[u8]>| Bytes::copy_from_slice(bytes.unwrap_or_default());
    let partition = message.partition() as u32;
    let offset = message.offset() as u64;
    Entry { partition, offset, key: copy(message.key()), payload: copy(message.payload()) }
}

#[async_trait]
impl Reader for KafkaReader {
    async fn next(&mut self) -> Result<Batch> {
        if let Some(error) = &self.truncation {
            return Err(error.clone());
        }
        if self.needs_expired_records {
            self.check_bounds().await?;
        }
        let started = Time::now();
        self.receive().await;
        self.look_up_new_offsets().await?;
        if self.is_out_of_sequence(started)? {
            self.check_bounds().await?;
            self.skip_folded_events()?;
        }
        Ok(self.deliver())
    }

    async fn commit(&mut self) -> Result<()> {
        self.apply_assignment_changes();
        self.save_checkpoints().await?;
        let mut list = TopicPartitionList::new();
        for (partition, next) in self.offsets() {
            let offset = Offset::Offset(next as i64);
            list.add_partition_offset(&self.name, partition as i32, offset).map_err(Error::internal)?;
        }
        if list.count() == 0 { Ok(()) } else { self.stream.store_offsets(&list).map_err(unavailable) }
    }
}
