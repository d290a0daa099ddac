//! The cards service: keeps the catalogue, and farms and indexes collection cards.

mod assemble;
mod browse;
mod edit;
mod farm;
mod harvest;
mod ids;
mod index;
mod landing;
mod paging;
mod service;
mod settings;
mod translate;

pub use service::CardsService;
pub use settings::Settings;
