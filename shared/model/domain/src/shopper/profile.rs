//! What is kept about one shopper.

use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::catalog::size::Size;
use crate::engagement::EngagementState;
use crate::engagement::experiment::Assignment;
use crate::order::{Order, Placed};
use crate::shopper::event::{EventKind, Origin};
use crate::shopper::traits::Traits;
use crate::time::{MINUTE, days};
use crate::{ProductKey, ShopperKey, Subject, Time};

/// A longer pause starts another visit.
pub const VISIT: Duration = MINUTE.saturating_mul(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub time: Time,
    pub kind: EventKind,
    pub product: ProductKey,
    pub quantity: u32,
    pub origin: Origin,
    /// The hash of a purchase's order id.
    pub order: Option<NonZeroU64>,
    /// The size of the variant that was bought.
    pub size: Size,
}

/// All that a page needs of a shopper.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Views, carts and purchases, oldest first.
    pub entries: Vec<Entry>,
    pub passed_over: Vec<PassedOver>,
    /// The shopper's arm in their latest experiment, which they keep on every device.
    pub assignment: Option<Assignment>,
    pub traits: Traits,
}

impl History {
    /// Takes out the entries and traits of a more trusted origin than `up_to`, and returns them.
    pub fn withhold_above(&mut self, up_to: Origin) -> Self {
        let withheld: Vec<Entry> = self.entries.extract_if(.., |entry| entry.origin > up_to).collect();
        if !withheld.is_empty() {
            // Passed-over cards have no origin, and may have come with the withheld entries.
            self.passed_over.clear();
        }
        let traits = Traits(self.traits.0.extract_if(.., |it| it.origin > up_to).collect());
        Self { traits, ..withheld.into() }
    }
}

impl From<Vec<Entry>> for History {
    fn from(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }
}

/// A card that home pages have shown the shopper, who has not acted on it since.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassedOver {
    pub subject: Subject,
    /// On how many visits the card was shown.
    pub visits: u8,
    /// When the card was last shown.
    pub shown_at: Time,
}

impl PassedOver {
    pub const FORGOTTEN_AFTER: Duration = days(14);
}

/// A record of the profile store. Most are of a shopper, and some hold only an order of the ledger.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    /// This is stored first, so that a page can decode it and skip the rest.
    pub history: History,
    /// The ids in `history` that the catalogue did not have when they arrived.
    pub unlisted: Vec<String>,
    pub seen_events: SeenEvents,
    pub engagement: EngagementState,
    /// When the shopper was erased. Nothing from this moment or before is accepted again, and the time is
    /// kept for good.
    pub erased_at: Option<Time>,
    /// If set, that erasure does not keep out events of a more trusted origin.
    pub erased_up_to: Option<Origin>,
    /// Records before this offset of the shopper's partition are already folded in.
    pub next_offset: u64,
    /// When the latest event arrived, whatever time it claimed.
    pub touched_at: Time,
    /// This is apart from `touched_at`, so that a nightly file of traits keeps no history from expiring.
    pub traits_written_at: Time,
    /// Users keep their history for 13 months even if they never buy.
    pub is_user: bool,
    /// The visitors that this user has been seen with, latest last.
    pub browsers: Vec<Browser>,
    /// The orders in the ledger that name this shopper, in order of arrival.
    pub orders: Vec<Placed>,
    /// The record holds only an erased shopper's part in experiments, under a key that leads to nobody.
    pub is_anonymous: bool,
    pub order: Option<Box<Order>>,
    /// The stored record, if it has fields of a later release. They are written back with the rest.
    pub newer_record: Option<Box<[u8]>>,
}

impl Profile {
    /// Returns when the latest event or traits arrived.
    pub fn changed_at(&self) -> Time {
        self.touched_at.max(self.traits_written_at)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Browser {
    pub visitor: ShopperKey,
    /// How much of the visitor's history the user has shown to be theirs.
    pub up_to: Origin,
    pub seen_at: Time,
}

/// Hashes of the events already counted. They outlive the history, so that a second import of a
/// file counts nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SeenEvents {
    /// The hashes, oldest first.
    pub hashes: Vec<EventHash>,
    /// Format 1 dropped event hashes up to this event time, so imports before it are taken as repeats.
    pub floor: Option<Time>,
    pub imported: bool,
    /// How many pages of older event hashes are stored beside the profile.
    pub archived_pages: u32,
    /// How many of `hashes` have gone to a user with a sign-in.
    pub transferred: usize,
    /// Format 1 may have counted orders and refunds of this shopper that the ledger does not know.
    pub predates_ledger: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct EventHash(pub u64);

/// A visitor's history on its way to the user who signed in.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Transfer {
    /// Identifies the transfer, so that a second delivery has no effect.
    pub id: EventHash,
    pub history: History,
    pub unlisted: Vec<String>,
    pub hashes: Vec<EventHash>,
    pub engagement: EngagementState,
    pub orders: Vec<Placed>,
    pub predates_ledger: bool,
    pub is_anonymous: bool,
}
