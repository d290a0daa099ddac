//! What the fold tells ranking. A fact names no shopper.

use smallvec::SmallVec;

use crate::engagement::Increments;
use crate::engagement::experiment::{Assignment, Sums};
use crate::shopper::event::{EventKind, Few, Origin};
use crate::{Amount, ProductKey, ShopId, Time};

/// The facts of one events record. A record of the facts log is a list of these.
#[derive(Debug, Clone, PartialEq)]
pub struct FactRecord {
    pub shop: ShopId,
    /// The offset of the events record that gave these facts, in the partition of the same number.
    /// Ranking drops a record whose source it has already counted.
    pub source: u64,
    pub facts: Vec<Fact>,
}

impl FactRecord {
    /// Returns the record that tells each partition that the shop's facts so far no longer count. Only such a
    /// record has no facts, and its `source` counts the deletions of shops with this name.
    pub fn deletion(shop: ShopId, generation: u64) -> Self {
        Self { shop, source: generation, facts: Vec::new() }
    }

    pub fn deleted_generation(&self) -> Option<u64> {
        self.facts.is_empty().then_some(self.source)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    pub kind: EventKind,
    pub time: Time,
    pub origin: Origin,
    pub lines: Few<FactLine>,
    pub increments: Increments,
    /// What the shopper looked at just before, latest first.
    pub preceded_by: Preceding,
}

/// How many earlier products a view is related to.
pub const MAX_PRECEDING: usize = 5;
pub type Preceding = SmallVec<[ProductKey; MAX_PRECEDING]>;

impl Fact {
    /// Returns the fact of a sign-in that has changed an experiment's sums.
    pub fn of_arms(arms: Vec<(Assignment, Sums)>, time: Time) -> Self {
        let increments = Increments { arms, ..Increments::default() };
        Self {
            kind: EventKind::SignIn,
            time,
            origin: Origin::Trusted,
            lines: Few::new(),
            increments,
            preceded_by: Preceding::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct FactLine {
    pub product: ProductKey,
    pub units: u32,
    pub revenue: Option<Amount>,
    pub cost: Option<Amount>,
    pub novelty: Novelty,
}

/// Whether the shopper had done the same with this product before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Novelty {
    First,
    /// The shopper had done it on another day (UTC).
    Again,
    /// The shopper had done it on the same day, or a caller without a key back-dated the repeat. Rankings
    /// skip these, so that one shopper cannot make a bestseller.
    SameDay,
    /// A trusted caller repeats an order line that an untrusted one has reported.
    Confirmed,
}
