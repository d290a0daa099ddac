//! Files as rows of text in Vitrine's columns.
//!
//! Each format fills the same [`Row`], and a [`Schema`] says which headings stand for which field.
//! Nothing past this module knows how a file was laid out.

mod columns;
mod delimited;
mod json_lines;
mod lines;
mod row;
mod splitter;

use std::path::Path;

use vitrine_domain::{Error, Result};

use crate::Options;
pub use columns::{CATALOG, EVENTS, Field, Schema};
use delimited::Delimited;
use json_lines::JsonLines;
use lines::Lines;
pub use row::Row;

pub enum Source {
    Delimited(Box<Delimited>),
    JsonLines(Box<JsonLines>),
}

impl Source {
    /// Tells the format by the content. `activity` labels the progress bar.
    pub fn open(path: &Path, schema: &'static Schema, options: &Options, activity: &str) -> Result<Self> {
        let mut lines = Lines::open(path, activity)?;
        let first = lines.peek(1)?.next().ok_or_else(|| Error::invalid("the file is empty"))?.trim();
        if first == "[" || first == "{" || first.starts_with("[{") {
            return Err(Error::invalid(
                "this is one JSON document; save it as JSON Lines, with one object on each line",
            ));
        }
        // A comment may stand above the first object.
        if lines.peek(3)?.any(|line| {
            line.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
        }) {
            return Ok(Self::JsonLines(Box::new(JsonLines::new(lines, schema))));
        }
        Ok(Self::Delimited(Box::new(Delimited::new(lines, schema, options)?)))
    }

    /// Fills `row` with the next one that is not empty, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        match self {
            Self::Delimited(source) => source.read(row),
            Self::JsonLines(source) => source.read(row),
        }
    }
}
