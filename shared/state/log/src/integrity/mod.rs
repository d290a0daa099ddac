//! Finds damage in a data folder before anything is written to it.
//!
//! fjall takes any bad byte in a journal for a torn last write, and cuts the journal there. It also deletes a
//! keyspace whose manifest is missing. So the store's files are read here first, by the layout of fjall 3.

mod inspection;
mod journal;
mod keyspace;
mod required;
mod salvage;
#[cfg(test)]
mod tests;
mod watermark;

pub use self::inspection::Inspection;
pub(crate) use self::journal::JOURNAL_BYTES;
pub use self::required::{RequiredSnapshot, RequiredSnapshots};
pub use self::salvage::Salvage;
pub(crate) use self::watermark::WatermarkTracker;
