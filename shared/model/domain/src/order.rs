//! The ledger of orders. An order is named by the hash of its id, whoever reports it and for whichever shopper.
//!
//! A shopper's profile passes each report on to the order's record, which decides what the order now holds. Any
//! message between the two may be delivered twice.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::engagement::experiment::Assignment;
use crate::engagement::{ContextKey, Day};
use crate::shopper::event::{EventKind, Origin};
use crate::shopper::market::InMarket;
use crate::time::{DAY, HOUR};
use crate::{Amount, ProductKey, ShopperKey, Time};

/// An unconfirmed order counts at most this many units of a product.
pub const UNCONFIRMED_UNITS: u32 = 10;
const LONGEST_DELAY: Duration = HOUR.saturating_mul(6);

/// Returns `None` for an id that was left out.
pub fn hash_id(id: &str) -> Option<u64> {
    Some(id.trim()).filter(|id| !id.is_empty()).map(|id| xxh3_64(id.as_bytes()))
}

/// Returns the time at which reports count an event. A caller without a key cannot change a day that has closed.
pub fn counted_time(claimed: Time, origin: Origin, arrived: Time) -> Time {
    if origin.is_trusted() { claimed } else { claimed.max(arrived - LONGEST_DELAY) }
}

/// All that has been reported of one order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Order {
    /// The latest version of each product that trusted callers have reported.
    pub confirmed: Vec<Sale>,
    pub buyers: Vec<Buyer>,
    /// Cancellations, refunds and returns. They may have arrived before any line.
    pub reversals: Vec<Reversal>,
    /// It rises with each message, so that a profile can tell an old state from a new one.
    pub version: u64,
    /// The record stands for another name of this order, and passes its refunds on.
    pub same_as: Option<u64>,
    /// The market of the confirmed lines and the credit notes.
    pub market: InMarket,
    /// A payment has failed. Neither this nor `is_paid` is ever undone, so reports may come in any order.
    pub is_unpaid: bool,
    /// A payment has succeeded, which outranks any that has failed.
    pub is_paid: bool,
    pub variants: Vec<VariantSale>,
    /// Confirmed variants that an edit has swapped for others. A refund of one shows that it was sold after all.
    pub swapped_out: Vec<VariantSale>,
}

/// One profile's part in an order.
#[derive(Debug, Clone, PartialEq)]
pub struct Buyer {
    pub link: Link,
    /// The lines that were reported for this buyer without a key.
    pub unconfirmed: Vec<Sale>,
    /// The ledger has taken over what format 1 counted for this buyer.
    pub is_adopted: bool,
    /// The market of the unconfirmed lines.
    pub market: InMarket,
}

/// Says which profile is to hear of an order's changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// It stays the same through sign-ins and erasures, and says nothing of the shopper.
    pub id: u64,
    /// How often the link has passed to another profile. The highest holds.
    pub moves: u32,
    pub shopper: Option<ShopperKey>,
    /// A trusted caller has named this shopper as the buyer.
    pub is_trusted: bool,
    /// The shopper was in a running experiment when they ordered.
    pub is_enrolled: bool,
    pub is_erased: bool,
}

/// A profile's end of a [`Link`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placed {
    pub link: u64,
    pub order: u64,
    pub moves: u32,
    pub time: Time,
    /// The most trusted origin that has reported the order for this shopper.
    pub origin: Origin,
    /// The version of the last state that the profile has taken.
    pub version: u64,
    /// The enrolment that the order may count for.
    pub enrolment: Option<EnrolmentId>,
    /// What the order now adds to that enrolment's revenue, if it counts there.
    pub credit: Option<Amount>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EnrolmentId {
    pub assignment: Assignment,
    pub since: Time,
}

/// One product of one order, as it was reported.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sale {
    /// The hash of the order id. The ledger's own lines leave it out.
    pub order: Option<u64>,
    pub product: ProductKey,
    pub time: Time,
    /// It is `None` in a shop that does not record engagement.
    pub day: Option<Day>,
    pub origin: Origin,
    pub verified: bool,
    pub context: Option<ContextKey>,
    pub affects_ranking: bool,
    /// The shopper had bought the product before.
    pub is_repeat: bool,
    pub is_excess: bool,
    pub units: u32,
    /// The caller gave a price. Otherwise the revenue is at the catalogue's.
    pub is_priced: bool,
    pub revenue: Option<Amount>,
    pub cost: Option<Amount>,
    /// The catalogue's price of one unit.
    pub list_price: Option<Amount>,
    /// Of two reports of a product, the one with the later revision holds, or else the later to arrive.
    pub revised_at: Time,
    pub arrived: Time,
}

