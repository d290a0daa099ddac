//! Questions to the brokers. They have their own connections, since on a reader's they would wait
//! behind its long poll.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rdkafka::consumer::{BaseConsumer, Consumer, DefaultConsumerContext};
use rdkafka::error::{KafkaResult, RDKafkaErrorCode};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};
use tokio::sync::Semaphore;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::blocking;

use super::KafkaSettings;
use super::client::{Client, unavailable};
use super::settings::TopicSpec;
use crate::{Positions, Topic};

/// Each question holds a thread, and in an outage holds it until the timeout.
const QUESTIONS_AT_ONCE: usize = 16;

pub struct Layout {
    pub partitions: u32,
    /// Of the partition that has the fewest.
    pub copies: u32,
}

#[derive(Clone)]
pub struct Probe {
    /// It bears the group's name, to see its commits, but never joins.
    consumer: Arc<Client<BaseConsumer>>,
    settings: Arc<KafkaSettings>,
    turns: Arc<Semaphore>,
}

impl Probe {
    pub async fn new(settings: Arc<KafkaSettings>, mut config: ClientConfig) -> Result<Self> {
        config
            .set("group.id", settings.group())
            .set("enable.auto.commit", "false")
            .set("isolation.level", "read_uncommitted");
        let consumer = Arc::new(Client::create(config, DefaultConsumerContext).await?);
        Ok(Self { consumer, settings, turns: Arc::new(Semaphore::new(QUESTIONS_AT_ONCE)) })
    }

    pub async fn head(&self, topic: Topic) -> Result<Positions> {
        self.bound(&self.settings.spec(topic), Offset::End).await
    }

    /// The oldest records that are still kept.
    pub async fn start(&self, topic: Topic) -> Result<Positions> {
        self.bound(&self.settings.spec(topic), Offset::Beginning).await
    }

    /// By partition. One whose commit has expired, or was never made, is left out.
    pub async fn commits(&self) -> Result<BTreeMap<u32, u64>> {
        let list = list(&self.settings.spec(Topic::Events), |_| Offset::Invalid)?;
        self.ask(|consumer, timeout| offsets(&consumer.committed_offsets(list, timeout)?)).await
    }

    /// `None` if there is no such topic.
    pub async fn layout(&self, topic: &TopicSpec) -> Result<Option<Layout>> {
        let name = topic.name.clone();
        let metadata =
            self.ask(move |consumer, timeout| consumer.fetch_metadata(Some(&name), timeout)).await?;
        let Some(found) = metadata.topics().first() else { return Ok(None) };
        match found.error().map(RDKafkaErrorCode::from) {
            None => Ok(Some(Layout {
                partitions: found.partitions().len() as u32,
                copies: found.partitions().iter().map(|it| it.replicas().len() as u32).min().unwrap_or(0),
            })),
            Some(RDKafkaErrorCode::UnknownTopicOrPartition) => Ok(None),
            Some(code) => Err(super::topics::failure(found.name(), code)),
        }
    }

    pub async fn bound(&self, topic: &TopicSpec, which: Offset) -> Result<Positions> {
        let list = list(topic, |_| which)?;
        let found =
            self.ask(|consumer, timeout| offsets(&consumer.offsets_for_times(list, timeout)?)).await?;
        Ok(Positions((0..topic.partitions).map(|it| found.get(&it).copied().unwrap_or(0)).collect()))
    }

    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&BaseConsumer, Duration) -> KafkaResult<T> + Send + 'static,
    ) -> Result<T> {
        let (consumer, timeout) = (self.consumer.clone(), self.settings.timeout);
        let turn = tokio::time::timeout(timeout, self.turns.clone().acquire_owned());
        let turn = turn.await.map_err(unavailable)?;
        blocking(move || {
            let answer = question(&consumer, timeout);
            drop(turn);
            let refusal = drain_events(&consumer);
            answer.map_err(|error| refusal.unwrap_or_else(|| unavailable(error)))
        })
        .await
    }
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

/// Every partition of the topic, each at an offset.
pub fn list(topic: &TopicSpec, offset: impl Fn(u32) -> Offset) -> Result<TopicPartitionList> {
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
