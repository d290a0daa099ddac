//! Records that come twice, or damaged.

use std::collections::BTreeSet;

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};
use serde_json::Value;
use tokio::runtime::Runtime;
use vitrine::config::Config;
use vitrine_log::{KafkaLog, KafkaSettings, Log, Positions, Record, RejectedRecord, Scan, Topic};
use vitrine_testing::needs;

use super::cluster::Cluster;
use super::load::{Load, settle};
use crate::harness::{catalog_csv, eventually, succeeded};

/// Reads and writes a cluster's Kafka topics directly.
pub struct Topics {
    log: KafkaLog,
    pub settings: KafkaSettings,
    pub runtime: Runtime,
}

impl Topics {
    pub fn of(cluster: &Cluster) -> Self {
        let settings = cluster.settings.iter().map(|(name, value)| ((*name).into(), (*value).into()));
        let config = Config::load(Some(&cluster.folder.path("vitrine.toml")), settings).unwrap();
        let (settings, runtime) = (config.kafka.unwrap(), Runtime::new().unwrap());
        Self { log: runtime.block_on(KafkaLog::connect(&settings)).unwrap(), settings, runtime }
    }

    pub fn append(&self, topic: Topic, records: Vec<Record>) {
        self.runtime.block_on(self.log.append(topic, records)).unwrap();
    }

    /// Counts the records that are left in a compacted topic, and their distinct keys.
    pub fn records_and_keys(&self, topic: Topic) -> (usize, usize) {
        self.runtime.block_on(async {
            let mut scan = Scan::whole(&self.log, topic).await.unwrap();
            let mut keys = Vec::new();
            while let Some(entries) = scan.next().await.unwrap() {
                keys.extend(entries.into_iter().map(|entry| entry.key));
            }
            (keys.len(), BTreeSet::from_iter(keys).len())
        })
    }

    fn read(&self, topic: Topic) -> Vec<Record> {
        self.runtime.block_on(async {
            let head = self.log.head(topic).await.unwrap();
            let (mut reader, mut records) =
                (self.log.read(topic, Positions::default()).await.unwrap(), Vec::new());
            while (records.len() as u64) < head.total() {
                for entry in reader.next().await.unwrap().entries {
                    records.push(Record {
                        partition: entry.partition,
                        key: Vec::new(),
                        payload: entry.payload.into(),
                    });
                }
            }
            records
        })
    }

    /// Resets the profile group's offsets, which Kafka allows only once the group has no members.
    fn rewind_the_profile_group(&self) {
        let KafkaSettings { brokers, topic_prefix, partitions, .. } = &self.settings;
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", brokers).set("group.id", format!("{topic_prefix}.profile"));
        let (consumer, mut list): (BaseConsumer, _) = (config.create().unwrap(), TopicPartitionList::new());
        list.add_partition_range(&format!("{topic_prefix}.events"), 0, i32::from(*partitions) - 1);
        list.set_all_offsets(Offset::Offset(0)).unwrap();
        eventually("the group to rewind", || consumer.commit(&list, CommitMode::Sync).ok());
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn redelivered_events_and_repeated_facts_count_nothing_twice() {
    let mut cluster = Cluster::on_shared_servers().started();
    let (load, topics) = (Load::start(&cluster), Topics::of(&cluster));
    settle(&cluster.shop(0, "default"));
    cluster.replicas("profile").for_each(|nth| cluster.stop("profile", nth));
    topics.rewind_the_profile_group();
    let facts = topics.read(Topic::Facts);
    assert!(!facts.is_empty());
    topics.append(Topic::Facts, facts);
    cluster.replicas("profile").for_each(|nth| cluster.start("profile", nth));
    load.finish(&cluster);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_damaged_record_is_set_aside_counted_and_replayed() {
    let cluster = Cluster::small().started();
    let (shop, topics) = (cluster.shop(0, "default"), Topics::of(&cluster));
    let rejects =
        |arguments: &[&str]| succeeded(cluster.command().arg("rejects").args(arguments).output().unwrap());
    let listed = || -> Vec<Value> {
        rejects(&["list"])
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].take())
            .collect()
    };
    let await_history = |products: &[&str]| {
        shop.expect("the history", || shop.history("visitorId=v").is_some_and(|history| history == products));
    };
    shop.import("catalog", &catalog_csv(20));
    shop.record("v", "VIEW", "p1");
    let Record { partition, payload, .. } = topics.read(Topic::Events).remove(0);
    topics.append(Topic::Events, vec![Record { partition, key: Vec::new(), payload: payload[..5].into() }]);
    shop.record("v", "VIEW", "p2");
    await_history(&["p2", "p1"]);
    assert_eq!(listed(), [format!("events/{partition}/1")]);
    let metrics = cluster.replicas("profile").map(|nth| cluster.server("profile", nth).admin.get("/metrics"));
    assert!(
        metrics.into_iter().any(|text| text
            .as_str()
            .unwrap()
            .contains("vitrine_records_set_aside_total{topic=\"events\"} 1"))
    );

    assert_eq!(rejects(&["replay"]), "replayed 1\n");
    shop.expect("it is set aside anew", || listed() == [format!("events/{partition}/3")]);

    // This record stands for one that an earlier release failed to read, and that this one can.
    let sound = RejectedRecord {
        topic: Topic::Events,
        partition,
        offset: 0,
        key: Vec::new(),
        payload,
        reason: "a bug".into(),
    };
    topics.append(Topic::Rejects, vec![Record::keyed(sound.reject_key(), &sound)]);
    rejects(&["replay", &sound.reject_key()]);
    await_history(&["p2", "p1", "p1"]);
    assert_eq!(listed(), [format!("events/{partition}/3")]);
}
