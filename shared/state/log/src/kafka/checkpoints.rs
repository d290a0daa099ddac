//! Records how far events are folded, in a topic that keeps it for good. Kafka forgets a group's commits once
//! the group has had no member for `offsets.retention.minutes`.

use std::ops::Range;

use rdkafka::consumer::Consumer;
use rdkafka::{Message, Offset, TopicPartitionList};
use tokio::time::timeout;
use vitrine_domain::{Error, ErrorKind, Result};

use super::client::unavailable;
use super::connection::Connection;
use super::consumer;
use crate::{Positions, Record, Topic};

/// The checkpoints' topic has a partition for each partition of events, whose last record is an offset in
/// decimal digits.
#[derive(Clone)]
pub struct Checkpoints {
    pub connection: Connection,
}

/// Events that Kafka has deleted, and that are not known to be folded.
#[derive(Debug, PartialEq)]
pub struct Gap {
    pub partition: u32,
    pub offsets: Range<u64>,
}

impl Checkpoints {
    /// Writes a checkpoint for each pair of a partition and its next offset.
    pub async fn write(&self, offsets: impl Iterator<Item = (u32, u64)>) -> Result<()> {
        let record = |(partition, next): (u32, u64)| Record {
            partition,
            key: b"next".into(),
            payload: next.to_string().into(),
        };
        let records: Vec<Record> = offsets.map(record).collect();
        self.connection.writer.append(&self.connection.settings.checkpoints().name, &records).await.map(drop)
    }

    /// Reads the latest checkpoints. A partition that has none is at 0.
    pub async fn read(&self) -> Result<Positions> {
        let topic = self.connection.settings.checkpoints();
        let start = self.connection.metadata.boundary_offsets(&topic, Offset::Beginning).await?;
        let head = self.connection.metadata.boundary_offsets(&topic, Offset::End).await?;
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
        let stream = consumer::standalone(&self.connection.settings, self.connection.config.clone()).await?;
        let stream =
            vitrine_runtime::blocking(move || stream.assign(&list).map(|()| stream).map_err(unavailable));
        let stream = stream.await?;
        while !unread.is_empty() {
            let message = timeout(self.connection.settings.timeout, stream.recv()).await;
            let message = message.map_err(unavailable)?.map_err(unavailable)?;
            let next = message.payload_view::<str>().and_then(|text| text.ok()?.parse().ok());
            let foreign = || Error::new(ErrorKind::Damaged, format!("{} holds a foreign record", topic.name));
            positions.advance(message.partition() as u32, next.ok_or_else(foreign)?);
            unread.retain(|partition| *partition as i32 != message.partition());
        }
        Ok(positions)
    }

    /// Returns where folding resumes: at the group's commit, or at the checkpoint if that commit is gone or
    /// lies before the oldest event.
    pub async fn resume(&self) -> Result<Positions> {
        let (commits, start) = tokio::try_join!(
            self.connection.metadata.commits(),
            self.connection.metadata.start(Topic::Events)
        )?;
        let usable =
            |partition: u32| commits.get(&partition).copied().filter(|it| *it >= start.get(partition));
        let partitions = 0..self.connection.settings.partitions_of(Topic::Events);
        let has_every_commit = partitions.clone().all(|partition| usable(partition).is_some());
        let saved = if has_every_commit { Positions::default() } else { self.read().await? };
        let next = |partition: u32| {
            let committed = commits.get(&partition).copied().unwrap_or(0);
            usable(partition).unwrap_or(committed.max(saved.get(partition)))
        };
        Ok(Positions(partitions.map(next).collect()))
    }

    pub async fn gaps(&self) -> Result<Vec<Gap>> {
        // The start is asked for first, so that a fold that is keeping up never seems to be behind it.
        let start = self.connection.metadata.start(Topic::Events).await?;
        let resume = self.resume().await?;
        let gap = |(partition, start): (u32, u64)| Gap { partition, offsets: resume.get(partition)..start };
        Ok((0..).zip(start.0).map(gap).filter(|gap| !gap.offsets.is_empty()).collect())
    }
}
