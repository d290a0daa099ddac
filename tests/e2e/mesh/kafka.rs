//! What Kafka's own settings can do to a mesh: commits and events that expire, and unsafe topics.

use std::time::Duration;

use rdkafka::admin::{AdminClient, AdminOptions, AlterConfig, ConfigSource, ResourceSpecifier};
use rdkafka::client::DefaultClientContext;
use rdkafka::{ClientConfig, Offset, TopicPartitionList};
use vitrine_log::{Record, Topic};
use vitrine_testing::needs;

use super::cluster::Cluster;
use super::records::Topics;
use crate::faults::stalls::await_stall;
use crate::harness::{Shop, assert_says, catalog_csv, eventually, refusal, succeeded};

/// Does at once what the brokers do in time, or what their operator might.
pub struct Brokers {
    admin: AdminClient<DefaultClientContext>,
    pub topics: Topics,
}

impl Brokers {
    pub fn of(cluster: &Cluster) -> Self {
        let topics = Topics::of(cluster);
        let admin = ClientConfig::new().set("bootstrap.servers", &topics.settings.brokers).create().unwrap();
        Self { admin, topics }
    }

    fn name(&self, suffix: &str) -> String {
        format!("{}.{suffix}", self.topics.settings.topic_prefix)
    }

    /// Returns the id of the broker that leads the topic's first partition.
    pub fn leader_of(&self, topic: &str) -> usize {
        let metadata =
            self.admin.inner().fetch_metadata(Some(&self.name(topic)), Duration::from_secs(60)).unwrap();
        metadata.topics()[0].partitions()[0].leader().try_into().unwrap()
    }

    fn expire_commits(&self) {
        let group = self.name("profile");
        eventually("the group to be empty", || {
            let deletion = self.admin.delete_groups(&[&group], &AdminOptions::new());
            self.topics.runtime.block_on(deletion).ok()?.pop()?.ok()
        });
    }

    fn expire_events(&self) {
        let mut list = TopicPartitionList::new();
        list.add_partition_range(&self.name("events"), 0, i32::from(self.topics.settings.partitions) - 1);
        list.set_all_offsets(Offset::End).unwrap();
        self.topics.runtime.block_on(self.admin.delete_records(&list, &AdminOptions::new())).unwrap();
    }

    /// Leaves the topic's other properties as they are.
    pub fn set(&self, topic: &str, key: &str, value: &str) {
        let (name, options) = (self.name(topic), AdminOptions::new());
        let resources = [ResourceSpecifier::Topic(&name)];
        let describe = || {
            let described = self.admin.describe_configs(&resources, &options);
            self.topics.runtime.block_on(described).unwrap().remove(0).unwrap()
        };
        let before = describe();
        let own = before.entries.iter().filter(|entry| entry.source == ConfigSource::DynamicTopic);
        let config = own.fold(AlterConfig::new(ResourceSpecifier::Topic(&name)), |config, entry| {
            config.set(&entry.name, entry.value.as_deref().unwrap())
        });
        let config = config.set(key, value);
        let altered = self.admin.alter_configs([&config], &options);
        self.topics.runtime.block_on(altered).unwrap().remove(0).unwrap();
        eventually("the change", || (describe().get(key)?.value.as_deref() == Some(value)).then_some(()));
    }
}

fn await_history(shop: &Shop, products: &[&str]) {
    shop.expect("the history", || shop.history("visitorId=v").is_some_and(|history| history == products));
}

/// The visitor `v` has viewed `p1`, and then the profile role was away until its commits expired.
fn after_a_long_stop() -> (Cluster, Brokers) {
    let mut cluster = Cluster::small().started();
    let (shop, brokers) = (cluster.shop(0, "default"), Brokers::of(&cluster));
    shop.import("catalog", &catalog_csv(20));
    shop.record("v", "VIEW", "p1");
    super::load::settle(&shop);
    cluster.stop("profile", 0);
    brokers.expire_commits();
    (cluster, brokers)
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn folding_goes_on_after_its_commits_and_the_folded_events_have_expired() {
    let (mut cluster, brokers) = after_a_long_stop();
    let shop = cluster.shop(0, "default");
    brokers.expire_events();
    shop.record("v", "VIEW", "p2");
    cluster.start("profile", 0);
    super::load::settle(&shop);

    await_history(&shop, &["p2", "p1"]);
    shop.admin.call("DELETE", "/v1/profile?visitorId=v", None);
    assert_eq!(shop.history("visitorId=v"), None);
    assert_eq!(cluster.server("profile", 0).admin.get("/readyz"), "ready\n");
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn events_that_expired_unread_stall_the_fold_until_they_are_given_up() {
    let (mut cluster, brokers) = after_a_long_stop();
    let shop = cluster.shop(0, "default");
    shop.record("v", "VIEW", "p2");
    brokers.expire_events();
    shop.record("v", "VIEW", "p3");
    cluster.launch("profile", 0);

    assert_says(await_stall(cluster.server("profile", 0)), "vitrine skip-expired-events");
    cluster.server("composer", 0).admin.get("/readyz");
    let skip = |words: &[&str]| cluster.command().arg("skip-expired-events").args(words).output().unwrap();
    assert_says(refusal(skip(&[])), "deleted 1 records");
    await_history(&shop, &["p1"]);

    assert_says(succeeded(skip(&["--yes"])), "offsets 1 to 1\nskipped 1\n");
    await_history(&shop, &["p3", "p1"]);
    assert_eq!(succeeded(skip(&[])), "skipped 0\n");
    cluster.await_ready("profile", 0);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_fold_that_waits_for_an_upgrade_is_not_ready() {
    let mut cluster = Cluster::small();
    cluster.start("profile", 0);
    let newer = Record { partition: 0, key: Vec::new(), payload: vec![vitrine_records::FORMAT + 1, 0] };
    Topics::of(&cluster).append(Topic::Events, vec![newer]);

    let profile = cluster.server("profile", 0);
    await_stall(profile);
    assert_says(profile.admin.get("/metrics").as_str().unwrap(), "vitrine_log_stalled{topic=\"events\"} 1");
    profile.admin.get("/healthz");
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn existing_topics_that_could_lose_records_are_refused() {
    let cluster = Cluster::small();
    let brokers = Brokers::of(&cluster);
    let connect = |copies: &str| {
        let mut command = cluster.command();
        command.args(["rejects", "list"]).env("VITRINE__KAFKA__REPLICATION_FACTOR", copies).output().unwrap()
    };
    for (topic, key, unsafe_value, safe_value) in [
        ("events", "unclean.leader.election.enable", "true", "false"),
        ("facts", "max.message.bytes", "100000", "8000000"),
        ("catalog", "max.message.bytes", "999999", "1048576"),
    ] {
        brokers.set(topic, key, unsafe_value);
        assert_says(refusal(connect("1")), &format!("{topic} has {key}={unsafe_value}"));
        brokers.set(topic, key, safe_value);
    }
    let too_few = refusal(connect("3"));
    assert_says(&too_few, "replication_factor=1, and Vitrine's settings need at least 3");
    assert_says(&too_few, "min.insync.replicas=1, and Vitrine's settings need at least 2");
    succeeded(connect("1"));
}
