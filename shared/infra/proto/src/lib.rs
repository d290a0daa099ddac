//! The `vitrine.v1` API, generated from `proto/`: messages, their JSON mapping, clients and servers.

mod json_object;

pub use json_object::Struct;
pub use pbjson_types::Timestamp;

/// The encoded `FileDescriptorSet`, with comments and imports, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

#[allow(clippy::all, reason = "generated")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/vitrine.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/vitrine.v1.serde.rs"));
}
