//! Reads the rows of one sheet of an .xlsx workbook.

use std::fmt::Write;
use std::ops::Range;

use vitrine_domain::{Error, Result};

use super::errors::cut_short;
use super::limits::MAX_ROW_BYTES;
use super::lines::Text;
use super::splitter::MAX_COLUMNS;
use super::xml_tokens::{Tag, Token, Tokens};
use crate::sort::disk_error;
use crate::spill::{Spill, SpillWriter};

/// A spreadsheet keeps 15 digits, so it has rounded a whole number from here on.
const ROUNDED: f64 = 1e15;

pub struct Sheet {
    tokens: Tokens,
    /// The number of the row that was read last.
    pub line: u64,
    text: String,
    cells: Vec<(usize, Range<usize>, Option<f64>)>,
}

pub struct Cell<'a> {
    /// The column, from 0.
    pub index: usize,
    pub text: &'a str,
    pub number: Option<f64>,
}

impl Sheet {
    pub fn new(xml: Text) -> Self {
        Self { tokens: Tokens::new(xml), line: 0, text: String::new(), cells: Vec::new() }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.cells.iter().map(|(index, span, number)| Cell {
            index: *index,
            text: &self.text[span.clone()],
            number: *number,
        })
    }

    /// Reads the next row that is not empty, or returns false at the end.
    pub fn read(&mut self, strings: &mut Spill) -> Result<bool> {
        self.text.clear();
        self.cells.clear();
        while self.cells.is_empty() {
            match self.tokens.next_outside_row()? {
                Token::Open(row) if row.name == "row" => {
                    let stated = row.attribute("r").and_then(|number| number.parse::<u32>().ok());
                    self.line = stated.map_or(self.line + 1, u64::from);
                    self.read_row(strings)
                        .map_err(|error| Error::invalid(format!("line {}: {error}", self.line)))?;
                }
                Token::End => return Ok(false),
                _ => {}
            }
        }
        Ok(true)
    }

    fn read_row(&mut self, strings: &mut Spill) -> Result<()> {
        let mut next = 0;
        loop {
            match self.tokens.next()? {
                Token::Open(cell) if cell.name == "c" => {
                    let index = cell.attribute("r").and_then(column_index).unwrap_or(next);
                    if index >= MAX_COLUMNS || self.text.len() > MAX_ROW_BYTES {
                        return Err(Error::invalid("the row is past the limit of 1 MiB or 20,000 cells"));
                    }
                    self.read_cell(&cell, index, strings)?;
                    next = index + 1;
                }
                Token::Close(name) if name == "row" => return Ok(()),
                Token::End => return Err(cut_short()),
                _ => {}
            }
        }
    }

    fn read_cell(&mut self, cell: &Tag, index: usize, strings: &mut Spill) -> Result<()> {
        let value = value_of(&mut self.tokens, "c")?;
        let kind = cell.attribute("t").unwrap_or("n");
        let number = value.parse::<f64>().ok().filter(|_| kind == "n");
        let start = self.text.len();
        match (kind, number) {
            _ if value.is_empty() => {}
            // The file has 17 digits, as in 19.989999999999998, of which the shortest equal number is meant.
            (_, Some(number)) if number.abs() < ROUNDED => {
                write!(self.text, "{number}").map_err(Error::internal)?
            }
            (_, Some(number)) => self.text.push_str(&format!("{number:.14E}").replace('E', "E+")),
            ("s", _) => {
                let shared = strings.get(value.parse().unwrap_or(usize::MAX)).map_err(disk_error)?;
                let shared = shared
                    .ok_or_else(|| Error::invalid("the workbook is damaged: a cell's text is missing"))?;
                self.text.push_str(&String::from_utf8_lossy(shared));
            }
            ("b", _) => self.text.push_str(if value == "0" { "FALSE" } else { "TRUE" }),
            _ => self.text.push_str(&value),
        }
        if !self.text[start..].trim().is_empty() {
            self.cells.push((index, start..self.text.len(), number));
        }
        Ok(())
    }
}

/// Reads the texts that cells refer to by number.
pub fn shared_strings(xml: Option<Text>) -> Result<Spill> {
    let mut strings = SpillWriter::default();
    if let Some(mut tokens) = xml.map(Tokens::new) {
        loop {
            match tokens.next_outside_row()? {
                Token::Open(tag) if tag.name == "si" => {
                    strings.push(value_of(&mut tokens, "si")?.as_bytes()).map_err(disk_error)?;
                }
                Token::End => break,
                _ => {}
            }
        }
    }
    strings.finish().map_err(disk_error)
}

/// Reads a cell or a shared string to its end. Its formula and its guide to pronunciation are no part of it.
fn value_of(tokens: &mut Tokens, element: &str) -> Result<String> {
    let mut value = String::new();
    let mut is_in_value = false;
    let mut is_in_guide = false;
    loop {
        match tokens.next()? {
            Token::Open(tag) => {
                is_in_guide |= tag.name == "rPh";
                is_in_value = !is_in_guide && matches!(tag.name.as_str(), "v" | "t");
            }
            Token::Text(text) if is_in_value => value.push_str(&text),
            Token::Text(_) => {}
            Token::Close(name) if name == element => return Ok(unescaped(value)),
            Token::Close(name) => {
                is_in_guide &= name != "rPh";
                is_in_value = false;
            }
            Token::End => return Err(cut_short()),
        }
    }
}

/// Decodes the characters that XML cannot hold, which are written as in `_x000D_`.
fn unescaped(text: String) -> String {
    if !text.contains("_x") {
        return text;
    }
    let mut decoded = String::new();
    let mut rest = text.as_str();
    while let Some((before, after)) = rest.split_once("_x") {
        decoded.push_str(before);
        let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        match code.and_then(char::from_u32) {
            Some(letter) => {
                decoded.push(letter);
                rest = &after[5..];
            }
            None => {
                decoded.push_str("_x");
                rest = after;
            }
        }
    }
    decoded + rest
}

/// Returns the column of a reference such as `AB12`.
fn column_index(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters.fold(0_usize, |index, letter| index * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}
