//! Serves the files that run in a browser.

pub mod console;
pub mod tag;
