//! Appends records to Kafka, durably and in order.

use std::sync::Arc;

use parking_lot::Mutex;
use rdkafka::ClientConfig;
use rdkafka::client::DefaultClientContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{FutureProducer, FutureRecord, Producer};
use vitrine_domain::{Error, ErrorKind, Result};

use super::client::{Client, unavailable};
use super::settings::{KafkaSettings, millis};
use crate::{Positions, Record};

/// A long append goes in windows, so that it neither times out in the queue nor crowds others out.
const WINDOW_BYTES: usize = 4 << 20;
const WINDOW_RECORDS: usize = 2_048;

pub struct Writer {
    config: ClientConfig,
    producer: Mutex<Arc<Client<FutureProducer>>>,
}

impl Writer {
    pub async fn new(settings: &KafkaSettings, mut config: ClientConfig) -> Result<Self> {
        config
            .set("enable.idempotence", "true")
            .set("acks", "all")
            .set("linger.ms", "1")
            .set("compression.type", "lz4")
            .set("delivery.timeout.ms", millis(settings.timeout))
            .set("queue.buffering.max.kbytes", "65536");
        let producer = Client::create(config.clone(), DefaultClientContext).await?;
        Ok(Self { config, producer: Mutex::new(Arc::new(producer)) })
    }

    pub async fn append(&self, topic: &str, records: &[Record]) -> Result<Positions> {
        let producer = self.producer().await?;
        let mut positions = Positions::default();
        let mut records = records.iter().peekable();
        while records.peek().is_some() {
            let mut window = Vec::new();
            let mut bytes = 0;
            while let Some(record) =
                records.next_if(|_| bytes < WINDOW_BYTES && window.len() < WINDOW_RECORDS)
            {
                bytes += record.payload.len();
                window.push(
                    producer.send_result(message(topic, record)).map_err(|(error, _)| write_error(error))?,
                );
            }
            for delivery in window {
                let delivery =
                    delivery.await.map_err(unavailable)?.map_err(|(error, _)| write_error(error))?;
                // A retry that the broker knows for a duplicate can come back without an offset.
                let offset = u64::try_from(delivery.offset).map_err(|_| unavailable("it gave no offset"))?;
                positions.advance(delivery.partition as u32, offset + 1);
            }
        }
        Ok(positions)
    }

    /// Returns the producer, and replaces it after a fatal error. An idempotent producer that has lost track
    /// of its sequence never works again.
    async fn producer(&self) -> Result<Arc<Client<FutureProducer>>> {
        let failure = self.producer.lock().client().fatal_error();
        if let Some((_, reason)) = failure {
            tracing::warn!(reason, "replacing the Kafka producer");
            let fresh = Client::create(self.config.clone(), DefaultClientContext).await?;
            *self.producer.lock() = Arc::new(fresh);
        }
        Ok(self.producer.lock().clone())
    }
}

fn message<'a>(topic: &'a str, record: &'a Record) -> FutureRecord<'a, [u8], [u8]> {
    let present = |bytes: &'a [u8]| (!bytes.is_empty()).then_some(bytes);
    let addressed = FutureRecord::to(topic).partition(record.partition as i32);
    FutureRecord { key: present(&record.key), payload: present(&record.payload), ..addressed }
}

fn write_error(error: KafkaError) -> Error {
    match error.rdkafka_error_code() {
        Some(RDKafkaErrorCode::QueueFull) => {
            Error::new(ErrorKind::Overloaded, "too much is waiting for Kafka")
        }
        Some(RDKafkaErrorCode::MessageSizeTooLarge) => Error::invalid("a record is too large for Kafka"),
        _ => unavailable(error),
    }
}
