//! Vitrine's words as types and pure functions. Nothing here does I/O.

pub mod access;
pub mod affinity;
pub mod diagnosis;
pub mod engagement;
pub mod error;
pub mod event;
pub mod fact;
pub mod format;
pub mod hosts;
pub mod ids;
pub mod interest;
pub mod learned;
pub mod limits;
pub mod locale;
pub mod money;
pub mod page;
pub mod product;
pub mod profile;
pub mod recall;
pub mod related;
mod select;
pub mod shelf;
pub mod shop;
pub mod signals;
pub mod steps;
pub mod stock;
pub mod theme;
pub mod time;
pub mod titles;

pub use error::{Error, ErrorKind, Result};
pub use ids::{CardId, InterestId, ProductKey, ProductNo, ShopId, ShopperId, ShopperKey, Subject};
pub use money::{Amount, Currency};
pub use select::{keep_best, slots};
pub use time::Time;
