//! How far events are folded, in a topic that keeps it for good. Kafka forgets a group's commits once
//! the group has had no member for `offsets.retention.minutes`.

use std::ops::Range;
use std::sync::Arc;

use rdkafka::consumer::Consumer;
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tokio::time::timeout;
use vitrine_domain::{Error, ErrorKind, Result};

use super::client::unavailable;
use super::probe::Probe;
use super::writer::Writer;
use super::{KafkaSettings, consumer};
use crate::{Positions, Record, Topic};

/// Each partition stands for that of the events, and its last record is an offset in decimal digits.
#[derive(Clone)]
pub struct Checkpoints {
    pub settings: Arc<KafkaSettings>,
    pub config: ClientConfig,
    pub probe: Probe,
    pub writer: Arc<Writer>,
}

/// Events that Kafka has deleted, and that are not known to be folded.
#[derive(Debug, PartialEq)]
pub struct Gap {
    pub partition: u32,
    pub offsets: Range<u64>,
}

impl Checkpoints {
    /// Takes partitions, each with the offset that comes next.
    pub async fn write(&self, offsets: impl Iterator<Item = (u32, u64)>) -> Result<()> {
        let record = |(partition, next): (u32, u64)| Record {
            partition,
            key: b"next".into(),
            payload: next.to_string().into(),
        };
        let records: Vec<Record> = offsets.map(record).collect();
        self.writer.append(&self.settings.checkpoints().name, &records).await.map(drop)
    }

    /// A partition that has none is at 0.
    pub async fn read(&self) -> Result<Positions> {
        let topic = self.settings.checkpoints();
        let start = self.probe.bound(&topic, Offset::Beginning).await?;
        let head = self.probe.bound(&topic, Offset::End).await?;
        let mut unread: Vec<u32> =
            (0..topic.partitions).filter(|it| head.get(*it) > start.get(*it)).collect();
        let mut positions = Positions::default();
        if unread.is_empty() {
            return Ok(positions);
        }
        let mut list = TopicPartitionList::new();
        for partition in &unread {
            let last = Offset::Offset(head.get(*partition) as i64 - 1);
            list.add_partition_offset(&topic.name, *partition as i32, last).map_err(Error::internal)?;
        }
        let stream = consumer::alone(&self.settings, self.config.clone()).await?;
        let stream =
            vitrine_runtime::blocking(move || stream.assign(&list).map(|()| stream).map_err(unavailable));
        let stream = stream.await?;
        while !unread.is_empty() {
            let message = timeout(self.settings.timeout, stream.recv()).await;
            let message = message.map_err(unavailable)?.map_err(unavailable)?;
            let next = message.payload_view::<str>().and_then(|text| text.ok()?.parse().ok());
            let foreign = || Error::new(ErrorKind::Damaged, format!("{} holds a foreign record", topic.name));
            positions.advance(message.partition() as u32, next.ok_or_else(foreign)?);
            unread.retain(|partition| *partition as i32 != message.partition());
        }
        Ok(positions)
    }

    /// Where folding goes on: at the group's commit, or at the checkpoint if that commit is gone or
    /// lies before the oldest event.
    pub async fn resume(&self) -> Result<Positions> {
        let (commits, start) = tokio::try_join!(self.probe.commits(), self.probe.start(Topic::Events))?;
        let usable =
            |partition: u32| commits.get(&partition).copied().filter(|it| *it >= start.get(partition));
        let partitions = 0..self.settings.partitions_of(Topic::Events);
        let is_whole = partitions.clone().all(|partition| usable(partition).is_some());
        let saved = if is_whole { Positions::default() } else { self.read().await? };
        let next = |partition: u32| {
            let committed = commits.get(&partition).copied().unwrap_or(0);
            usable(partition).unwrap_or(committed.max(saved.get(partition)))
        };
        Ok(Positions(partitions.map(next).collect()))
    }

    pub async fn gaps(&self) -> Result<Vec<Gap>> {
        // The start is asked for first, so that a fold that is keeping up never seems to be behind it.
        let start = self.probe.start(Topic::Events).await?;
        let resume = self.resume().await?;
        let gap = |(partition, start): (u32, u64)| Gap { partition, offsets: resume.get(partition)..start };
        Ok((0..).zip(start.0).map(gap).filter(|gap| !gap.offsets.is_empty()).collect())
    }
}
