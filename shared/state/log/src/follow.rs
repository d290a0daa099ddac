//! Reads a topic as typed records, whatever is wrong with the log or with a record.

use std::sync::Arc;

use tokio::sync::watch;
use vitrine_domain::shopper::message::EventRecord;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_records::{Durable, message};
use vitrine_runtime::{Backoff, StallReporter, Tasks, blocking, retry_forever};

use crate::{Batch, Entry, Log, Positions, Reader, Record, RejectedRecord, Topic, handover};

/// A decoded record, with its place in the log.
pub struct Decoded<T> {
    pub partition: u32,
    pub offset: u64,
    pub value: T,
}

message!(Decoded<EventRecord> => LoggedEvents { partition, offset, value });

/// Reads a topic as decoded records, and retries for as long as the log fails.
pub struct Follower {
    log: Arc<dyn Log>,
    topic: Topic,
    reader: Box<dyn Reader>,
    /// Reports failing commits to the readiness check, since whoever waits for the fold then waits in vain.
    uncommitted: StallReporter,
}

impl Follower {
    pub async fn from(log: Arc<dyn Log>, topic: Topic, from: Positions) -> Self {
        let reader = retry_forever("opening the log", || log.read(topic, from.clone())).await;
        Self::new(log, topic, reader)
    }

    /// Joins the consumer group that folds events.
    pub async fn member(log: Arc<dyn Log>) -> Self {
        let reader = retry_forever("joining the profile group", || log.join()).await;
        Self::new(log, Topic::Events, reader)
    }

    fn new(log: Arc<dyn Log>, topic: Topic, reader: Box<dyn Reader>) -> Self {
        metrics::counter!("vitrine_records_set_aside_total", "topic" => topic.name()).increment(0);
        Self { log, topic, reader, uncommitted: StallReporter::default() }
    }

    /// Returns the next records, and their batch without its entries. A damaged record is set aside. A record
    /// of a newer format stops the follower, since skipping it would lose data.
    pub async fn next<T: Durable + Send + 'static>(&mut self) -> (Vec<Decoded<T>>, Batch) {
        let topic = self.topic.name();
        let mut backoff = Backoff::default();
        let mut batch = loop {
            match self.reader.next().await {
                Ok(batch) => break batch,
                Err(error) => backoff.pause("reading the log", &error).await,
            }
        };
        drop(backoff);
        metrics::gauge!("vitrine_log_lag_records", "topic" => topic).set(batch.lag as f64);
        let entries = std::mem::take(&mut batch.entries);
        (self.decode(entries).await, batch)
    }

    async fn decode<T: Durable + 'static>(&mut self, entries: Vec<Entry>) -> Vec<Decoded<T>> {
        let topic = self.topic.name();
        let mut records = Vec::with_capacity(entries.len());
        for entry in entries {
            match handover::take(&entry.payload).map_or_else(|| T::decode(&entry.payload), Ok) {
                Ok(value) => {
                    records.push(Decoded { partition: entry.partition, offset: entry.offset, value })
                }
                Err(error) if error.kind == ErrorKind::NewerFormat => {
                    tracing::error!(%error, topic, "waiting for an upgrade");
                    let mut reporter = StallReporter::default();
                    reporter.report(&error);
                    std::future::pending().await
                }
                Err(error) => self.set_aside(entry, error).await,
            }
        }
        records
    }

    /// Commits the position. A failure only means that some records will be read again.
    pub async fn commit(&mut self) {
        match self.reader.commit().await {
            Ok(()) => self.uncommitted = StallReporter::default(),
            Err(error) => {
                tracing::warn!(%error, "committing the log position failed");
                self.uncommitted.report(&error);
            }
        }
    }

    async fn set_aside(&mut self, entry: Entry, error: Error) {
        let Entry { partition, offset, key, payload } = entry;
        tracing::error!(%error, topic = self.topic.name(), partition, offset, "setting a record aside");
        let mut payload = payload.to_vec();
        payload.truncate(crate::RECORD_BYTES);
        let reject = RejectedRecord {
            topic: self.topic,
            partition,
            offset,
            key: key.into(),
            payload,
            reason: error.message,
        };
        let log = &self.log;
        let record = Record::keyed(reject.reject_key(), &reject);
        retry_forever("setting a record aside", || log.append(Topic::Rejects, vec![record.clone()])).await;
        metrics::counter!("vitrine_records_set_aside_total", "topic" => self.topic.name()).increment(1);
    }
}

