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
pub use mixcard::{AttributeWeight, Coefficients, Metric, Mixcard};
pub use signals::{ClickStats, EngagementSignals, ListingOrder, MixcardRow};
pub use state::{CartNote, EngagementState};

/// A shop keeps the counters of `all` for this many of its latest days that have any.
pub const KEPT_DAYS: usize = 400;
/// Listings' counters are kept for this many days up to the newest event.
pub const LISTING_DAYS: i32 = 90;
