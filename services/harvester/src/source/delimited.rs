//! Reads CSV, TSV and other delimited text.

use vitrine_domain::{Error, Result};

use super::header::{HEADER_LINES, HeaderSearch};
use super::lines::{Line, Lines};
use super::schema::Schema;
use super::splitter::Splitter;
use crate::Options;
use crate::layouts::refuse_translated_export;
use crate::row::{Column, Row};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// How many lines show the rows' usual width.
const SAMPLE_LINES: usize = 50;

pub struct Delimited {
    lines: Lines,
    line: Line,
    splitter: Splitter,
    header: Header,
    /// The most cells that a row may have. It exceeds the header's width if
    /// every row has trailing separators.
    widest: usize,
    allows_short_rows: bool,
}

struct Header {
    text: String,
    schema: Schema,
    separator: char,
    /// The columns up to the last one that has a name.
    columns: Vec<Column>,
    width: usize,
    /// Whether a space follows each separator, and so comes before opening quotes.
    is_padded: bool,
}

impl Delimited {
    pub fn new(mut lines: Lines, base_schema: &Schema, options: &Options) -> Result<(Self, Schema)> {
        for mut splitter in SEPARATORS.into_iter().filter(|_| base_schema.is_catalog()).map(Splitter::new) {
            let mut cells = |line: &str| match splitter.start(line) {
                Ok(_) => Vec::from_iter(splitter.cells().map(String::from)),
                Err(_) => Vec::new(),
            };
            if let [header, row] = &Vec::from_iter(lines.peek(2)?.map(&mut cells))[..] {
                refuse_translated_export(header, row)?;
            }
        }
        let header = Header::find(&mut lines, base_schema)?;
        let schema = header.schema.clone();
        let mut splitter = Splitter::new(header.separator);
        let widths = lines.peek(SAMPLE_LINES)?.filter_map(|line| {
            let is_whole = splitter.start(line).unwrap_or(false);
            let is_trailing = |cell: &str| cell.trim().is_empty();
            let fits = is_whole && splitter.cells().skip(header.columns.len()).all(is_trailing);
            Some(splitter.width()).filter(|&width| fits && width >= header.columns.len())
        });
        // One wide row is not enough evidence: it may have a decimal comma that is not in quotes.
        let widths: Vec<_> = widths.collect();
        let usual = widths.iter().copied().min().filter(|_| widths.len() > 1);
        let widest = header.width.max(usual.unwrap_or(0));
        let allows_short_rows = options.short_rows || schema.layout.allows_short_rows;
        Ok((Self { lines, line: Line::default(), splitter, header, widest, allows_short_rows }, schema))
    }

    pub fn columns(&self) -> &[Column] {
        &self.header.columns
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        while self.lines.read(&mut self.line)? {
            if self.line.text.chars().all(|letter| letter.is_whitespace() || letter == self.header.separator)
            {
                continue;
            }
            row.start(self.line.number);
            self.split(row.line)?;
            let mut is_empty = true;
            let mut overflows = false;
            for (index, cell) in self.splitter.cells().enumerate().filter(|(_, cell)| !cell.trim().is_empty())
            {
                is_empty = false;
                match self.header.columns.get(index) {
                    Some(column) => row.set_cell(column, cell),
                    None => overflows = true,
                }
            }
            if !is_empty {
                row.is_ignored = self.line.text.trim_start_matches('\u{feff}') == self.header.text;
                row.defect =
                    self.defect(overflows).or_else(|| row.is_ignored.then(|| "it repeats the header".into()));
                row.may_be_cut_short =
                    !self.line.is_ended || row.defect.is_some() && self.splitter.width() < self.header.width;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Splits the row into cells, and reads further lines while a quote is open.
    fn split(&mut self, first_line: u64) -> Result<()> {
        let at_row = |error: Error| Error::invalid(format!("line {first_line}: {error}"));
        if self.header.is_padded {
            self.line.text = unpadded(&self.line.text, self.header.separator);
        }
        let mut is_complete = self.splitter.start(&self.line.text).map_err(at_row)?;
        while !is_complete {
            if !(self.lines.read(&mut self.line)? && self.splitter.closes_cleanly(&self.line.text)) {
                return Err(at_row(Error::invalid("a quote is opened and not closed")));
            }
            is_complete = self.splitter.extend(&self.line.text).map_err(at_row)?;
        }
        Ok(())
    }

    fn defect(&self, overflows: bool) -> Option<String> {
        let width = self.splitter.width();
        let expected = self.header.columns.len();
        let advice = if overflows || width > self.widest {
            "put quotes around a value that has the separator in it"
        } else if width >= expected {
            return None;
        } else if !self.line.is_ended {
            "the file seems to be cut short"
        } else if !self.allows_short_rows {
            "pass --short-rows if only its last ones are left out"
        } else {
            return None;
        };
        Some(format!("the row has {width} cells and the header {expected}; {advice}"))
    }
}

impl Header {
    /// Finds the first line that has the required columns under any separator. Lines above it are ignored.
    fn find(lines: &mut Lines, schema: &Schema) -> Result<Self> {
        let mut splitters = Vec::from(SEPARATORS.map(Splitter::new));
        let mut line = Line::default();
        let mut search = HeaderSearch::new(schema);
        while line.number < HEADER_LINES as u64 && lines.read(&mut line)? {
            let text = line.text.as_str();
            if let Some(&[separator]) = text.trim_matches('"').strip_prefix("sep=").map(str::as_bytes) {
                splitters = vec![Splitter::new(separator.into())];
                continue;
            }
            for splitter in &mut splitters {
                let separator = splitter.separator;
                let at_line = |error: Error| Error::invalid(format!("line {}: {error}", line.number));
                splitter.start(&unpadded(text, separator)).map_err(at_line)?;
                if let Some((schema, columns)) =
                    search.try_row(&Vec::from_iter(splitter.cells()), line.number)?
                {
                    let is_padded = text.contains(separator)
                        && text.split(separator).skip(1).all(|cell| cell.starts_with(' '));
                    return Ok(Self {
                        text: text.into(),
                        schema,
                        separator,
                        columns,
                        width: splitter.width(),
                        is_padded,
                    });
                }
            }
        }
        Err(search.failure())
    }
}

/// Drops the spaces before each opening quote.
fn unpadded(line: &str, separator: char) -> String {
    let pieces = line.split('"').enumerate().map(|(quotes_before, piece)| {
        let trimmed = piece.trim_end_matches(' ');
        if quotes_before % 2 == 0 && trimmed.ends_with(separator) { trimmed } else { piece }
    });
    pieces.collect::<Vec<_>>().join("\"")
}
