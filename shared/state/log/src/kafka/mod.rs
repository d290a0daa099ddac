//! The log of a cluster, in Kafka.

mod checkpoints;
mod client;
mod connection;
mod consumer;
mod heads;
mod metadata;
mod reader;
mod requirements;
mod settings;
#[cfg(test)]
mod tests;
mod topics;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use vitrine_domain::Result;

use self::checkpoints::{Checkpoints, Gap};
use self::connection::Connection;
use self::metadata::MetadataClient;
use self::reader::KafkaReader;
pub use self::settings::{KafkaSasl, KafkaSettings, KafkaTls};
use self::topics::Topics;
use self::writer::Writer;
use crate::{Log, Positions, Reader, Record, Topic};

const COMMIT_POLL_PERIOD: Duration = Duration::from_millis(50);

pub struct KafkaLog {
    connection: Connection,
}

impl KafkaLog {
    /// Waits for the brokers, creates the topics that are missing, and checks the others. It fails
    /// only for what waiting cannot cure, such as a wrong password or partition count.
    pub async fn connect(settings: &KafkaSettings) -> Result<Self> {
        let config = settings.client()?;
        let settings = Arc::new(settings.clone());
        let metadata = MetadataClient::new(settings.clone(), config.clone()).await?;
        let writer = Arc::new(Writer::new(&settings, config.clone()).await?);
        Topics::prepare(&settings, &metadata, config.clone()).await?;
        Ok(Self { connection: Connection { settings, config, metadata, writer } })
    }

    /// Checks the topics without waiting for the brokers or creating any. Returns the names of those that are missing.
    pub async fn inspect(settings: &KafkaSettings) -> Result<Vec<String>> {
        let config = settings.client()?;
        let metadata = MetadataClient::new(Arc::new(settings.clone()), config.clone()).await?;
        Topics::inspect(settings, &metadata, config).await
    }

    /// Returns the events that stall the fold, since Kafka has deleted them before they were known to be
    /// folded.
    pub async fn gaps(&self) -> Result<Vec<Gap>> {
        self.checkpoints().gaps().await
    }

    /// Skips the events in `gaps` for good. A fold that is waiting for them goes on.
    pub async fn skip(&self, gaps: &[Gap]) -> Result<()> {
        self.checkpoints().write(gaps.iter().map(|gap| (gap.partition, gap.offsets.end))).await
    }

    fn checkpoints(&self) -> Checkpoints {
        Checkpoints { connection: self.connection.clone() }
    }
}

#[async_trait]
impl Log for KafkaLog {
    fn partitions(&self, topic: Topic) -> u32 {
        self.connection.settings.partitions_of(topic)
    }

    async fn append(&self, topic: Topic, records: Vec<Record>) -> Result<Positions> {
        self.connection.writer.append(&self.connection.settings.name(topic), &records).await
    }

    async fn head(&self, topic: Topic) -> Result<Positions> {
        self.connection.metadata.head(topic).await
    }

    async fn start(&self, topic: Topic) -> Result<Positions> {
        let Connection { metadata, settings, .. } = &self.connection;
        metadata.boundary_offsets(&settings.spec(topic), rdkafka::Offset::Beginning).await
    }

    async fn read(&self, topic: Topic, from: Positions) -> Result<Box<dyn Reader>> {
        Ok(Box::new(KafkaReader::from(&self.connection, topic, from).await?))
    }

    async fn join(&self) -> Result<Box<dyn Reader>> {
        Ok(Box::new(KafkaReader::member(&self.connection).await?))
    }

    async fn folded(&self, positions: &Positions) -> Result<()> {
        loop {
            let commits = self.connection.metadata.commits().await?;
            if (0..).zip(&positions.0).all(|(partition, next)| commits.get(&partition).unwrap_or(&0) >= next)
            {
                return Ok(());
            }
            tokio::time::sleep(COMMIT_POLL_PERIOD).await;
        }
    }

    /// Does nothing, since Kafka deletes facts by age alone.
    async fn release_facts(&self, _: u64) -> Result<()> {
        Ok(())
    }
}
