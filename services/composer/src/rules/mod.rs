//! A shop's merchandising document, compiled for pages.

mod active;
mod compiled;
mod hidden;
mod index;
mod targets;

pub use self::active::{ActiveRules, Occasion};
pub use self::compiled::{Compiled, Versions};
pub use self::index::RuleIndex;
pub use self::targets::{BOOSTED_PER_RULE, Targets, top_products};
