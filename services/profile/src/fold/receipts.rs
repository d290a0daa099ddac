//! Remembering which events have been counted.

use vitrine_domain::Time;
use vitrine_domain::profile::{Receipt, Receipts};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const MAX_RECEIPTS: usize = 20_000;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Event,
    /// An order line from a trusted caller.
    Order,
    /// An order line from any other.
    ReportedOrder,
    Transfer,
}

pub fn receipt(kind: Kind, id: u64, detail: u64) -> Receipt {
    let both = u128::from(id) << 64 | u128::from(detail);
    Receipt(xxh3_64_with_seed(&both.to_le_bytes(), kind as u64))
}

/// `time` is that of the event. Imports come in time order, so all that is dropped lies before it.
pub fn keep(receipts: &mut Receipts, new: impl IntoIterator<Item = Receipt>, time: Time) {
    receipts.hashes.extend(new);
    if receipts.hashes.len() > MAX_RECEIPTS {
        receipts.hashes.drain(..receipts.hashes.len() - MAX_RECEIPTS / 2);
        receipts.floor = receipts.floor.max(receipts.imported.then_some(time));
    }
}
