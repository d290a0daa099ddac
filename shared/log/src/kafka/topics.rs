//! Creating the topics that are missing, and checking them all.

use rdkafka::ClientConfig;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::error::RDKafkaErrorCode as Code;
use vitrine_domain::time::{DAY, days};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_tasks::Backoff;

use super::KafkaSettings;
use super::client::{Client, unavailable};
use super::probe::Probe;
use super::settings::millis;
use crate::Topic;

pub struct Topics<'a> {
    settings: &'a KafkaSettings,
    probe: &'a Probe,
    admin: Client<AdminClient<DefaultClientContext>>,
    options: AdminOptions,
}

impl<'a> Topics<'a> {
    /// Waits for as long as the brokers are unavailable.
    pub async fn prepare(settings: &'a KafkaSettings, probe: &'a Probe, config: ClientConfig) -> Result<()> {
        let admin = Client::create(config, DefaultClientContext).await?;
        let options = AdminOptions::new().request_timeout(Some(settings.timeout));
        let (topics, mut backoff) = (Self { settings, probe, admin, options }, Backoff::default());
        loop {
            let results = futures::future::join_all(Topic::ALL.map(|topic| topics.ensure(topic))).await;
            let errors = results.into_iter().filter_map(Result::err);
            match errors.min_by_key(|error| error.kind == ErrorKind::Unavailable) {
                Some(error) if error.kind == ErrorKind::Unavailable => {
                    backoff.pause("preparing Kafka's topics", &error).await;
                }
                error => return error.map_or(Ok(()), Err),
            }
        }
    }

    async fn ensure(&self, topic: Topic) -> Result<()> {
        let mut partitions = self.probe.partitions(topic).await?;
        if partitions.is_none() {
            self.create(topic).await?;
            partitions = self.probe.partitions(topic).await?;
        }
        let found = partitions.ok_or_else(|| unavailable("a new topic is not known to every broker yet"))?;
        let wanted = self.settings.partitions_of(topic);
        if found != wanted {
            return Err(self.mismatch(topic, &format!("partitions={found}"), &wanted.to_string()));
        }
        self.check(topic).await?;
        // This succeeds once each partition has a leader.
        self.probe.head(topic).await.map(drop)
    }

    async fn create(&self, topic: Topic) -> Result<()> {
        let (name, copies) = (self.settings.name(topic), i32::from(self.settings.replication_factor));
        let mut properties = self.required(topic);
        properties.extend([
            ("min.insync.replicas", if copies > 2 { "2" } else { "1" }.into()),
            ("unclean.leader.election.enable", "false".into()),
            ("max.message.bytes", "1048588".into()),
            ("message.timestamp.type", "LogAppendTime".into()),
            // How long a follower can be away and still learn of a deletion.
            ("delete.retention.ms", millis(days(7))),
        ]);
        let mut new =
            NewTopic::new(&name, self.settings.partitions_of(topic) as i32, TopicReplication::Fixed(copies));
        new.config = properties.iter().map(|(key, value)| (*key, value.as_str())).collect();
        match self.admin.create_topics([&new], &self.options).await.map_err(unavailable)?.pop() {
            Some(Err((_, code))) if code != Code::TopicAlreadyExists => Err(failure(&name, code)),
            _ => Ok(()),
        }
    }

    async fn check(&self, topic: Topic) -> Result<()> {
        let name = self.settings.name(topic);
        let described = self.admin.describe_configs(&[ResourceSpecifier::Topic(&name)], &self.options).await;
        let resource = described.map_err(unavailable)?.pop().and_then(Result::ok);
        for (key, wanted) in self.required(topic) {
            let found = resource.as_ref().and_then(|resource| resource.get(key)?.value.as_deref());
            let found = found.ok_or_else(|| unavailable(format!("{name} cannot be described")))?;
            if found != wanted {
                return Err(self.mismatch(topic, &format!("{key}={found}"), &wanted));
            }
        }
        Ok(())
    }

    /// The properties that would lose records, or keep them too long, if they were otherwise.
    fn required(&self, topic: Topic) -> Vec<(&'static str, String)> {
        let retention = match topic {
            // Compaction merges old segments into new ones, so compacted rejects might never expire.
            Topic::Events | Topic::Rejects => Some(self.settings.event_retention),
            Topic::Facts => Some(self.settings.facts_retention),
            Topic::Catalog | Topic::Settings => None,
        };
        // Only whole segments are deleted or compacted. Readers are built with no codec but lz4's.
        let mut properties = vec![("segment.ms", millis(DAY)), ("compression.type", "producer".into())];
        match retention {
            Some(retention) => properties.extend([
                ("cleanup.policy", "delete".into()),
                ("retention.ms", millis(retention)),
                ("retention.bytes", "-1".into()),
            ]),
            // Without the lag, a quiet topic keeps what was erased or deleted for ever.
            None => properties
                .extend([("cleanup.policy", "compact".into()), ("max.compaction.lag.ms", millis(DAY))]),
        }
        properties
    }

    fn mismatch(&self, topic: Topic, found: &str, wanted: &str) -> Error {
        let name = self.settings.name(topic);
        let why = format!("the Kafka topic {name} has {found}, and Vitrine's settings need {wanted}");
        Error::new(ErrorKind::FailedPrecondition, why)
    }
}

pub fn failure(topic: &str, code: Code) -> Error {
    let kind = match code {
        // The other brokers may still be starting.
        Code::InvalidReplicationFactor => {
            return unavailable(format!("{topic} needs as many brokers as replication_factor"));
        }
        Code::TopicAuthorizationFailed
        | Code::ClusterAuthorizationFailed
        | Code::InvalidTopic
        | Code::InvalidConfig
        | Code::InvalidPartitions
        | Code::PolicyViolation => ErrorKind::FailedPrecondition,
        _ => ErrorKind::Unavailable,
    };
    Error::new(kind, format!("the Kafka topic {topic} cannot be used: {code}"))
}
