//! Keeping what a later release wrote when this one rewrites a record. prost drops such fields.

use std::collections::{HashMap, VecDeque};
use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, Value};

const DECODED_BEFORE: &str = "these bytes have been decoded as this message before";

pub static SCHEMA: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    DescriptorPool::decode(&descriptors[..]).expect("the build has compiled these descriptors")
});

/// Returns `rewritten` with the unknown fields of `stored`. Both are messages of the type `name`.
pub fn carry_over(name: &str, stored: &[u8], rewritten: &impl Message) -> DynamicMessage {
    let descriptor = SCHEMA.get_message_by_name(name).expect("the schema has this message");
    let stored = DynamicMessage::decode(descriptor.clone(), stored).expect(DECODED_BEFORE);
    let mut merged = DynamicMessage::new(descriptor);
    merged.transcode_from(rewritten).expect(DECODED_BEFORE);
    copy_unknown(&stored, &mut merged);
    merged
}

fn copy_unknown(from: &DynamicMessage, to: &mut DynamicMessage) {
    for (field, value) in to.fields_mut() {
        match (from.get_field(&field).as_ref(), value) {
            (Value::Message(from), Value::Message(to)) => copy_unknown(from, to),
            (Value::List(from), Value::List(to)) => copy_between_lists(from, to),
            _ => {}
        }
    }
    let mut unknown = Vec::new();
    from.unknown_fields().for_each(|field| field.encode(&mut unknown));
    to.merge(unknown.as_slice()).expect(DECODED_BEFORE);
}

/// Elements come and go, so each is found by its content, or if that has changed by its first field.
fn copy_between_lists(from: &[Value], to: &mut [Value]) {
    let mut sources: Vec<&DynamicMessage> = from.iter().filter_map(Value::as_message).collect();
    let mut targets: Vec<&mut DynamicMessage> = to.iter_mut().filter_map(Value::as_message_mut).collect();
    for identity in [known_fields, first_field] {
        let mut by_identity: HashMap<Vec<u8>, VecDeque<&DynamicMessage>> = HashMap::new();
        for source in sources {
            by_identity.entry(identity(source).encode_to_vec()).or_default().push_back(source);
        }
        targets.retain_mut(|target| {
            let source = by_identity.get_mut(&identity(target).encode_to_vec()).and_then(VecDeque::pop_front);
            source.inspect(|source| copy_unknown(source, target)).is_none()
        });
        sources = by_identity.into_values().flatten().collect();
    }
}

fn known_fields(message: &DynamicMessage) -> DynamicMessage {
    let mut known = message.clone();
    known.take_unknown_fields().for_each(drop);
    for nested in known.fields_mut().filter_map(|(_, value)| value.as_message_mut()) {
        *nested = known_fields(nested);
    }
    known
}

/// Returns the message with only its first field. If that is in a oneof, it keeps whichever member is set.
fn first_field(message: &DynamicMessage) -> DynamicMessage {
    let mut first = known_fields(message);
    for (field, _) in message.fields() {
        let is_in_first_oneof =
            field.containing_oneof().is_some_and(|oneof| oneof.fields().any(|member| member.number() == 1));
        if field.number() != 1 && !is_in_first_oneof {
            first.clear_field(&field);
        }
    }
    first
}
