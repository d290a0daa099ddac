//! Reads CSV, TSV and other delimited text.

use vitrine_domain::{Error, Result};

use super::lines::{Line, Lines};
use super::schema::Schema;
use super::splitter::Splitter;
use crate::Options;
use crate::row::{Column, Row};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// How far down the header may be, and how many lines show the rows' usual width.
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
        let allows_short_rows = options.short_rows || schema.layout.is_self_checking;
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
                    Some(column) => row.set(column, cell),
                    None => overflows = true,
                }
            }
            if !is_empty {
                row.defect = self.defect(overflows);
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
            let is_header = self.line.text.trim_start_matches('\u{feff}') == self.header.text;
            return is_header.then(|| "it repeats the header".into());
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
        let mut nearest: Option<(Vec<String>, usize, u64)> = None;
        while line.number < SAMPLE_LINES as u64 && lines.read(&mut line)? {
            if let Some(&[separator]) = line.text.trim_matches('"').strip_prefix("sep=").map(str::as_bytes) {
                splitters = vec![Splitter::new(separator.into())];
                continue;
            }
            for splitter in &mut splitters {
                let at_line = |error: Error| Error::invalid(format!("line {}: {error}", line.number));
                let header = Self::parse(&line.text, splitter, schema).map_err(at_line)?;
                let missing = header.schema.missing(&header.columns);
                if missing.is_empty() {
                    return Ok(header);
                }
                let is_nearer = |(fewest, widest, _): &(Vec<String>, usize, u64)| {
                    missing.len() < fewest.len()
                        || missing.len() == fewest.len() && *widest == 1 && header.width > 1
                };
                if nearest.as_ref().is_none_or(is_nearer) {
                    nearest = Some((missing, header.width, line.number));
                }
            }
        }
        let (missing, _, number) = nearest.unwrap_or_else(|| (schema.missing(&[]), 0, line.number));
        let missing = missing.join(", and none named ");
        let advice = "say which column is which with --map, such as --map title=Description";
        Err(Error::invalid(format!(
            "no usable header: line {number} has no column named {missing}; {advice}"
        )))
    }

    fn parse(text: &str, splitter: &mut Splitter, schema: &Schema) -> Result<Self> {
        let separator = splitter.separator;
        let is_padded =
            text.contains(separator) && text.split(separator).skip(1).all(|cell| cell.starts_with(' '));
        splitter.start(&unpadded(text, separator))?;
        let headings: Vec<_> = splitter.cells().collect();
        let schema = schema.recognise(&headings);
        let mut columns = schema.columns(&headings)?;
        while columns.pop_if(|column| *column == Column::Unnamed).is_some() {}
        Ok(Self { text: text.into(), schema, separator, columns, width: splitter.width(), is_padded })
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
