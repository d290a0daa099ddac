use std::time::Duration;

use rdkafka::Offset;
use rdkafka::admin::{AdminClient, AdminOptions};
use vitrine_domain::time::days;
use vitrine_domain::{ErrorKind, Time};
use vitrine_runtime::Secret;
use vitrine_testing::needs;

use super::*;
use crate::contract::Number;
use crate::contract::{self, drain};

fn settings(test: &str) -> KafkaSettings {
    KafkaSettings {
        brokers: std::env::var("VITRINE_TEST_KAFKA").unwrap(),
        topic_prefix: format!("test-{test}-{}", Time::now().0),
        partitions: 4,
        replication_factor: 1,
        // The tests start together, perhaps on a broker that has only just started too.
        timeout: Duration::from_secs(15),
        ..KafkaSettings::default()
    }
}

async fn connect(test: &str) -> KafkaLog {
    KafkaLog::connect(&settings(test)).await.unwrap()
}

async fn append_to_each_partition(log: &KafkaLog, topic: Topic) -> Positions {
    let records = (0..log.partitions(topic))
        .map(|n| Record { key: b"key".into(), ..Record::to_partition(n, &Number(n)) });
    log.append(topic, records.collect()).await.unwrap()
}

/// Deletes every record of the topic, as retention does in time.
async fn expire(log: &KafkaLog, topic: Topic) {
    let admin: AdminClient<_> = log.connection.config.create().unwrap();
    let everything = metadata::partition_list(&log.connection.settings.spec(topic), |_| Offset::End).unwrap();
    admin.delete_records(&everything, &AdminOptions::new()).await.unwrap();
}

async fn failure(reader: &mut dyn Reader) -> ErrorKind {
    for _ in 0..30 {
        match reader.next().await {
            Ok(batch) => assert!(batch.entries.is_empty(), "it skipped records"),
            Err(error) => return error.kind,
        }
    }
    panic!("it read on");
}

#[needs("VITRINE_TEST_KAFKA")]
#[tokio::test]
async fn keeps_the_contract() {
    contract::check(&connect("contract").await).await;
}

