//! Reads a shop's files and imports them: on command, on a schedule or as uploads.
//!
//! An import has two phases, so that an unreadable file changes nothing: [`Spool::read`] validates
//! every file into a temporary folder, and [`Spool::send`] hands the result to a [`Destination`].

mod catalog;
mod currencies;
mod destination;
mod dry_run;
mod entry;
mod events;
mod feeds;
mod layouts;
mod local;
mod mapping;
mod options;
mod progress;
mod reading;
mod report;
mod row;
mod row_error;
mod send;
mod shoppers;
mod sort;
mod source;
mod spill;
mod spool;
#[cfg(test)]
mod tests;
mod traits;
mod values;
mod words;

pub use destination::Destination;
pub use feeds::{FeedService, FeedSettings, Schedule, delete_journal};
pub use local::Local;
pub use mapping::Mapping;
pub use options::Options;
pub use report::Report;
pub use shoppers::read_shoppers;
pub use spool::Spool;
pub use vitrine_api::feeds::Kind;
pub use vitrine_notation::{DateOrder, DecimalMark};
