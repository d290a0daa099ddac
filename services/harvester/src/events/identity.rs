//! Hashes event rows, to find duplicates and the lines of one order.
//!
//! Fingerprints are stored, so a change to these hashes makes imported history count again.

use serde::{Deserialize, Serialize};
use vitrine_domain::shopper::event::{Event, EventKind};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use crate::report::Location;

pub const KEY_WORDS: usize = 6;

const IS_PURCHASE: u64 = 1;
const HAS_EVENT_ID: u64 = 2;
const IS_REFUND: u64 = 4;
const IS_CANCELLED_LINE: u64 = 8;
const FLAG_BITS: u32 = 4;
const STATUS_BITS: u32 = 16;
const LINE_BITS: u32 = 40;

/// The hashes that identify a row. The fields are declared in sorting order.
#[derive(Clone, Copy)]
pub struct Identity {
    /// A hash that the lines of one purchase share. Among other rows, only identical ones share it.
    pub group: [u64; 2],
    /// What orders a group's rows: a hash of the product, or the time of a discount line.
    pub product: u64,
    /// From the highest bits down: a hash of an order line's status and its time, a hash of the rest of the row, and the flags.
    content: u64,
    pub location: Location,
}

/// What a row says of its order, beyond its event.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct OrderLine<'a> {
    pub status: &'a str,
    /// A line with a negative price comes again with each status of its order, and is the same line each time.
    pub is_discount: bool,
    /// Its status cancels the line, which may have only some of the order's units of its product.
    pub is_cancelled: bool,
}

impl Identity {
    /// Hashes an event that was read from one row, and so has at most one item.
    pub fn of(event: &Event, line: OrderLine, location: Location) -> Self {
        let OrderLine { status, is_discount, is_cancelled } = line;
        let item = event.items.first();
        let product = item.map_or(0, |item| xxh3_64(item.product_id.as_bytes()));
        let event_id = xxh3_64(event.event_id.as_bytes());
        let content = item.map_or(0, |item| {
            let price = item.price.map_or(-1, |price| price.0);
            let card = item.card.map_or(0, |card| card.0);
            hash([u64::from(item.position) << 32 | u64::from(item.quantity), price as u64, card, event_id])[0]
        });
        let visitor = xxh3_64(event.visitor_id.as_bytes());
        let user = event.user_id.as_bytes();
        let shopper = if user.is_empty() { visitor } else { xxh3_64_with_seed(user, 1) };
        let kind = xxh3_64(event.kind.name().as_bytes());
        let time = event.time.unwrap_or_default().0 as u64;
        let is_purchase = event.kind == EventKind::Purchase;
        let group = match (is_purchase || is_cancelled, event.order_id.as_str()) {
            (true, "") => hash([shopper, time, event_id]),
            (true, order_id) => {
                hash([shopper, xxh3_64(order_id.as_bytes()), xxh3_64(event.market.as_bytes())])
            }
            (false, order_id) if event.kind.is_reversal() => {
                let time = if is_discount { 0 } else { time };
                // A later export may name another customer, as after an erasure.
                let shopper =
                    if event.kind == EventKind::Return && !order_id.is_empty() { 0 } else { shopper };
                hash([shopper, kind, time, product, content, event_id, xxh3_64(order_id.as_bytes())])
            }
            (false, _) => hash([shopper, visitor, kind, time, product, content, event_id]),
        };
        let flags = IS_PURCHASE * u64::from(is_purchase)
            + HAS_EVENT_ID * u64::from(!event.event_id.is_empty())
            + IS_REFUND * u64::from(event.kind == EventKind::Refund)
            + IS_CANCELLED_LINE * u64::from(is_cancelled);
        let has_status =
            (is_purchase || is_discount || is_cancelled) && !event.order_id.is_empty() && !status.is_empty();
        let status = if has_status { xxh3_64_with_seed(status.as_bytes(), time) } else { 0 };
        let product = if is_discount { time } else { product };
        let content = status << (u64::BITS - STATUS_BITS) | content >> (STATUS_BITS + FLAG_BITS) << FLAG_BITS;
        Self { group, product, content: content | flags, location }
    }

    /// Returns the sort key. All rows of one group must be given the same `shopper`.
    pub fn key(self, shopper: u64) -> [u64; KEY_WORDS] {
        [shopper, self.group[0], self.group[1], self.product, self.content, location_to_word(self.location)]
    }

    pub fn from_key([_, high, low, product, content, location]: [u64; KEY_WORDS]) -> Self {
        Self { group: [high, low], product, content, location: location_from_word(location) }
    }

    pub fn is_purchase(self) -> bool {
        self.content & IS_PURCHASE != 0
    }

    pub fn is_cancelled_line(self) -> bool {
        self.content & IS_CANCELLED_LINE != 0
    }

    pub fn is_refund(self) -> bool {
        self.content & IS_REFUND != 0
    }

    pub fn status(self) -> u64 {
        self.content >> (u64::BITS - STATUS_BITS)
    }

    pub fn has_event_id(self) -> bool {
        self.content & HAS_EVENT_ID != 0
    }

    /// Only a purchase's group has rows that differ.
    pub fn same_content(self, other: Self) -> bool {
        let is_line = self.is_purchase() || self.is_cancelled_line();
        self.group == other.group
            && (!is_line || (self.product, self.content) == (other.product, other.content))
    }

    /// Returns a substitute for a missing event id. `occurrence` tells the identical rows of a file apart.
    pub fn fingerprint(self, occurrence: u64) -> [u64; 2] {
        hash([self.group[0], self.group[1], occurrence])
    }
}

pub fn location_to_word(location: Location) -> u64 {
    u64::from(location.file) << LINE_BITS | location.line
}

pub fn location_from_word(word: u64) -> Location {
    Location { file: (word >> LINE_BITS) as u32, line: word & ((1 << LINE_BITS) - 1) }
}

fn hash<const N: usize>(words: [u64; N]) -> [u64; 2] {
    let hash = xxh3_128(words.map(u64::to_le_bytes).as_flattened());
    [(hash >> 64) as u64, hash as u64]
}
