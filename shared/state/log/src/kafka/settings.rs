//! The settings that say how to reach Kafka, and what to keep there.

use std::path::PathBuf;
use std::time::Duration;

use rdkafka::ClientConfig;
use serde::Deserialize;
use vitrine_domain::time::days;
use vitrine_domain::{Error, Result};
use vitrine_runtime::{ReadSecret, Secret};

use crate::Topic;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KafkaSettings {
    /// The brokers' addresses, as `host:port` with commas between several.
    pub brokers: String,
    /// The prefix of each topic's name and of the consumer group's.
    pub topic_prefix: String,
    /// The number of partitions of events and of facts, and so the most profile replicas that can fold. It
    /// can never change.
    pub partitions: u16,
    /// The replication factor of the topics that Vitrine creates, and the least that an existing one may
    /// have.
    pub replication_factor: u16,
    /// How long events and rejects are kept. Kafka deletes them up to a day later.
    #[serde(with = "humantime_serde")]
    pub event_retention: Duration,
    /// How long facts are kept. Ranking's newest snapshot must be younger than this.
    #[serde(with = "humantime_serde")]
    pub facts_retention: Duration,
    /// How long the partitions of a profile replica that has died wait for another.
    /// Folding can also pause this long after an outage. Brokers usually refuse less than 6 s.
    #[serde(with = "humantime_serde")]
    pub session_timeout: Duration,
    /// How long a write or a query waits for the brokers before it is refused.
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    pub tls: Option<KafkaTls>,
    pub sasl: Option<KafkaSasl>,
}

/// The paths of the PEM files for TLS.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KafkaTls {
    /// If this is left out, the system's certificate authorities are trusted.
    pub ca_file: Option<PathBuf>,
    /// Set this and `key_file` for brokers that ask for a client's certificate.
    pub certificate_file: Option<PathBuf>,
    pub key_file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KafkaSasl {
    /// The mechanism is `PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`.
    pub mechanism: String,
    pub username: String,
    pub password: Secret,
}

impl Default for KafkaSettings {
    fn default() -> Self {
        Self {
            brokers: "127.0.0.1:9092".into(),
            topic_prefix: "vitrine".into(),
            partitions: 12,
            replication_factor: 3,
            event_retention: days(28),
            facts_retention: days(28),
            session_timeout: Duration::from_secs(6),
            timeout: Duration::from_secs(3),
            tls: None,
            sasl: None,
        }
    }
}

pub fn millis(span: Duration) -> String {
    span.as_millis().to_string()
}

/// The name, partitions and retention that the settings give one topic.
pub struct TopicSpec {
    pub name: String,
    pub partitions: u32,
    /// The retention is `None` for a topic that is compacted instead.
    pub retention: Option<Duration>,
}

impl KafkaSettings {
    pub(super) fn spec(&self, topic: Topic) -> TopicSpec {
        let retention = match topic {
            // Compaction merges old segments into new ones, so compacted rejects might never expire.
            Topic::Events | Topic::Rejects => Some(self.event_retention),
            Topic::Facts => Some(self.facts_retention),
            Topic::Catalog | Topic::Settings => None,
        };
        TopicSpec { name: self.name(topic), partitions: self.partitions_of(topic), retention }
    }

    pub(super) fn checkpoints(&self) -> TopicSpec {
        let name = format!("{}.checkpoints", self.topic_prefix);
        TopicSpec { name, partitions: self.partitions_of(Topic::Events), retention: None }
    }

    pub(super) fn name(&self, topic: Topic) -> String {
        format!("{}.{}", self.topic_prefix, topic.name())
    }

    pub(super) fn partitions_of(&self, topic: Topic) -> u32 {
        if topic.is_compacted() { 1 } else { self.partitions.into() }
    }

    pub(super) fn group(&self) -> String {
        format!("{}.profile", self.topic_prefix)
    }

    /// Returns the configuration that every Kafka client starts from.
    pub(super) fn client(&self) -> Result<ClientConfig> {
        if self.brokers.trim().is_empty() || self.partitions == 0 || self.replication_factor == 0 {
            return Err(Error::invalid("Kafka needs brokers, and partitions and replication_factor above 0"));
        }
        let protocol = match (&self.sasl, &self.tls) {
            (None, None) => "plaintext",
            (None, Some(_)) => "ssl",
            (Some(_), None) => "sasl_plaintext",
            (Some(_), Some(_)) => "sasl_ssl",
        };
        let mut config = ClientConfig::new();
        config
            .set("bootstrap.servers", &self.brokers)
            .set("client.id", "vitrine")
            .set("security.protocol", protocol)
            .set("reconnect.backoff.max.ms", "1000")
            .set("socket.timeout.ms", millis(self.session_timeout.max(self.timeout)))
            .set("socket.connection.setup.timeout.ms", "10000")
            .set("socket.keepalive.enable", "true")
            .set("allow.auto.create.topics", "false")
            .set("enable.metrics.push", "false");
        if let Some(KafkaTls { ca_file, certificate_file, key_file }) = &self.tls {
            for (name, file) in [("ca", ca_file), ("certificate", certificate_file), ("key", key_file)] {
                if let Some(file) = file {
                    config.set(format!("ssl.{name}.location"), file.to_string_lossy());
                }
            }
        }
        if let Some(KafkaSasl { mechanism, username, password }) = &self.sasl {
            config
                .set("sasl.mechanism", mechanism)
                .set("sasl.username", username)
                .set("sasl.password", password.read("sasl.password")?);
        }
        Ok(config)
    }
}
