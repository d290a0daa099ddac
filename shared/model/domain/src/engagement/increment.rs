//! What ingest measures of an action, and the counter increments that the fold derives from it.

use serde::{Deserialize, Serialize};

use super::{Context, ContextKey, Day, Showing};
use crate::engagement::experiment::{Assignment, Sums};
use crate::exchange::ExchangeRate;
use crate::shopper::event::{Few, Origin};
use crate::shopper::market::InMarket;
use crate::{Amount, Subject, Time};

/// The part of an action that only the counters need.
#[derive(Debug, Clone, PartialEq)]
pub struct Measurement {
    pub day: Day,
    /// The showing that the action's attribution token names, if the token is valid.
    pub showing: Option<Showing>,
    /// What was shown or clicked. A view that came from a listing is a click as well.
    pub cells: Vec<Cell>,
    /// The start of the experiment that was running when the action arrived.
    pub experiment: Option<Time>,
}

/// A product or card that was shown or clicked, and its position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    pub subject: Subject,
    /// The position in the listing, counted from 1, or 0 if it is not known.
    pub position: u32,
    /// Whether the subject is a product in the catalogue, or a card of the shop.
    pub listed: bool,
    /// The caller's source has used up its weight for this subject today.
    pub is_excess: bool,
}

/// Everything that one action adds to the engagement counters.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Increments {
    pub lines: Few<Increment>,
    /// The names of the listings that the lines came from.
    pub contexts: Vec<Context>,
    /// What to add to the sums of experiments' arms.
    pub arms: Vec<(Assignment, Sums)>,
    /// The change in the number of refunds that match no order.
    pub waiting_refunds: i32,
    /// Where the action happened. It is set even in a shop that does not record engagement.
    pub market: InMarket,
}

/// One change to a counter. It names no shopper, and increments give the same sums in any order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Increment {
    pub time: Time,
    pub day: Day,
    pub origin: Origin,
    pub subject: Subject,
    /// The catalogue or a trusted caller says that the subject exists.
    pub verified: bool,
    /// The listing in which it counts, besides `all`.
    pub context: Option<ContextKey>,
    pub kind: IncrementKind,
    /// False once the shopper or their source has reached its cap in rankings. Reports count the increment
    /// either way.
    pub affects_ranking: bool,
    /// The increment is of an order that only a caller without a key has reported.
    pub is_unconfirmed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum IncrementKind {
    Impression(Slot),
    Click(Slot),
    View,
    AddToCart,
    /// Negative amounts take an earlier sale back.
    Sale {
        /// Its money is in the market's currency.
        sold: Sold,
        /// The sale in the shop's currency, with quantity and price capped to what one shopper may weigh in a
        /// ranking.
        capped: Sold,
        /// Counts orders: it is 1 on one line of each order, and 0 on the others.
        checkouts: i8,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Slot {
    /// The row on the home page, counted from 0.
    pub row: Option<u8>,
    /// The position in the listing, counted from 1, or 0 if it is not known.
    pub position: u32,
}

/// The sums of some order lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sold {
    pub orders: i64,
    pub units: i64,
    pub revenue: Amount,
    /// The revenue whose cost was known, and the margin on it.
    pub costed_revenue: Amount,
    pub margin: Amount,
}

impl Sold {
    pub const NONE: Self =
        Self { orders: 0, units: 0, revenue: Amount(0), costed_revenue: Amount(0), margin: Amount(0) };

    /// Returns the sums of one order line.
    pub fn line(units: u32, revenue: Option<Amount>, cost: Option<Amount>) -> Self {
        let (costed_revenue, cost) = revenue.zip(cost).unwrap_or_default();
        Self {
            orders: 1,
            units: units.into(),
            revenue: revenue.unwrap_or_default(),
            costed_revenue,
            margin: Amount(costed_revenue.0 - cost.0),
        }
    }

    /// Returns `None` if something was sold, and the cost of none of it is known.
    pub fn known_margin(self) -> Option<Amount> {
        (self == Self::NONE || self.costed_revenue.0 != 0 || self.margin.0 != 0).then_some(self.margin)
    }

    /// Converts the money. Without a rate, only the orders and the units are left.
    pub fn converted(self, rate: Option<ExchangeRate>) -> Self {
        let [revenue, costed_revenue, margin] = [self.revenue, self.costed_revenue, self.margin]
            .map(|amount| rate.map_or(Amount(0), |rate| rate.convert(amount)));
        Self { revenue, costed_revenue, margin, ..self }
    }

    pub fn plus(self, other: Self) -> Self {
        self.join(other, i64::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.join(other, i64::saturating_sub)
    }

    fn join(self, other: Self, join: fn(i64, i64) -> i64) -> Self {
        Self {
            orders: join(self.orders, other.orders),
            units: join(self.units, other.units),
            revenue: Amount(join(self.revenue.0, other.revenue.0)),
            costed_revenue: Amount(join(self.costed_revenue.0, other.costed_revenue.0)),
            margin: Amount(join(self.margin.0, other.margin.0)),
        }
    }
}
