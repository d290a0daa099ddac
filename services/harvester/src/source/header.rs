//! Finds a table's header among its first rows.

use vitrine_domain::{Error, Result};

use super::schema::Schema;
use crate::row::Column;

/// How far down the header may be.
pub const HEADER_LINES: usize = 50;

pub struct HeaderSearch<'a> {
    schema: &'a Schema,
    /// What the row that is most like a header lacks, with its width and its line.
    nearest: Option<(Vec<String>, usize, u64)>,
}

impl<'a> HeaderSearch<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, nearest: None }
    }

    /// If the row has the required columns, returns its schema, and its columns up to the last one with a name.
    pub fn try_row(&mut self, headings: &[&str], line: u64) -> Result<Option<(Schema, Vec<Column>)>> {
        let schema = self.schema.recognise(headings);
        let mut columns =
            schema.columns(headings).map_err(|error| Error::invalid(format!("line {line}: {error}")))?;
        while columns.pop_if(|column| *column == Column::Unnamed).is_some() {}
        let missing = schema.missing(&columns);
        if missing.is_empty() {
            return Ok(Some((schema, columns)));
        }
        let is_nearer = |(fewest, width, _): &(Vec<String>, usize, u64)| {
            missing.len() < fewest.len() || missing.len() == fewest.len() && *width == 1 && headings.len() > 1
        };
        if self.nearest.as_ref().is_none_or(is_nearer) {
            self.nearest = Some((missing, headings.len(), line));
        }
        Ok(None)
    }

    pub fn failure(self) -> Error {
        let Some((missing, _, line)) = self.nearest else { return Error::invalid("the file is empty") };
        let missing = missing.join(", and none named ");
        let advice = "say which column is which with --map, such as --map title=Description";
        Error::invalid(format!("no usable header: line {line} has no column named {missing}; {advice}"))
    }
}
