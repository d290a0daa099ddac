//! Creates the topics that are missing, and checks the configuration of all.

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::{ClientConfig, Offset};
use vitrine_domain::time::days;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::Backoff;

use super::client::{Client, topic_error, unavailable};
use super::metadata::{MetadataClient, TopicLayout};
use super::requirements::{Requirement, in_sync_replicas, requirements};
use super::settings::{KafkaSettings, TopicSpec, millis};
use crate::Topic;

pub struct Topics<'a> {
    settings: &'a KafkaSettings,
    metadata: &'a MetadataClient,
    admin: Client<AdminClient<DefaultClientContext>>,
    options: AdminOptions,
}

impl<'a> Topics<'a> {
    /// Creates and checks every topic, and waits for as long as the brokers are unavailable.
    pub async fn prepare(
        settings: &'a KafkaSettings,
        metadata: &'a MetadataClient,
        config: ClientConfig,
    ) -> Result<()> {
        let topics = Self::new(settings, metadata, config).await?;
        let mut backoff = Backoff::default();
        let specs = topics.specs();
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

    /// Checks the topics that exist, once, and returns the names of those that do not.
    pub async fn inspect(
        settings: &'a KafkaSettings,
        metadata: &'a MetadataClient,
        config: ClientConfig,
    ) -> Result<Vec<String>> {
        let topics = Self::new(settings, metadata, config).await?;
        let mut missing = Vec::new();
        for topic in topics.specs() {
            match metadata.layout(&topic).await? {
                Some(layout) => topics.check_ready(&topic, layout).await?,
                None => missing.push(topic.name),
            }
        }
        Ok(missing)
    }

    async fn new(
        settings: &'a KafkaSettings,
        metadata: &'a MetadataClient,
        config: ClientConfig,
    ) -> Result<Self> {
        let admin = Client::create(config, DefaultClientContext).await?;
        let options = AdminOptions::new().request_timeout(Some(settings.timeout));
        Ok(Self { settings, metadata, admin, options })
    }

    fn specs(&self) -> Vec<TopicSpec> {
        Topic::ALL
            .map(|topic| self.settings.spec(topic))
            .into_iter()
            .chain([self.settings.checkpoints()])
            .collect()
    }

    async fn ensure(&self, topic: &TopicSpec) -> Result<()> {
        let mut layout = self.metadata.layout(topic).await?;
        if layout.is_none() {
            self.create(topic).await?;
            layout = self.metadata.layout(topic).await?;
        }
        let layout = layout.ok_or_else(|| unavailable("a new topic is not known to every broker yet"))?;
        self.check_ready(topic, layout).await
    }

    async fn check_ready(&self, topic: &TopicSpec, layout: TopicLayout) -> Result<()> {
        self.check(topic, layout).await?;
        // This succeeds once each partition has a leader.
        self.metadata.boundary_offsets(topic, Offset::End).await.map(drop)
    }

    async fn create(&self, topic: &TopicSpec) -> Result<()> {
        let replicas = self.settings.replication_factor;
        let mut properties = vec![
            ("min.insync.replicas", in_sync_replicas(replicas.into()).to_string()),
            ("max.message.bytes", "1048588".into()),
            ("message.timestamp.type", "LogAppendTime".into()),
            // This is how long a follower can be away and still learn of a deletion.
            ("delete.retention.ms", millis(days(7))),
        ];
        for (key, required) in requirements(topic, replicas.into()) {
            if let Requirement::Exactly(value) = required {
                properties.push((key, value));
            }
        }
        let mut new =
            NewTopic::new(&topic.name, topic.partitions as i32, TopicReplication::Fixed(replicas.into()));
        new.config = properties.iter().map(|(key, value)| (*key, value.as_str())).collect();
        match self.admin.create_topics([&new], &self.options).await.map_err(unavailable)?.pop() {
            Some(Err((_, code))) if code != Code::TopicAlreadyExists => Err(topic_error(&topic.name, code)),
            _ => Ok(()),
        }
    }

    /// Checks the topic's configuration. The error names all that is wrong, so that an operator can fix it at
    /// once.
    async fn check(&self, topic: &TopicSpec, layout: TopicLayout) -> Result<()> {
        let name = &topic.name;
        let described = self.admin.describe_configs(&[ResourceSpecifier::Topic(name)], &self.options).await;
        let resource = described.map_err(unavailable)?.pop().and_then(Result::ok);
        let resource = resource.ok_or_else(|| unavailable(format!("{name} cannot be described")))?;
        let mut faults = Vec::new();
        let mut compare = |key: &str, found: &str, required: Requirement| {
            if !required.is_met_by(found) {
                faults.push(format!("{key}={found}, and Vitrine's settings need {required}"));
            }
        };
        let replicas = u32::from(self.settings.replication_factor);
        compare(
            "partitions",
            &layout.partitions.to_string(),
            Requirement::Exactly(topic.partitions.to_string()),
        );
        compare("replication_factor", &layout.replicas.to_string(), Requirement::AtLeast(replicas.into()));
        for (key, required) in requirements(topic, replicas.max(layout.replicas)) {
            let found = resource.get(key).and_then(|entry| entry.value.as_deref());
            compare(
                key,
                found.ok_or_else(|| unavailable(format!("{name} does not show its {key}")))?,
                required,
            );
        }
        if faults.is_empty() {
            return Ok(());
        }
        let why = format!("the Kafka topic {name} has {}", faults.join("; it has "));
        Err(Error::new(ErrorKind::FailedPrecondition, why))
    }
}
