//! Which products suit a shopper: candidate sources, their features, and the model that scores them.
//!
//! Pages and training run this same code, so the model sees in service what it saw in training.

mod catalog;
#[cfg(test)]
mod fixture;
mod model;
mod shopper;
mod signal;
mod sources;
mod training;
mod user;

pub use catalog::CatalogView;
pub use model::Ranked;
pub use shopper::{Interaction, Shopper};
pub use signal::Signal;
pub use sources::{Candidate, Pool, Source, learn, retrieve};
pub use training::{Examples, TrainedModel};
pub use user::{HistoryItem, UserFeatures};
