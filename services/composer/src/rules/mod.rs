//! A shop's merchandising document, compiled for pages.

mod active;
mod choice;
mod compiled;
mod filters;
mod hidden;
mod index;
mod pairings;
mod targets;

pub use self::active::{ActiveRules, Occasion};
pub use self::choice::Choice;
pub use self::compiled::{Compiled, Versions};
pub use self::filters::Filters;
pub use self::hidden::HiddenCounts;
pub use self::index::RuleIndex;
pub use self::targets::{BOOSTED_PER_RULE, Targets, top_products};
