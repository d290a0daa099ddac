//! Types for measuring impressions, clicks and sales.

mod context;
mod day;
pub mod experiment;
mod increment;
mod mixcard;
mod signals;
mod state;

pub use context::{Context, ContextKey, ContextKind, Showing, TOKEN_LIFE};
pub use day::{Calendar, Day, Minute};
pub use increment::{Cell, Increment, IncrementKind, Increments, Measurement, Slot, Sold};
pub use mixcard::{Coefficients, Metric, Mixcard};
pub use signals::{ClickStats, EngagementSignals, ListingOrder, MixcardRow};
pub use state::{CartNote, EngagementState, Reversal, Sale};

/// How many days of counters a shop keeps, and so for how long an order can be taken back.
pub const KEPT_DAYS: i32 = 90;
