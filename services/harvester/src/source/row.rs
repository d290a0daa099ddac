//! One row of a file, in buffers that the next row uses again.

use std::ops::Range;
use std::rc::Rc;

use super::columns::{Column, Field};

/// What databases and data frames write for a value that is absent.
const NULLS: [&str; 9] = ["NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "(not set)", "undefined"];

#[derive(Default)]
pub struct Row {
    pub line: u64,
    /// Why the row's cells cannot be trusted.
    pub flaw: Option<String>,
    text: String,
    own: [Range<usize>; Field::COUNT],
    /// A bit for each field that the format itself holds as a number.
    numbers: u64,
    others: Vec<(Rc<str>, Range<usize>)>,
}

impl Row {
    pub(super) fn start(&mut self, line: u64) {
        (self.line, self.flaw, self.own, self.numbers) = (line, None, Default::default(), 0);
        self.text.clear();
        self.others.clear();
    }

    pub(super) fn set(&mut self, column: &Column, value: &str) {
        // Fixed-width exports pad with NULs.
        let value = value.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0');
        if value.is_empty() || NULLS.contains(&value) {
            return;
        }
        let start = self.text.len();
        if matches!(column, Column::Own(field) if !value.is_ascii() && field.is_parsed()) {
            self.text.extend(value.chars().map(narrow));
        } else {
            self.text.push_str(value);
        }
        let span = start..self.text.len();
        match column {
            Column::Own(field) => self.own[*field as usize] = span,
            Column::Other(name) => self.others.push((name.clone(), span)),
            Column::Unnamed => {}
        }
    }

    pub(super) fn set_number(&mut self, column: &Column, value: &str) {
        self.set(column, value);
        if let Column::Own(field) = column {
            self.numbers |= 1 << *field as u32;
        }
    }

    /// Trimmed, and empty if absent.
    pub fn get(&self, field: Field) -> &str {
        &self.text[self.own[field as usize].clone()]
    }

    /// Such a number has a decimal point, whatever the file's text does.
    pub fn is_number(&self, field: Field) -> bool {
        self.numbers & 1 << field as u32 != 0
    }

    /// The name and value of each filled cell that is not in one of Vitrine's columns.
    pub fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        self.others.iter().map(|(name, span)| (&**name, &self.text[span.clone()]))
    }
}

/// East Asian keyboards type full-width forms of ASCII, such as `１２`.
fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((letter as u32 - '！' as u32) as u8 + b'!'),
        _ => letter,
    }
}
