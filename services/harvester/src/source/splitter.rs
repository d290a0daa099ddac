//! Splits lines into cells.
//!
//! It drives `csv_core`, because the `csv` reader sets no limit on a row and takes an unclosed quote
//! for the end of the file.

use csv_core::ReadRecordResult;
use vitrine_domain::{Error, Result};

use super::limits::MAX_ROW_BYTES;

pub const MAX_COLUMNS: usize = 20_000;

pub struct Splitter {
    pub separator: char,
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
    filled: usize,
    cells: usize,
}

impl Splitter {
    /// Creates a splitter. `separator` must be an ASCII character.
    pub fn new(separator: char) -> Self {
        let reader = csv_core::ReaderBuilder::new().delimiter(separator as u8).build();
        Self {
            separator,
            reader,
            text: vec![0; MAX_ROW_BYTES + 1],
            ends: vec![0; MAX_COLUMNS],
            filled: 0,
            cells: 0,
        }
    }

    /// Starts a row with `line`. Returns false if a quote is still open, so that the row needs more lines.
    pub fn start(&mut self, line: &str) -> Result<bool> {
        self.reader.reset();
        self.filled = 0;
        self.cells = 0;
        self.extend(line)
    }

    pub fn extend(&mut self, line: &str) -> Result<bool> {
        // The reader takes empty input for the end of the file.
        for input in [line, "\n"].into_iter().filter(|input| !input.is_empty()) {
            let text = &mut self.text[self.filled..];
            let ends = &mut self.ends[self.cells..];
            let (result, _, filled, cells) = self.reader.read_record(input.as_bytes(), text, ends);
            self.filled += filled;
            self.cells += cells;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::Record | ReadRecordResult::End => return Ok(true),
                ReadRecordResult::OutputFull => {
                    return Err(Error::invalid("a quote is not closed within the row's limit of 1 MiB"));
                }
                ReadRecordResult::OutputEndsFull => {
                    return Err(Error::invalid(format!(
                        "the row has more cells than the limit of {MAX_COLUMNS}"
                    )));
                }
            }
        }
        Ok(false)
    }

    pub fn width(&self) -> usize {
        self.cells
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let text = str::from_utf8(&self.text[..self.filled]).expect("only ASCII was taken out of valid text");
        self.ends[..self.cells]
            .iter()
            .scan(0, move |start, &end| Some(&text[std::mem::replace(start, end)..end]))
    }

    /// Whether a line that starts inside quotes closes them at the end of a cell, if at all. If it
    /// does not, the opening quote was a stray one and has swallowed other rows.
    pub fn closes_cleanly(&self, line: &str) -> bool {
        let unescaped = line.replace("\"\"", "");
        let after_quote = unescaped.split_once('"').map_or("", |(_, after)| after.trim_start_matches(' '));
        after_quote.is_empty() || after_quote.starts_with(self.separator)
    }
}
