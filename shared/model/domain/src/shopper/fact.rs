//! What the fold and the composers tell ranking. Exports are made from it too.

use smallvec::SmallVec;

use crate::engagement::experiment::{Assignment, Sums};
use crate::engagement::{Day, Increments};
use crate::shopper::event::{EventKind, Few, Origin};
use crate::{ProductKey, ShopId, ShopperKey, Time};

/// The facts of one events record, or a composer's counts of pages. A record of the facts log is a list of
/// these.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FactRecord {
    pub shop: ShopId,
    /// The offset of the events record that gave these facts, in the partition of the same number.
    /// Ranking drops a record whose source it has already counted.
    pub source: u64,
    /// When the events arrived. Format 1 does not say.
    pub arrived: Option<Time>,
    /// Facts that are too many for one log record come in parts, numbered from 0.
    pub part: u32,
    pub has_more_parts: bool,
    pub facts: Vec<Fact>,
    pub pages_served: Vec<PageCount>,
}

impl FactRecord {
    pub fn of_event(shop: ShopId, source: u64, facts: Vec<Fact>) -> Self {
        Self { shop, source, facts, ..Self::default() }
    }

    pub fn of_pages(shop: ShopId, pages_served: Vec<PageCount>) -> Self {
        Self { shop, pages_served, ..Self::default() }
    }

    /// Returns the record that tells each partition that the shop's facts so far no longer count. Only such a
    /// record has neither facts nor pages, and its `source` counts the deletions of shops with this name.
    pub fn deletion(shop: ShopId, generation: u64) -> Self {
        Self { shop, source: generation, ..Self::default() }
    }

    pub fn is_of_event(&self) -> bool {
        !self.facts.is_empty()
    }

    pub fn deleted_generation(&self) -> Option<u64> {
        (self.facts.is_empty() && self.pages_served.is_empty()).then_some(self.source)
    }
}

/// The pages that one composer has served on one of the shop's days so far. It is a running total, so a count
/// that arrives twice or late adds nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PageCount {
    pub day: Day,
    /// A random number that the composer draws when it starts to count.
    pub reporter: u64,
    pub pages: u64,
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
    /// The lines are those of an earlier fact of the same order, and no longer count.
    pub is_retraction: bool,
    /// Only exports read this and the fields after it.
    pub shopper: Option<ShopperKey>,
    /// The fact is of an order whose shopper has been erased.
    pub is_erased: bool,
    pub order: Option<u64>,
    /// The product ids that the catalogue lacked.
    pub unlisted: Vec<String>,
}

/// How many earlier products a view is related to.
pub const MAX_PRECEDING: usize = 5;
pub type Preceding = SmallVec<[ProductKey; MAX_PRECEDING]>;

impl Fact {
    pub fn new(kind: EventKind, time: Time, origin: Origin) -> Self {
        Self {
            kind,
            time,
            origin,
            lines: Few::new(),
            increments: Increments::default(),
            preceded_by: Preceding::new(),
            is_retraction: false,
            shopper: None,
            is_erased: false,
            order: None,
            unlisted: Vec::new(),
        }
    }

    /// Returns the fact of a change to experiments' sums alone, if there is any.
    pub fn of_arms(arms: Vec<(Assignment, Sums)>, time: Time) -> Option<Self> {
        let increments = Increments { arms, ..Increments::default() };
        (!increments.arms.is_empty())
            .then(|| Self { increments, ..Self::new(EventKind::SignIn, time, Origin::Trusted) })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct FactLine {
    pub product: ProductKey,
    pub units: u32,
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
    /// In format 1, a trusted caller repeats an order line that an untrusted one has reported.
    Confirmed,
    /// The line is past its source's weight for the day, and stays out of rankings altogether.
    Excess,
}
