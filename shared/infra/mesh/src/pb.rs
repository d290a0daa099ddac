//! The generated messages, clients and servers of `vitrine.mesh.v1`.

use std::sync::LazyLock;

use foldhash::HashMap;

pub use self::generated::*;

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/vitrine.mesh.v1.rs"));
}

pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// What the schema says about a method.
pub(crate) struct Method {
    pub service: &'static str,
    pub name: &'static str,
    pub path: &'static str,
    /// It is safe to run twice, so a call that was lost may be sent again.
    pub is_idempotent: bool,
    pub is_streaming: bool,
}

impl Method {
    pub fn at(path: &str) -> Option<&'static Self> {
        static BY_PATH: LazyLock<HashMap<&str, &Method>> =
            LazyLock::new(|| METHODS.iter().map(|method| (method.path, method)).collect());
        BY_PATH.get(path).copied()
    }
}

/// Marks the messages of this package.
pub(crate) trait MeshMessage: Default {}

macro_rules! methods {
    ($(($service:literal, $name:literal, $is_idempotent:literal, $is_streaming:literal),)*) => {
        pub(crate) const METHODS: &[Method] = &[$(Method {
            service: $service,
            name: $name,
            path: concat!("/vitrine.mesh.v1.", $service, "/", $name),
            is_idempotent: $is_idempotent,
            is_streaming: $is_streaming,
        }),*];
    };
}

macro_rules! messages {
    ($($message:ident,)*) => {
        $(impl MeshMessage for $message {})*

        #[cfg(test)]
        #[test]
        fn each_message_is_read_past_a_field_that_it_does_not_know() {
            let pool = prost_reflect::DescriptorPool::decode(DESCRIPTORS).unwrap();
            $(tests::check_unknown_fields::<$message>(&pool, stringify!($message));)*
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/lists.rs"));

#[cfg(test)]
mod tests {
    use prost::Message;
    use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MessageDescriptor, Value};

    /// Field 1000, holding the text "new".
    const UNKNOWN: &[u8] = b"\xc2\x3e\x03new";

    /// Sets every field but the maps, and puts `extra` into the message and each one within it.
    fn filled(descriptor: MessageDescriptor, extra: &[u8]) -> DynamicMessage {
        let mut message = DynamicMessage::decode(descriptor.clone(), extra).unwrap();
        for field in descriptor.fields().filter(|field| !field.is_map()) {
            let value = match field.kind() {
                Kind::Message(inner) => Value::Message(filled(inner, extra)),
                Kind::Enum(_) => Value::EnumNumber(1),
                Kind::String => Value::String("text".into()),
                Kind::Bytes => Value::Bytes("bytes".into()),
                Kind::Bool => Value::Bool(true),
                Kind::Float => Value::F32(0.5),
                Kind::Double => Value::F64(0.5),
                Kind::Uint32 | Kind::Fixed32 => Value::U32(7),
                Kind::Uint64 | Kind::Fixed64 => Value::U64(7),
                Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Value::I32(-7),
                Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Value::I64(-7),
            };
            message.set_field(&field, if field.is_list() { Value::List(vec![value]) } else { value });
        }
        message
    }

    pub fn check_unknown_fields<M: Message + Default>(pool: &DescriptorPool, name: &str) {
        let descriptor = pool.get_message_by_name(&format!("vitrine.mesh.v1.{name}")).unwrap();
        let newer = [UNKNOWN, &filled(descriptor.clone(), UNKNOWN).encode_to_vec()].concat();
        let rewritten = M::decode(&newer[..]).unwrap().encode_to_vec();
        let known = DynamicMessage::decode(descriptor.clone(), &rewritten[..]).unwrap();
        assert_eq!(known, filled(descriptor, &[]), "{name}");
    }

    #[test]
    fn the_schema_says_which_calls_may_be_repeated() {
        let is_idempotent = |path| super::Method::at(path).unwrap().is_idempotent;
        assert!(is_idempotent("/vitrine.mesh.v1.ProfileService/GetHistory"));
        assert!(!is_idempotent("/vitrine.mesh.v1.IngestService/RecordEvents"));
        assert!(is_idempotent("/vitrine.mesh.v1.RankingService/CountPages"));
    }
}
