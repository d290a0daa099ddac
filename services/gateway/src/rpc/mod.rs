//! One function for each call of the API, whatever protocol it came by.

pub mod admin;
pub mod analytics;
pub mod catalog;
pub mod collections;
pub mod collectors;
pub mod diagnosis;
pub mod engagement;
pub mod events;
pub mod experiments;
pub mod export;
pub mod feeds;
pub mod home;
pub mod lookup;
pub mod merchandising;
pub mod mixcards;
pub mod overview;
pub mod picks;
pub mod preview;
pub mod profiles;
pub mod related;
pub mod shopify;
mod spreadsheet;
pub mod traits;
pub mod wording;
