use prost_reflect::{DynamicMessage, Kind, MessageDescriptor, Value};
use vitrine_domain::order::Placed;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::message::EventRecord;
use vitrine_domain::shopper::profile::{Entry, PassedOver, Profile};
use vitrine_domain::{CardId, ProductKey, Subject, Time};

use super::*;
use crate::unknown_fields::SCHEMA;

/// These bytes encode field 900 with the varint 7.
const LATER_FIELD: [u8; 3] = [0xa0, 0x38, 7];

fn descriptor(name: &str) -> MessageDescriptor {
    SCHEMA.get_message_by_name(&format!("vitrine.store.v1.{name}")).unwrap()
}

/// A message with every field that holds a message set, and of each oneof the member with this index.
fn filled(descriptor: MessageDescriptor, member: usize) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields().filter(|field| !field.is_map()) {
        let members: Vec<_> = field.containing_oneof().iter().flat_map(|oneof| oneof.fields()).collect();
        if !members.is_empty() && members[member % members.len()] != field {
            continue;
        }
        let value = match field.kind() {
            Kind::Message(inner) => Value::Message(filled(inner, member)),
            Kind::Enum(_) => Value::EnumNumber(1),
            other => Value::default_value(&other),
        };
        message.set_field(&field, if field.is_list() { Value::List(vec![value]) } else { value });
    }
    message
}

fn nested(message: &mut DynamicMessage) -> Vec<&mut DynamicMessage> {
    let values = message.fields_mut().flat_map(|(_, value)| match value {
        Value::List(values) => values.iter_mut().collect(),
        value => vec![value],
    });
    values.filter_map(Value::as_message_mut).collect()
}

/// Gives the message, and every one within it, a field that this release does not know.
fn from_a_later_release(message: &mut DynamicMessage) {
    nested(message).into_iter().for_each(from_a_later_release);
    message.merge(&LATER_FIELD[..]).unwrap();
}

fn later_fields(message: &mut DynamicMessage) -> usize {
    message.unknown_fields().count() + nested(message).into_iter().map(later_fields).sum::<usize>()
}

fn skips_later_fields<M: Message + Default + PartialEq + std::fmt::Debug>(
    name: &str,
    read: impl Fn(&[u8]) -> M,
) {
    for member in 0..10 {
        let mut message = filled(descriptor(name), member);
        let known: M = message.transcode_to().unwrap();
        from_a_later_release(&mut message);
        assert!(message.encoded_len() > known.encoded_len());
        assert_eq!(read(&encode_message(&message)), known, "{name}");
    }
}

#[test]
fn every_kind_of_record_is_read_past_the_fields_of_a_later_release() {
    macro_rules! check {
        ($($message:ident),*) => {$(
            skips_later_fields(stringify!($message), |record| decode_message::<pb::$message>(record).unwrap());
        )*};
    }
    check!(
        EventRecord,
        FactRecords,
        CatalogRecord,
        SettingsRecord,
        RejectedRecord,
        Profile,
        ProfileHead,
        BackupFrame
    );
    check!(Merchandising, ShopifyProduct, ShopifyHandle, ShopifyInventory, ShopifyOrders);
    skips_later_fields("CountsPart", |record| {
        let mut stream = vec![FORMAT];
        prost::encode_length_delimiter(record.len() - 1, &mut stream).unwrap();
        stream.extend(&record[1..]);
        let mut parts = Vec::new();
        let mut take = |part| {
            parts.push(part);
            Ok(())
        };
        read_counts(&stream, &mut take).unwrap();
        parts.remove(0)
    });
}

fn entry(time: i64) -> Entry {
    let product = ProductKey(time as u64);
    Entry {
        time: Time(time),
        kind: EventKind::View,
        product,
        quantity: 1,
        origin: Origin::Public,
        order: None,
        size: Default::default(),
    }
}

fn profile() -> Profile {
    let mut profile = Profile::default();
    profile.history.entries = vec![entry(1), entry(2), entry(3)];
    let passed = |id| PassedOver { subject: Subject::Card(CardId(id)), visits: 1, shown_at: Time(1) };
    profile.history.passed_over = vec![passed(1), passed(2)];
    profile.orders.push(Placed {
        link: 1,
        order: 1,
        moves: 0,
        time: Time(1),
        origin: Origin::Public,
        version: 0,
        enrolment: None,
        credit: None,
    });
    profile
}

fn reflect(record: &[u8]) -> DynamicMessage {
    DynamicMessage::decode(descriptor("Profile"), &record[1..]).unwrap()
}

#[test]
fn rewriting_a_later_releases_profile_keeps_its_fields_at_every_level() {
    let mut later = reflect(&profile().encode());
    from_a_later_release(&mut later);
    let mut read = Profile::decode(&encode_message(&later)).unwrap();
    assert_eq!(reflect(&read.encode()), later);

    read.history.entries.remove(0);
    read.history.entries.push(entry(4));
    read.history.passed_over.reverse();
    read.history.passed_over[0].visits += 1;
    read.orders[0].origin = Origin::Trusted;
    let record = read.encode();

    let mut rewritten = reflect(&record);
    assert_eq!(later_fields(&mut rewritten), later_fields(&mut later) - 1, "only the dropped entry's goes");
    let history = rewritten.get_field_by_name_mut("history").unwrap().as_message_mut().unwrap();
    assert_eq!(nested(history).into_iter().map(later_fields).collect::<Vec<_>>(), [1, 1, 0, 1, 1]);
    assert_eq!(decode_history(&record[..history_length(&record)]).unwrap(), read.history);
}

#[test]
fn a_profile_of_this_release_is_not_held_twice() {
    assert_eq!(Profile::decode(&profile().encode()), Ok(profile()));
}

#[test]
fn what_cannot_be_skipped_waits_for_a_later_release_and_text_is_damage() {
    let kind = |record: &[u8]| EventRecord::decode(record).unwrap_err().kind;
    let record = |kind| {
        let messages = vec![pb::ShopperMessage { shopper: None, kind }];
        encode_message(&pb::EventRecord { messages, ..Default::default() })
    };
    let later_event = pb::shopper_message::Kind::Action(pb::Action { kind: 99, ..Default::default() });
    for later in [record(None), record(Some(later_event)), vec![FORMAT + 1]] {
        assert_eq!(kind(&later), ErrorKind::NewerFormat);
    }
    for damaged in [&b"{\"text\": 1}"[..], &[], &[FORMAT, 0x1a, 9], &[1, 200]] {
        assert_eq!(kind(damaged), ErrorKind::Damaged);
    }
}
