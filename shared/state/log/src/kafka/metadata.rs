//! Queries the brokers for offsets and topics. The queries have their own connections, since on a reader's
//! they would wait behind its long poll.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer, DefaultConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};
use tokio::sync::Semaphore;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::blocking;

use super::client::{Client, topic_error, unavailable};
use super::settings::{KafkaSettings, TopicSpec};
use crate::{Positions, Topic};

/// Queries are limited because each holds a thread, and in an outage holds it until the timeout.
const MAX_CONCURRENT_QUERIES: usize = 16;
const RETRY_PAUSE: Duration = Duration::from_millis(50);

pub struct TopicLayout {
    pub partitions: u32,
    /// The number of replicas of the partition that has the fewest.
    pub replicas: u32,
}

#[derive(Clone)]
pub struct MetadataClient {
    /// The consumer has the group's name, to see its commits, but never joins the group.
    consumer: Arc<Client<BaseConsumer>>,
    settings: Arc<KafkaSettings>,
    permits: Arc<Semaphore>,
}

impl MetadataClient {
    pub async fn new(settings: Arc<KafkaSettings>, mut config: ClientConfig) -> Result<Self> {
        config
            .set("group.id", settings.group())
            .set("enable.auto.commit", "false")
            .set("isolation.level", "read_uncommitted");
        let consumer = Arc::new(Client::create(config, DefaultConsumerContext).await?);
        Ok(Self { consumer, settings, permits: Arc::new(Semaphore::new(MAX_CONCURRENT_QUERIES)) })
    }

    pub async fn head(&self, topic: Topic) -> Result<Positions> {
        self.boundary_offsets(&self.settings.spec(topic), Offset::End).await
    }

    /// Returns the offsets of the oldest records that are still kept.
    pub async fn start(&self, topic: Topic) -> Result<Positions> {
        self.boundary_offsets(&self.settings.spec(topic), Offset::Beginning).await
    }

    /// Returns the group's commits by partition. A partition whose commit has expired, or was never made, is
    /// left out.
    pub async fn commits(&self) -> Result<BTreeMap<u32, u64>> {
        let list = partition_list(&self.settings.spec(Topic::Events), |_| Offset::Invalid)?;
        self.query(move |consumer, timeout| offsets(&consumer.committed_offsets(list.clone(), timeout)?))
            .await
    }

    /// Returns `None` if there is no such topic.
    pub async fn layout(&self, topic: &TopicSpec) -> Result<Option<TopicLayout>> {
        let name = topic.name.clone();
        let metadata =
            self.query(move |consumer, timeout| consumer.fetch_metadata(Some(&name), timeout)).await?;
        let Some(found) = metadata.topics().first() else { return Ok(None) };
        match found.error().map(RDKafkaErrorCode::from) {
            None => Ok(Some(TopicLayout {
                partitions: found.partitions().len() as u32,
                replicas: found.partitions().iter().map(|it| it.replicas().len() as u32).min().unwrap_or(0),
            })),
            Some(RDKafkaErrorCode::UnknownTopicOrPartition) => Ok(None),
            Some(code) => Err(topic_error(found.name(), code)),
        }
    }

    pub async fn boundary_offsets(&self, topic: &TopicSpec, which: Offset) -> Result<Positions> {
        let list = partition_list(topic, |_| which)?;
        let found = self
            .query(move |consumer, timeout| offsets(&consumer.offsets_for_times(list.clone(), timeout)?))
            .await?;
        Ok(Positions((0..topic.partitions).map(|it| found.get(&it).copied().unwrap_or(0)).collect()))
    }

    async fn query<T: Send + 'static>(
        &self,
        query: impl Fn(&BaseConsumer, Duration) -> KafkaResult<T> + Send + 'static,
    ) -> Result<T> {
        let consumer = self.consumer.clone();
        let timeout = self.settings.timeout;
        let permit = tokio::time::timeout(timeout, self.permits.clone().acquire_owned());
        let permit = permit.await.map_err(unavailable)?;
        blocking(move || {
            let started = Instant::now();
            let mut answer = query(&consumer, timeout);
            while answer.as_ref().is_err_and(has_moved) && started.elapsed() + RETRY_PAUSE < timeout {
                std::thread::sleep(RETRY_PAUSE);
                answer = query(&consumer, timeout.saturating_sub(started.elapsed()));
            }
            drop(permit);
            let fatal = drain_events(&consumer);
            answer.map_err(|error| fatal.unwrap_or_else(|| unavailable(error)))
        })
        .await
    }
}

/// When a broker leaves, the queries that were sent to it fail, though another can answer them.
fn has_moved(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{DestroyBroker, LeaderNotAvailable, NotLeaderForPartition};
    matches!(error.rdkafka_error_code(), Some(DestroyBroker | LeaderNotAvailable | NotLeaderForPartition))
}

/// Logs the client's queued events, and returns one that waiting will not cure.
fn drain_events(consumer: &BaseConsumer) -> Option<Error> {
    // With no time at all, a poll would stop at the first log line.
    std::iter::from_fn(|| consumer.poll(Duration::from_millis(1)))
        .filter_map(|event| event.err()?.rdkafka_error_code())
        .filter(|code| matches!(code, RDKafkaErrorCode::Authentication | RDKafkaErrorCode::SSL))
        .last()
        .map(|code| {
            Error::new(ErrorKind::FailedPrecondition, format!("check Kafka's tls and sasl settings: {code}"))
        })
}

/// Lists every partition of the topic, each at the offset that `offset` gives it.
pub fn partition_list(topic: &TopicSpec, offset: impl Fn(u32) -> Offset) -> Result<TopicPartitionList> {
    let mut list = TopicPartitionList::new();
    for partition in 0..topic.partitions {
        list.add_partition_offset(&topic.name, partition as i32, offset(partition))
            .map_err(Error::internal)?;
    }
    Ok(list)
}

fn offsets(list: &TopicPartitionList) -> KafkaResult<BTreeMap<u32, u64>> {
    let mut offsets = BTreeMap::new();
    for element in list.elements() {
        element.error()?;
        if let Offset::Offset(offset) = element.offset() {
            offsets.insert(element.partition() as u32, offset as u64);
        }
    }
    Ok(offsets)
}
