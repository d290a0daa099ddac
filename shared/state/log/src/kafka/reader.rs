//! Reading batches, with no record skipped unnoticed.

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

use super::KafkaLog;
use super::checkpoints::Checkpoints;
use super::client::unavailable;
use super::consumer::{self, Move, Stream};
use super::heads::Heads;
use super::probe::{self, Probe};
use crate::{Batch, Entry, Log, POLL, Positions, Reader, Topic};

const BATCH_BYTES: usize = 1 << 20;
const BATCH_RECORDS: usize = 4_096;

pub struct KafkaReader {
    stream: Stream,
    probe: Probe,
    heads: Heads,
    topic: Topic,
    name: String,
    partitions: u32,
    /// The next offset of each partition that this reader has. A member must ask for a new one's.
    next: BTreeMap<u32, Option<u64>>,
    /// Kept here, so that a call that fails or is cancelled loses nothing.
    received: Vec<Entry>,
    /// Only a member has them.
    checkpoints: Option<Checkpoints>,
    /// What this member last wrote to the checkpoints, by partition.
    saved: BTreeMap<u32, u64>,
    /// Records that it needs have expired. A member goes on once they have been given up.
    is_behind_the_log: bool,
    /// The log has lost its end. New records would only hide that, so the error stays.
    truncation: Option<Error>,
}

impl KafkaReader {
    pub async fn from(log: &KafkaLog, topic: Topic, from: Positions) -> Result<Self> {
        let stream = consumer::alone(&log.settings, log.config.clone()).await?;
        let list =
            probe::list(&log.settings.spec(topic), |partition| Offset::Offset(from.get(partition) as i64))?;
        let stream =
            vitrine_runtime::blocking(move || stream.assign(&list).map(|()| stream).map_err(unavailable));
        let mut reader = Self::new(log, topic, stream.await?).await?;
        reader.next =
            (0..reader.partitions).map(|partition| (partition, Some(from.get(partition)))).collect();
        Ok(reader)
    }

    pub async fn member(log: &KafkaLog) -> Result<Self> {
        let stream = consumer::member(&log.settings, log.config.clone()).await?;
        let mut reader = Self::new(log, Topic::Events, stream).await?;
        reader.checkpoints = Some(log.checkpoints());
        reader.stream.subscribe(&[&reader.name]).map_err(unavailable)?;
        Ok(reader)
    }

    async fn new(log: &KafkaLog, topic: Topic, stream: Stream) -> Result<Self> {
        Ok(Self {
            stream,
            probe: log.probe.clone(),
            heads: Heads::watch(log.probe.clone(), topic).await?,
            topic,
            name: log.settings.name(topic),
            partitions: log.partitions(topic),
            next: BTreeMap::new(),
            received: Vec::new(),
            checkpoints: None,
            saved: BTreeMap::new(),
            is_behind_the_log: false,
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
            self.follow_moves();
            let Some(entry) = event else { return };
            bytes += entry.as_ref().map_or(0, |entry| entry.payload.len());
            self.received.extend(entry);
            tokio::task::coop::consume_budget().await;
        }
    }

    fn follow_moves(&mut self) {
        for Move { partition, gained } in self.stream.context().0.lock().drain(..) {
            self.received.retain(|entry| entry.partition != partition);
            self.saved.remove(&partition);
            if gained {
                self.next.insert(partition, None);
            } else {
                self.next.remove(&partition);
            }
        }
    }

    async fn ask_for_new_offsets(&mut self) -> Result<()> {
        let Some(checkpoints) = &self.checkpoints else { return Ok(()) };
        if self.next.is_empty() {
            // A member that cannot reach its group would otherwise look like one with nothing to do.
            self.probe.commits().await?;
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

    /// Whether the records jump, or none came although the head is somewhere else.
    fn is_astray(&self, since: Time) -> Result<bool> {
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
        let (start, head) = tokio::try_join!(self.probe.start(self.topic), self.probe.head(self.topic))?;
        for (partition, mut next) in self.offsets().collect::<Vec<_>>() {
            let (start, head) = (start.get(partition), head.get(partition));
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
                self.is_behind_the_log = true;
                let advice = ": they have expired, and `vitrine skip-expired-events` goes on without them";
                return Err(failure(if self.checkpoints.is_some() { advice } else { "" }));
            }
            self.next.insert(partition, Some(next.max(start)));
        }
        self.is_behind_the_log = false;
        Ok(())
    }

    /// Without a commit, librdkafka starts at the oldest event. Folding those again would bring back
    /// the profiles of a shop that has since been deleted.
    fn pass_folded_events(&mut self) -> Result<()> {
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

    /// They go before the commit, so that they hold whatever anyone has seen to be folded.
    async fn save_checkpoints(&mut self) -> Result<()> {
        let Some(checkpoints) = &self.checkpoints else { return Ok(()) };
        let has_moved = |(partition, next): &(u32, u64)| self.saved.get(partition).unwrap_or(&0) < next;
        let moved: Vec<(u32, u64)> = self.offsets().filter(has_moved).collect();
        checkpoints.write(moved.iter().copied()).await?;
        self.saved.extend(moved);
        Ok(())
    }

    /// Compaction spares a partition's last record, so the position passes every gap.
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
    let (partition, offset) = (message.partition() as u32, message.offset() as u64);
    Entry { partition, offset, key: copy(message.key()), payload: copy(message.payload()) }
}

#[async_trait]
impl Reader for KafkaReader {
    async fn next(&mut self) -> Result<Batch> {
        if let Some(error) = &self.truncation {
            return Err(error.clone());
        }
        if self.is_behind_the_log {
            self.check_bounds().await?;
        }
        let started = Time::now();
        self.receive().await;
        self.ask_for_new_offsets().await?;
        if self.is_astray(started)? {
            self.check_bounds().await?;
            self.pass_folded_events()?;
        }
        Ok(self.deliver())
    }

    async fn commit(&mut self) -> Result<()> {
        self.follow_moves();
        self.save_checkpoints().await?;
        let mut list = TopicPartitionList::new();
        for (partition, next) in self.offsets() {
            let offset = Offset::Offset(next as i64);
            list.add_partition_offset(&self.name, partition as i32, offset).map_err(Error::internal)?;
        }
        if list.count() == 0 { Ok(()) } else { self.stream.store_offsets(&list).map_err(unavailable) }
    }
}
