//! Creating the topics that are missing, and checking them all.

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::{ClientConfig, Offset};
use vitrine_domain::time::days;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::Backoff;

use super::KafkaSettings;
use super::client::{Client, unavailable};
use super::probe::{Layout, Probe};
use super::requirements::{Wanted, in_sync_replicas, requirements};
use super::settings::{TopicSpec, millis};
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
        let mut specs = Vec::from(Topic::ALL.map(|topic| settings.spec(topic)));
        specs.push(settings.checkpoints());
        loop {
            let results = futures::future::join_all(specs.iter().map(|topic| topics.ensure(topic))).await;
            let errors = results.into_iter().filter_map(Result::err);
            match errors.min_by_key(|error| error.kind == ErrorKind::Unavailable) {
                Some(error) if error.kind == ErrorKind::Unavailable => {
                    backoff.pause("preparing Kafka's topics", &error).await;
                }
                error => return error.map_or(Ok(()), Err),
            }
        }
    }

    async fn ensure(&self, topic: &TopicSpec) -> Result<()> {
        let mut layout = self.probe.layout(topic).await?;
        if layout.is_none() {
            self.create(topic).await?;
            layout = self.probe.layout(topic).await?;
        }
        let layout = layout.ok_or_else(|| unavailable("a new topic is not known to every broker yet"))?;
        self.check(topic, layout).await?;
        // This succeeds once each partition has a leader.
        self.probe.bound(topic, Offset::End).await.map(drop)
    }

    async fn create(&self, topic: &TopicSpec) -> Result<()> {
        let copies = self.settings.replication_factor;
        let mut properties = vec![
            ("min.insync.replicas", in_sync_replicas(copies.into()).to_string()),
            ("max.message.bytes", "1048588".into()),
            ("message.timestamp.type", "LogAppendTime".into()),
            // How long a follower can be away and still learn of a deletion.
            ("delete.retention.ms", millis(days(7))),
        ];
        for (key, wanted) in requirements(topic, copies.into()) {
            if let Wanted::Exactly(value) = wanted {
                properties.push((key, value));
            }
        }
        let mut new =
            NewTopic::new(&topic.name, topic.partitions as i32, TopicReplication::Fixed(copies.into()));
        new.config = properties.iter().map(|(key, value)| (*key, value.as_str())).collect();
        match self.admin.create_topics([&new], &self.options).await.map_err(unavailable)?.pop() {
            Some(Err((_, code))) if code != Code::TopicAlreadyExists => Err(failure(&topic.name, code)),
            _ => Ok(()),
        }
    }

    /// Names all that is wrong with the topic, so that one visit to the brokers can mend it.
    async fn check(&self, topic: &TopicSpec, layout: Layout) -> Result<()> {
        let name = &topic.name;
        let described = self.admin.describe_configs(&[ResourceSpecifier::Topic(name)], &self.options).await;
        let resource = described.map_err(unavailable)?.pop().and_then(Result::ok);
        let resource = resource.ok_or_else(|| unavailable(format!("{name} cannot be described")))?;
        let mut faults = Vec::new();
        let mut compare = |key: &str, found: &str, wanted: Wanted| {
            if !wanted.is_met_by(found) {
                faults.push(format!("{key}={found}, and Vitrine's settings need {wanted}"));
            }
        };
        let copies = u32::from(self.settings.replication_factor);
        compare("partitions", &layout.partitions.to_string(), Wanted::Exactly(topic.partitions.to_string()));
        compare("replication_factor", &layout.copies.to_string(), Wanted::AtLeast(copies.into()));
        for (key, wanted) in requirements(topic, copies.max(layout.copies)) {
            let found = resource.get(key).and_then(|entry| entry.value.as_deref());
            compare(
                key,
                found.ok_or_else(|| unavailable(format!("{name} does not show its {key}")))?,
                wanted,
            );
        }
        if faults.is_empty() {
            return Ok(());
        }
        let why = format!("the Kafka topic {name} has {}", faults.join("; it has "));
        Err(Error::new(ErrorKind::FailedPrecondition, why))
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