/// Tells how far a follower has applied its topic.
#[derive(Clone)]
pub struct Progress {
    log: Arc<dyn Log>,
    topic: Topic,
    applied: watch::Receiver<Positions>,
}

impl Progress {
    pub async fn reach(&self, target: &Positions) -> Result<()> {
        let mut applied = self.applied.clone();
        let reached = applied.wait_for(|applied| applied.covers(target)).await;
        reached.map(drop).map_err(|_| Error::unavailable("the process is stopping"))
    }

    /// Returns once everything acknowledged so far is applied.
    pub async fn catch_up(&self) -> Result<()> {
        self.reach(&self.log.head(self.topic).await?).await
    }

    /// Returns once the records are durable and applied here.
    pub async fn write(&self, records: Vec<Record>) -> Result<()> {
        self.reach(&self.log.append(self.topic, records).await?).await
    }

    /// Writes like [`Self::write`], but through [`Log::append_urgent`].
    pub async fn write_urgent(&self, records: Vec<Record>) -> Result<()> {
        self.reach(&self.log.append_urgent(self.topic, records).await?).await
    }
}

/// Passes each batch of `topic` to `apply`, which may block, until the tasks stop.
pub fn follow<T: Durable + Send + 'static>(
    tasks: &Tasks,
    log: Arc<dyn Log>,
    topic: Topic,
    from: Positions,
    apply: impl Fn(Vec<Decoded<T>>, &Batch) + Send + Sync + 'static,
) -> Progress {
    let (publish, applied) = watch::channel(from.clone());
    let progress = Progress { log: log.clone(), topic, applied };
    let apply = Arc::new(apply);
    tasks.spawn_watched(topic.name(), async move {
        let mut follower = Follower::from(log, topic, from).await;
        loop {
            let (records, batch) = follower.next().await;
            let apply = apply.clone();
            let applied = blocking(move || {
                apply(records, &batch);
                Ok(batch.position)
            });
            let Ok(position) = applied.await else { return };
            publish.send_replace(position);
        }
    });
    progress
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::contract::{Number, drain};
    use crate::{EmbeddedLog, Store};

    #[tokio::test]
    async fn damage_is_set_aside_and_a_newer_format_waits() {
        let folder = tempfile::tempdir().unwrap();
        let log: Arc<dyn Log> = Arc::new(EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap());
        let raw = |payload: &[u8]| Record { partition: 0, key: Vec::new(), payload: payload.into() };
        log.append(Topic::Events, vec![raw(b"garbage"), Record::to_partition(0, &Number(7))]).await.unwrap();
        let mut follower = Follower::member(log.clone()).await;

        let (records, _) = follower.next::<Number>().await;
        assert_eq!(records.iter().map(|record| record.value.0).collect::<Vec<_>>(), [7]);
        let rejects = drain(log.read(Topic::Rejects, Positions::default()).await.unwrap().as_mut()).await;
        assert_eq!(RejectedRecord::decode(&rejects[0].payload).unwrap().payload, b"garbage");

        log.append(Topic::Events, vec![raw(&[vitrine_records::FORMAT + 1, 7])]).await.unwrap();
        assert!(tokio::time::timeout(Duration::from_millis(200), follower.next::<Number>()).await.is_err());
        assert_eq!(log.head(Topic::Rejects).await.unwrap().total(), 1);
    }
}
