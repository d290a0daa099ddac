//! A process's copy of the catalogue, kept current from the log.

mod aliases;
mod catalog;
mod change;
mod clear;
mod collected;
mod entry;
mod facets;
mod interests;
mod language;
mod memo;
mod paged;
mod replica;
mod shared;
mod table;
mod variants;

pub use catalog::{Catalog, Sale};
pub use change::{CatalogRecord, Change};
pub use clear::{ClearedShops, clear};
pub use collected::ItemStore;
pub use entry::Entry;
pub use facets::tag_id;
pub use interests::{InterestNo, Interests};
pub use language::stop_words;
pub use replica::Catalogs;
pub use shared::ShopCatalog;
pub use table::Table;
