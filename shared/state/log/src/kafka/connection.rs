//! The settings and clients that a Kafka log shares with its readers.

use std::sync::Arc;

use rdkafka::ClientConfig;

use super::metadata::MetadataClient;
use super::settings::KafkaSettings;
use super::writer::Writer;

#[derive(Clone)]
pub struct Connection {
    pub settings: Arc<KafkaSettings>,
    pub config: ClientConfig,
    pub metadata: MetadataClient,
    pub writer: Arc<Writer>,
}
