//! Vitrine's domain model, as types and pure functions. Nothing here does I/O.

pub mod catalog;
pub mod engagement;
pub mod error;
pub mod exchange;
pub mod format;
pub mod ids;
pub mod limits;
pub mod locale;
pub mod merchandising;
pub mod money;
pub mod order;
pub mod page;
mod prefetch;
pub mod secret;
mod select;
pub mod shop;
pub mod shopper;
pub mod snapshot;
pub mod spreadsheet;
pub mod text;
pub mod time;

pub use error::{Error, ErrorKind, Result};
pub use ids::{CardId, InterestId, ProductKey, ProductNo, ShopId, ShopperId, ShopperKey, Subject};
pub use money::{Amount, Currency};
pub use prefetch::prefetch;
pub use select::{keep_best, keep_best_unsorted, slots};
pub use time::Time;