#[needs("VITRINE_TEST_KAFKA")]
#[tokio::test]
async fn processes_race_to_create_the_topics_and_other_settings_are_refused() {
    let settings = settings("topics");
    futures::future::try_join_all([(); 3].map(|()| KafkaLog::connect(&settings))).await.unwrap();

    for (other, words) in [
        (KafkaSettings { partitions: 5, ..settings.clone() }, "events has partitions=4"),
        (KafkaSettings { facts_retention: days(1), ..settings.clone() }, "facts has retention.ms=2419200000"),
    ] {
        let error = KafkaLog::connect(&other).await.err().unwrap();
        assert!(error.kind == ErrorKind::FailedPrecondition && error.message.contains(words), "{error}");
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[tokio::test]
async fn members_share_the_partitions_and_take_over_what_is_not_committed() {
    let log = connect("group").await;
    let head = append_to_each_partition(&log, Topic::Events).await;
    let mut first = log.join().await.unwrap();
    assert_eq!(drain(first.as_mut()).await.len(), 4);
    first.commit().await.unwrap();
    log.folded(&head).await.unwrap();

    let mut second = log.join().await.unwrap();
    while tokio::try_join!(first.next(), second.next()).unwrap().1.position.total() < 2 {}
    append_to_each_partition(&log, Topic::Events).await;
    let mut kept = Vec::new();
    let mut moved = Vec::new();
    while kept.len() + moved.len() < 4 {
        let batches = tokio::try_join!(first.next(), second.next()).unwrap();
        kept.extend(batches.0.entries);
        moved.extend(batches.1.entries);
    }
    assert_eq!((kept.len(), moved.len()), (2, 2));
    assert!(kept.iter().chain(&moved).all(|entry| entry.offset == 1));

    drop(second);
    let mut taken_over = drain(first.as_mut()).await;
    taken_over.sort_by_key(|entry| entry.partition);
    moved.sort_by_key(|entry| entry.partition);
    assert_eq!(taken_over, moved);
}

#[needs("VITRINE_TEST_KAFKA")]
#[tokio::test]
async fn a_reader_outside_the_log_says_so() {
    let log = connect("expiry").await;
    append_to_each_partition(&log, Topic::Facts).await;
    append_to_each_partition(&log, Topic::Events).await;
    tokio::join!(expire(&log, Topic::Facts), expire(&log, Topic::Events));
    append_to_each_partition(&log, Topic::Events).await;

    let readers = [
        log.read(Topic::Facts, Positions::default()).await,
        log.read(Topic::Events, Positions::default()).await,
        log.read(Topic::Catalog, Positions(vec![9])).await,
        log.join().await,
    ];
    for mut reader in readers.map(Result::unwrap) {
        assert_eq!(failure(reader.as_mut()).await, ErrorKind::FailedPrecondition);
        assert_eq!(reader.next().await.unwrap_err().kind, ErrorKind::FailedPrecondition);
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[tokio::test]
async fn a_group_whose_commits_have_expired_reads_nothing_again() {
    let log = connect("commits").await;
    let head = append_to_each_partition(&log, Topic::Events).await;
    let mut member = log.join().await.unwrap();
    drain(member.as_mut()).await;
    member.commit().await.unwrap();
    log.folded(&head).await.unwrap();
    drop(member);
    let admin: AdminClient<_> = log.connection.config.create().unwrap();
    let group = log.connection.settings.group();
    while admin.delete_groups(&[&group], &AdminOptions::new()).await.unwrap()[0].is_err() {
        tokio::time::sleep(COMMIT_POLL_PERIOD).await;
    }
    append_to_each_partition(&log, Topic::Events).await;

    let entries = drain(log.join().await.unwrap().as_mut()).await;

    assert_eq!(entries.iter().map(|entry| entry.offset).collect::<Vec<_>>(), [1; 4]);
}

#[needs("VITRINE_TEST_KAFKA")]
#[tokio::test]
async fn the_position_passes_deletions_and_expired_rejects() {
    let log = connect("gaps").await;
    log.append(Topic::Catalog, vec![Record::deletion("a")]).await.unwrap();
    append_to_each_partition(&log, Topic::Rejects).await;
    expire(&log, Topic::Rejects).await;

    for topic in [Topic::Catalog, Topic::Rejects] {
        let mut reader = log.read(topic, Positions::default()).await.unwrap();
        assert_eq!(drain(reader.as_mut()).await, []);
        assert_eq!(reader.next().await.unwrap().position, Positions(vec![1]));
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[needs("VITRINE_TEST_KAFKA_CA")]
#[tokio::test]
async fn speaks_tls_and_sasl_and_reports_a_refusal() {
    let plain = settings("secure");
    let (host, port) = plain.brokers.split_once(':').unwrap();
    let trusting =
        KafkaTls { ca_file: std::env::var_os("VITRINE_TEST_KAFKA_CA").map(Into::into), ..Default::default() };
    let secure = |mechanism: &str, password: &str, tls: &KafkaTls| KafkaSettings {
        brokers: format!("{host}:{}", port.parse::<u16>().unwrap() + 2),
        timeout: Duration::from_secs(5),
        tls: Some(tls.clone()),
        sasl: Some(KafkaSasl {
            mechanism: mechanism.into(),
            username: "vitrine".into(),
            password: Secret::Value(password.into()),
        }),
        ..plain.clone()
    };
    for (count, mechanism) in (1..).zip(["PLAIN", "SCRAM-SHA-512"]) {
        let log = KafkaLog::connect(&secure(mechanism, "only-for-tests", &trusting)).await.unwrap();
        append_to_each_partition(&log, Topic::Settings).await;
        let mut reader = log.read(Topic::Settings, Positions::default()).await.unwrap();
        assert_eq!(drain(reader.as_mut()).await.len(), count);
    }

    let wrong =
        [secure("PLAIN", "mistyped", &trusting), secure("PLAIN", "only-for-tests", &KafkaTls::default())];
    for result in futures::future::join_all(wrong.iter().map(KafkaLog::connect)).await {
        assert!(result.err().unwrap().message.contains("tls and sasl"));
    }
    assert!(!format!("{wrong:?}").contains("mistyped"));
}
