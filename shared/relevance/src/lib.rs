//! Which products suit a shopper: candidates, their features, and the model that scores them.
//!
//! Pages and training run this same code, so the model sees in service what it saw in training.

mod alike;
mod boost;
mod examples;
mod explain;
mod features;
mod forest;
mod gather;
mod pool;
mod score;
mod shopper;
mod user;

pub use alike::alike;
pub use examples::{Examples, Verdict};
pub use explain::Signal;
pub use pool::{Candidate, CatalogView, Pool};
pub use score::Ranked;
pub use shopper::{Interaction, Shopper};
pub use user::UserFeatures;
