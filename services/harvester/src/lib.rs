//! Reads a shop's files and imports them.
//!
//! An import has two phases, so that an unreadable file changes nothing: [`Spool::read`] validates
//! every file into a temporary folder, and [`Spool::send`] hands the result to a [`Destination`].

mod catalog;
mod currencies;
mod dry_run;
mod events;
mod layouts;
mod mapping;
mod options;
mod progress;
mod reading;
mod report;
mod send;
mod sort;
mod source;
mod spool;
#[cfg(test)]
mod tests;
mod values;

pub use mapping::Mapping;
pub use options::Options;
pub use report::Report;
pub use send::Destination;
pub use spool::{Kind, Spool};
pub use vitrine_notation::{DateOrder, DecimalMark};
