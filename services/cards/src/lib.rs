//! The cards service: keeps the catalogue, and harvests and indexes collection cards.

mod articles;
mod assemble;
mod browse;
mod collect;
mod edit;
mod farm;
mod harvest;
mod ids;
mod index;
mod lookup;
mod merchandise;
mod named;
mod paging;
mod polled;
mod service;
mod settings;
mod shopify;
mod translate;

pub use service::CardsService;
pub use settings::Settings;
