//! A mesh starts on the Kafka topics, snapshots and Aerospike records of format 1.

use std::collections::BTreeMap;
use std::fs;

use aerospike::{Bin, Client, ClientPolicy, Expiration, Key, Value, WritePolicy};
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer};
use rdkafka::producer::{FutureProducer, FutureRecord};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use vitrine::config::Config;
use vitrine_log::KafkaSettings;
use vitrine_testing::needs;

use super::release::Release;
use crate::harness::{eventually, succeeded};
use crate::mesh::cluster::{Cluster, HARVESTER, shared_aerospike, shared_kafka};

#[derive(Deserialize)]
struct KafkaDump {
    /// The topics, by the name that follows the prefix.
    topics: BTreeMap<String, KafkaTopic>,
    /// The profile group's committed offset for each partition of the events.
    commits: Vec<i64>,
}

#[derive(Deserialize)]
struct KafkaTopic {
    settings: BTreeMap<String, String>,
    partitions: Vec<Vec<KafkaRecord>>,
}

/// A record whose key and value are in hexadecimal, and empty if it has none.
#[derive(Deserialize)]
struct KafkaRecord {
    key: String,
    value: String,
}

/// A dumped record. One without bins must not exist.
#[derive(Deserialize)]
struct AerospikeRecord {
    set: String,
    key: Vec<u8>,
    bins: BTreeMap<String, Vec<u8>>,
}

fn dumped<T: DeserializeOwned>(cluster: &Cluster, file: &str) -> T {
    serde_json::from_slice(&fs::read(cluster.folder.path(file)).unwrap()).unwrap()
}

async fn load_kafka(settings: KafkaSettings, dump: KafkaDump) {
    let prefix = settings.topic_prefix;
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", settings.brokers);
    let admin: AdminClient<DefaultClientContext> = config.create().unwrap();
    let producer: FutureProducer = config.clone().set("enable.idempotence", "true").create().unwrap();
    for (name, topic) in &dump.topics {
        let name = format!("{prefix}.{name}");
        create_topic(&admin, &name, topic).await;
        for (partition, records) in (0..).zip(&topic.partitions) {
            append(&producer, &name, partition, records).await;
        }
    }

    let consumer: BaseConsumer = config.set("group.id", format!("{prefix}.profile")).create().unwrap();
    let mut commits = TopicPartitionList::new();
    for (partition, offset) in (0..).zip(dump.commits) {
        commits.add_partition_offset(&format!("{prefix}.events"), partition, Offset::Offset(offset)).unwrap();
    }
    eventually("the commit", || consumer.commit(&commits, CommitMode::Sync).ok());
}

async fn create_topic(admin: &AdminClient<DefaultClientContext>, name: &str, topic: &KafkaTopic) {
    assert!(topic.settings.contains_key("cleanup.policy"));
    let mut new = NewTopic::new(name, topic.partitions.len() as i32, TopicReplication::Fixed(1));
    for (setting, value) in &topic.settings {
        new = new.set(setting, value);
    }
    admin.create_topics([&new], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
}

async fn append(producer: &FutureProducer, topic: &str, partition: i32, records: &[KafkaRecord]) {
    let bytes = |text: &str| (!text.is_empty()).then(|| hex::decode(text).unwrap());
    let send = |record: &KafkaRecord| {
        let key = bytes(&record.key);
        let value = bytes(&record.value);
        let addressed = FutureRecord::to(topic).partition(partition);
        let message: FutureRecord<[u8], [u8]> =
            FutureRecord { key: key.as_deref(), payload: value.as_deref(), ..addressed };
        producer.send_result(message).unwrap()
    };
    for delivery in Vec::from_iter(records.iter().map(send)) {
        delivery.await.unwrap().unwrap();
    }
}

async fn load_aerospike(hosts: String, records: Vec<AerospikeRecord>) {
    let client = Client::new(&ClientPolicy::default(), &hosts).await.unwrap();
    let mut policy = WritePolicy { expiration: Expiration::Never, send_key: true, ..Default::default() };
    policy.base_policy.total_timeout = 30_000;
    for record in records {
        let key = Key::new("vitrine", record.set.as_str(), Value::Blob(record.key)).unwrap();
        let bins: Vec<_> =
            record.bins.into_iter().map(|(name, value)| Bin::new(name, Value::Blob(value))).collect();
        client.delete(&policy, &key).await.unwrap();
        if !bins.is_empty() {
            client.put(&policy, &key, &bins).await.unwrap();
        }
    }
}

/// The release had not folded the last wave of shoppers. Their orders now go to the ledger, so they need fewer hashes,
/// and what was taken back leaves their histories and the relations.
fn leave_out_unfolded_orders(release: &mut Release) {
    for shopper in ["=c0-", "=c1-", "=c2-", "=user-c", "=c@"] {
        release.leave_out(shopper, "", "eventHashCount");
    }
    for (shopper, field) in [("=c2-", "history"), ("=c2-", "expireTime"), ("=user-c", "history")] {
        release.leave_out(shopper, "/profile", field);
    }
    for list in ["alsoViewed", "boughtTogether"] {
        release.leave_out("/v1/related?productIds=p33", "", list);
    }
}

fn check(archive: &str, aerospike: Option<String>) {
    let mut cluster = Cluster::sized(1, &shared_kafka(), aerospike.as_deref());
    let mut release = Release::unpack(archive, "answers.json", &cluster.folder);
    leave_out_unfolded_orders(&mut release);
    let config = fs::read_to_string(cluster.folder.path("vitrine.toml")).unwrap();
    cluster.folder.write("vitrine.toml", format!("{config}\n{}", release.settings));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let config = Config::load(Some(&cluster.folder.path("vitrine.toml")), std::iter::empty()).unwrap();
    runtime.block_on(load_kafka(config.kafka.unwrap(), dumped(&cluster, "kafka.json")));
    if let Some(hosts) = aerospike {
        runtime.block_on(load_aerospike(hosts, dumped(&cluster, "aerospike.json")));
    }
    let rejects = succeeded(cluster.command().args(["rejects", "list"]).output().unwrap());
    assert_eq!(rejects.trim(), fs::read_to_string(cluster.folder.path("rejects.txt")).unwrap());

    cluster.start(HARVESTER, 0);
    let cluster = cluster.started();
    let composer = cluster.server("composer", 0);
    release.await_pages(composer);
    release.check_reads(composer);
    let admin = composer.admin.with("authorization", &release.authorization);
    let has_bought =
        |who: &str| admin.get(&format!("/v1/profile?{who}")).to_string().contains("EVENT_TYPE_PURCHASE");
    assert_eq!(["userId=user-c", "visitorId=c2-5f0c9d1e77a04b2c"].map(has_bought), [true, false]);
    release.check_writes(composer);
    release.await_pages(composer);
    release.check_reads_after_writes(composer);
    for (role, nth) in cluster.members() {
        assert!(!cluster.server(role, nth).log().contains("ERROR"), "{role}");
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_mesh_starts_on_released_topics_snapshots_and_a_profile_folder() {
    check("1-kafka", None);
}

#[needs("VITRINE_TEST_KAFKA")]
#[needs("VITRINE_TEST_AEROSPIKE")]
#[test]
fn a_mesh_starts_on_released_aerospike_records() {
    check("1-aerospike", Some(shared_aerospike().unwrap()));
}
