//! Types for measuring impressions, clicks and sales.

mod context;
mod day;
pub mod experiment;
mod mixcard;
mod standings;
mod tally;
mod trail;

pub use context::{Context, ContextKey, ContextKind, Showing, TOKEN_LIFE};
pub use day::{Calendar, Day, Minute};
pub use mixcard::{Coefficients, Metric, Mixcard};
pub use standings::{Appeal, ListingOrder, MixcardRow, Standings};
pub use tally::{Cell, Deed, Measurement, Slot, Sold, Tallies, Tally};
pub use trail::{CartNote, Reversal, Sale, Trail};

/// How many days of counters a shop keeps, and so for how long an order can be taken back.
pub const KEPT_DAYS: i32 = 90;