/// One variant's part of a [`Sale`], by which one size can be taken back and another kept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VariantSale {
    /// The [`Link`] of the buyer whose unconfirmed line it is part of. Only an order's record sets it.
    pub link: Option<u64>,
    pub product: ProductKey,
    pub variant: ProductKey,
    pub units: u32,
    pub revenue: Option<Amount>,
    pub cost: Option<Amount>,
    pub is_priced: bool,
    pub revised_at: Time,
    pub arrived: Time,
}

impl Sale {
    /// Whether it came without a key, and too long after an order of that time to be its browser's report.
    pub fn is_too_late_for(&self, ordered: Time) -> bool {
        !self.origin.is_trusted() && self.time.since(ordered) > DAY
    }
}

impl Order {
    /// Returns whether its payment has failed, and none has succeeded.
    pub fn has_failed(&self) -> bool {
        self.is_unpaid && !self.is_paid
    }
}

/// One line of a cancellation, a refund or a return.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    pub order: u64,
    /// A hash of the event id and the product's name, by which a repeat is known.
    pub event: u64,
    /// A hash of the event id alone, by which an export's copy is known.
    pub refund: u64,
    /// A caller without a key takes back only the unconfirmed lines of its own [`Link`].
    pub link: Option<u64>,
    /// `None` reverses every product of the order.
    pub product: Option<ProductKey>,
    /// `None` reverses any variant of the product.
    pub variant: Option<ProductKey>,
    pub time: Time,
    pub origin: Origin,
    /// A cancellation has [`Reversal::ALL_UNITS`].
    pub units: u32,
    /// The amount refunded. `None` means the units' share of what was paid.
    pub revenue: Option<Amount>,
    pub is_refund: bool,
    pub credit_note: Option<CreditNote>,
    pub cancelled: Option<CancelledUnits>,
}

impl Reversal {
    pub const ALL_UNITS: u32 = u32::MAX;
}

/// What a cancelled variant counts as if its order does not say which variants were bought.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CancelledUnits {
    pub units: u32,
    pub revenue: Option<Amount>,
}

/// What a return counts as if its order lacks the product.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CreditNote {
    pub day: Option<Day>,
    pub revenue: Option<Amount>,
    pub cost: Option<Amount>,
}

/// What a profile, or ingest, tells an order's record.
#[derive(Debug, Clone, PartialEq)]
pub struct OrderMessage {
    pub order: u64,
    /// The kind of the event behind the message.
    pub kind: EventKind,
    pub link: Option<Link>,
    pub sales: Vec<Sale>,
    pub variants: Vec<VariantSale>,
    pub reversals: Vec<Reversal>,
    pub aliases: Vec<Alias>,
    /// The product ids that the catalogue lacks.
    pub unlisted: Vec<String>,
    /// The sales and reversals are all that format 1 has counted for the link's shopper.
    pub is_adoption: bool,
    /// The message comes from a backup of format 1, whose counts already have its effect.
    pub is_counted: bool,
    pub same_as: Option<u64>,
    pub market: InMarket,
    pub is_paid: bool,
}

impl OrderMessage {
    pub fn new(order: u64, kind: EventKind) -> Self {
        Self {
            order,
            kind,
            link: None,
            sales: Vec::new(),
            variants: Vec::new(),
            reversals: Vec::new(),
            aliases: Vec::new(),
            unlisted: Vec::new(),
            is_adoption: false,
            is_counted: false,
            same_as: None,
            market: None,
            is_paid: false,
        }
    }
}

/// A variant's id or SKU, under which the product may have been reported before the catalogue knew it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Alias {
    pub name: ProductKey,
    pub product: ProductKey,
    pub variant: Option<ProductKey>,
}

/// What an order's record tells one of its buyers.
#[derive(Debug, Clone, PartialEq)]
pub struct OrderState {
    pub link: u64,
    pub version: u64,
    pub time: Time,
    pub lines: Vec<KeptUnits>,
    /// The lines replace the order's entries in the history. Otherwise they only correct those that are there,
    /// since anybody can name an order without a key, and must not learn what is in it.
    pub is_whole: bool,
    /// What the order adds to the buyer's revenue in an experiment, if it counts for them.
    pub credit: Option<Amount>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KeptUnits {
    pub product: ProductKey,
    pub units: u32,
}
