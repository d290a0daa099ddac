//! Stored values that can be made again, and so need no schema.

use vitrine_domain::snapshot::learned::Learned;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::snapshot::signals::Signals;

/// Makes a serde type [`Durable`](crate::Durable) as its own version byte and then its packed fields.
/// Raise the version with any change to the type: a value of another version is rebuilt.
#[macro_export]
macro_rules! rebuildable {
    ($type:ty, version $version:literal) => {
        impl $crate::Durable for $type {
            const IS_REBUILDABLE: bool = true;

            fn encode(&self) -> Vec<u8> {
                vitrine_domain::format::encode_as($version, self)
            }

            fn decode(record: &[u8]) -> $crate::Result<Self> {
                vitrine_domain::format::decode_as($version, record)
            }

            fn write(&self, to: &mut dyn std::io::Write) -> std::io::Result<()> {
                vitrine_domain::format::write_as($version, self, to)
            }
        }
    };
}

rebuildable!(Learned, version 1);
rebuildable!(Shelf, version 4);
rebuildable!(Signals, version 4);
