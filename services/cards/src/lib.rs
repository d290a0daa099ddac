//! The cards service: keeps the catalogue, and harvests and indexes collection cards.

mod articles;
mod assemble;
mod browse;
mod builder;
mod card;
mod collect;
mod edit;
mod harvest;
mod ids;
mod index;
mod input;
mod lookup;
mod markets;
mod naming;
mod offers;
mod paging;
mod pending;
mod polled;
mod review;
mod search;
mod select;
mod service;
mod settings;
mod shopify;
mod snapshot;
mod survey;
mod translate;
mod variant_finder;
mod visibility;

pub use service::CardsService;
pub use settings::Settings;
