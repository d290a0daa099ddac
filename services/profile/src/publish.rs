//! Packs what the fold gives into log records.

use std::collections::BTreeMap;

use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::shopper::message::{EventRecord, Message};
use vitrine_domain::{ShopId, ShopperKey, Time};
use vitrine_log::{RECORD_BYTES, Record, hand_over};
use vitrine_records::Durable;

/// A payload, and the records in it.
type Encoded = (Vec<u8>, Vec<FactRecord>);

/// Returns the records for the messages that have followed from one record.
pub fn event_records(
    shop: &ShopId,
    arrived: Time,
    messages: Vec<(ShopperKey, Message)>,
    partitions: u32,
) -> Vec<Record> {
    let mut by_partition: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    messages.into_iter().for_each(|it| by_partition.entry(it.0.partition(partitions)).or_default().push(it));
    let mut records = Vec::new();
    for (partition, messages) in by_partition {
        let mut unpacked = vec![EventRecord { shop: shop.clone(), arrived, messages }];
        while let Some(mut record) = unpacked.pop() {
            let packed = Record::to_partition(partition, &record);
            if packed.payload.len() <= RECORD_BYTES || record.messages.len() == 1 {
                records.push(packed);
            } else {
                let messages = record.messages.split_off(record.messages.len() / 2);
                unpacked.extend([EventRecord { shop: shop.clone(), arrived, messages }, record]);
            }
        }
    }
    records
}

/// Each round has at most one record for a partition. A failed append then leaves no gap, which ranking would
/// take for a repeat.
pub fn fact_rounds(facts: BTreeMap<u32, Vec<FactRecord>>) -> Vec<Vec<Record>> {
    let mut rounds: Vec<Vec<Record>> = Vec::new();
    for (partition, records) in facts {
        for (round, (payload, records)) in payloads(records).into_iter().enumerate() {
            hand_over(&payload, records);
            rounds.resize(rounds.len().max(round + 1), Vec::new());
            rounds[round].push(Record { partition, key: Vec::new(), payload });
        }
    }
    rounds
}

/// Each record is encoded once. Two lists of messages, one after the other, are one longer list.
fn payloads(records: Vec<FactRecord>) -> Vec<Encoded> {
    let mut payloads: Vec<Encoded> = Vec::new();
    for (bytes, records) in records.into_iter().flat_map(in_parts) {
        match payloads.last_mut().filter(|(last, _)| last.len() + bytes.len() <= RECORD_BYTES) {
            Some((last_bytes, last_records)) => {
                last_bytes.extend_from_slice(&bytes[1..]);
                last_records.extend(records);
            }
            None => payloads.push((bytes, records)),
        }
    }
    payloads
}

/// One small message can change every line of a large order, so an event's facts may need several records.
fn in_parts(record: FactRecord) -> Vec<Encoded> {
    let mut parts = Vec::new();
    let mut unpacked = vec![vec![record]];
    while let Some(mut next) = unpacked.pop() {
        next[0].part = parts.len() as u32;
        next[0].has_more_parts = !unpacked.is_empty();
        let packed = next.encode();
        let count = next[0].facts.len();
        if packed.len() <= RECORD_BYTES || count == 1 {
            parts.push((packed, next));
        } else {
            let facts = next[0].facts.split_off(count / 2);
            let later = FactRecord { facts, ..next[0].clone() };
            unpacked.extend([vec![later], next]);
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::{EventKind, Origin};
    use vitrine_domain::shopper::fact::Fact;
    use vitrine_log::SeenFacts;

    use super::*;

    #[test]
    fn facts_that_outgrow_a_record_all_arrive_once_and_in_order() {
        let fact = |time| Fact {
            unlisted: vec!["x".repeat(RECORD_BYTES / 3)],
            ..Fact::new(EventKind::View, Time(time), Origin::Public)
        };
        let payloads = payloads(vec![FactRecord::of_event(ShopId::default(), 4, (0..9).map(fact).collect())]);
        assert!(payloads.iter().all(|(payload, _)| payload.len() <= RECORD_BYTES));
        let mut seen = SeenFacts::default();
        let delivered =
            payloads[..2].iter().chain(&payloads).flat_map(|(it, _)| Vec::<FactRecord>::decode(it).unwrap());
        let new = delivered.filter(|record| seen.insert(0, record)).flat_map(|record| record.facts);
        assert_eq!(Vec::from_iter(new.map(|fact| fact.time.0)), Vec::from_iter(0..9));
    }
}
