//! The contract suite that every [`Log`] must pass. Each check takes a log whose topics start empty.

use serde::{Deserialize, Serialize};
use vitrine_domain::Time;
use vitrine_records::{Durable, rebuildable};

use crate::{Entry, Log, Positions, Reader, Record, RejectedRecord, Topic, list_rejects, replay_rejects};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Number(pub u32);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Numbers(pub Vec<u32>);

rebuildable!(Number, version 2);
rebuildable!(Numbers, version 2);

pub async fn drain(reader: &mut dyn Reader) -> Vec<Entry> {
    let mut entries = Vec::new();
    let started = Time::now();
    loop {
        let batch = reader.next().await.unwrap();
        entries.extend(batch.entries);
        if batch.complete_until.is_some_and(|moment| moment >= started) {
            return entries;
        }
    }
}

fn numbers(entries: &[Entry]) -> Vec<u32> {
    entries.iter().map(|entry| Number::decode(&entry.payload).unwrap().0).collect()
}

pub async fn check(log: &dyn Log) {
    keeps_each_partitions_order(log).await;
    the_group_resumes_from_its_commit(log).await;
    the_last_record_of_a_key_survives(log).await;
    a_replayed_reject_returns_to_its_partition(log).await;
}

async fn keeps_each_partitions_order(log: &dyn Log) {
    let partitions = log.partitions(Topic::Facts);
    let records = |numbers: std::ops::Range<u32>| {
        numbers.map(|n| Record::to_partition(n % partitions, &Number(n))).collect()
    };
    let middle = log.append(Topic::Facts, records(0..100)).await.unwrap();
    let end = log.append(Topic::Facts, records(100..200)).await.unwrap();
    assert_eq!((middle.total(), &end), (100, &log.head(Topic::Facts).await.unwrap()));

    let mut entries = drain(log.read(Topic::Facts, middle).await.unwrap().as_mut()).await;
    entries.sort_by_key(|entry| entry.partition);
    let mut expected: Vec<u32> = (100..200).collect();
    expected.sort_by_key(|n| n % partitions);
    assert_eq!(numbers(&entries), expected);
}

async fn the_group_resumes_from_its_commit(log: &dyn Log) {
    let first = log.append(Topic::Events, vec![Record::to_partition(0, &Number(1))]).await.unwrap();
    let mut member = log.join().await.unwrap();
    assert_eq!(numbers(&drain(member.as_mut()).await), [1]);
    member.commit().await.unwrap();
    log.folded(&first).await.unwrap();

    let second = log.append(Topic::Events, vec![Record::to_partition(0, &Number(2))]).await.unwrap();
    assert_eq!(numbers(&drain(member.as_mut()).await), [2]);
    let wait = tokio::time::timeout(std::time::Duration::from_millis(100), log.folded(&second));
    assert!(wait.await.is_err(), "reading is not committing");
    drop(member);

    assert_eq!(numbers(&drain(log.join().await.unwrap().as_mut()).await), [2]);
}

async fn the_last_record_of_a_key_survives(log: &dyn Log) {
    let large = Record { partition: 0, key: b"large".into(), payload: vec![7; crate::RECORD_BYTES] };
    let records =
        vec![Record::keyed("a", &Number(1)), large, Record::deletion("b"), Record::keyed("a", &Number(2))];
    log.append(Topic::Catalog, records).await.unwrap();

    let entries = drain(log.read(Topic::Catalog, Positions::default()).await.unwrap().as_mut()).await;
    let last = |key: &str| entries.iter().rfind(|entry| entry.key == key).map(|entry| entry.payload.to_vec());
    assert_eq!(last("a"), Some(Number(2).encode()));
    assert_eq!(last("large").map(|payload| payload.len()), Some(crate::RECORD_BYTES));
    assert_eq!(last("b"), None);
}

async fn a_replayed_reject_returns_to_its_partition(log: &dyn Log) {
    let topic = Topic::Facts;
    let partition = log.partitions(topic) - 1;
    let reject = |offset: u64| RejectedRecord {
        topic,
        partition,
        offset,
        key: Vec::new(),
        payload: Number(offset as u32).encode(),
        reason: "cut".into(),
    };
    let records = [10, 9, 10].map(|offset| Record::keyed(reject(offset).reject_key(), &reject(offset)));
    log.append(Topic::Rejects, records.into()).await.unwrap();
    assert_eq!(list_rejects(log).await.unwrap(), [reject(9), reject(10)]);

    let before = log.head(topic).await.unwrap();
    replay_rejects(log, vec![reject(9)]).await.unwrap();

    assert_eq!(list_rejects(log).await.unwrap(), [reject(10)]);
    let entries = drain(log.read(topic, before).await.unwrap().as_mut()).await;
    assert_eq!((numbers(&entries), entries[0].partition), (vec![9], partition));
}
