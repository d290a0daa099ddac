//! What is kept about one shopper.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engagement::Trail;
use crate::event::EventKind;
use crate::experiment::Assignment;
use crate::time::{MINUTE, days};
use crate::{ProductKey, Subject, Time};

/// A longer pause starts another visit.
pub const VISIT: Duration = MINUTE.saturating_mul(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub time: Time,
    pub kind: EventKind,
    pub product: ProductKey,
    pub quantity: u32,
}

/// All that a page needs of a shopper.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Views, carts and purchases, oldest first.
    pub entries: Vec<Entry>,
    pub passed_over: Vec<PassedOver>,
    /// The shopper's arm in their latest experiment, which they keep on every device.
    pub assignment: Option<Assignment>,
}

impl From<Vec<Entry>> for History {
    fn from(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }
}

/// A card that home pages have shown the shopper, who has not taken it up since.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassedOver {
    pub subject: Subject,
    /// On how many visits.
    pub visits: u8,
    /// On the latest of them.
    pub shown_at: Time,
}

impl PassedOver {
    pub const FORGOTTEN_AFTER: Duration = days(14);
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// First, so that a page can decode it and skip the rest.
    pub history: History,
    /// The ids in `history` that the catalogue did not have when they arrived.
    pub unlisted: Vec<String>,
    pub receipts: Receipts,
    pub trail: Trail,
    /// Nothing from this moment or before is taken again. It is kept for good.
    pub erased_at: Option<Time>,
    /// Records before this offset of the shopper's partition are already folded in.
    pub next_offset: u64,
    /// When the latest event arrived, whatever time it claimed.
    pub touched_at: Time,
    /// Users keep their history for 13 months even if they never buy.
    pub is_user: bool,
}

/// Hashes of the events already counted. They outlive the history, so that a second import of a
/// file counts nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipts {
    /// Oldest first.
    pub hashes: Vec<Receipt>,
    /// Receipts were dropped up to this event time, so imports before it are taken as repeats.
    pub floor: Option<Time>,
    pub imported: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Receipt(#[serde(with = "crate::format::hash")] pub u64);

/// A visitor's history on its way to the user who signed in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transfer {
    /// The same for each delivery of one transfer.
    pub receipt: Receipt,
    pub history: History,
    pub unlisted: Vec<String>,
    pub receipts: Vec<Receipt>,
    pub trail: Trail,
}
