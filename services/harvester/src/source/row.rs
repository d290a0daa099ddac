//! One row of a file, in buffers that the next row uses again.

use std::ops::Range;
use std::rc::Rc;

use super::Field;
use super::columns::{Column, Heading};
use crate::layouts::CATALOG;

/// What databases and data frames write for a value that is absent.
const NULLS: [&str; 9] = ["NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "(not set)", "undefined"];

const ABSENT: [Range<usize>; Field::COUNT] = [const { 0..0 }; Field::COUNT];

pub struct Row {
    pub line: u64,
    /// Why the row's cells cannot be trusted.
    pub flaw: Option<String>,
    /// The row only adds to others, as a further image or a variant's parent does.
    pub is_part: bool,
    /// By a clean-up rule.
    pub is_dropped: bool,
    /// If it is the file's last row, the file may have lost its end.
    pub may_be_cut_short: bool,
    text: String,
    own: [Range<usize>; Field::COUNT],
    /// A bit for each field that the format itself holds as a number.
    numbers: u64,
    others: Vec<(Rc<Heading>, Range<usize>)>,
}

impl Default for Row {
    fn default() -> Self {
        let (line, flaw, is_part, is_dropped, may_be_cut_short, text, numbers, others) = Default::default();
        Self { line, flaw, is_part, is_dropped, may_be_cut_short, text, own: ABSENT, numbers, others }
    }
}

impl Row {
    pub(super) fn start(&mut self, line: u64) {
        (self.line, self.flaw, self.own, self.numbers) = (line, None, ABSENT, 0);
        (self.is_part, self.is_dropped, self.may_be_cut_short) = (false, false, false);
        self.text.clear();
        self.others.clear();
    }

    /// Becomes `other` without the cells that are not in Vitrine's columns.
    pub fn start_from(&mut self, other: &Self) {
        self.start(other.line);
        self.text.push_str(&other.text);
        (self.own, self.numbers) = (other.own.clone(), other.numbers);
        (self.flaw, self.may_be_cut_short) = (other.flaw.clone(), other.may_be_cut_short);
        self.is_dropped = other.is_dropped;
    }

    /// Takes back some of what [`Self::start_from`] left out.
    pub fn keep_others(&mut self, origin: &Self, is_kept: impl Fn(&str) -> bool) {
        self.others.extend(origin.others.iter().filter(|(heading, _)| is_kept(&heading.key)).cloned());
    }

    pub fn put(&mut self, field: Field, value: &str) {
        self.own[field as usize] = 0..0;
        self.fill(field, value);
    }

    /// Leaves a field that has a value as it is.
    pub fn fill(&mut self, field: Field, value: &str) {
        if !self.has(field) {
            self.set(&Column::Own(field), value);
        }
    }

    pub fn copy(&mut self, from: Field, to: Field) {
        self.own[to as usize] = self.own[from as usize].clone();
        self.numbers |= u64::from(self.is_number(from)) << to as u32;
    }

    pub fn add_attribute(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.set(&Column::beside(CATALOG.fields, name), value);
        }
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

    pub(super) fn replace(&mut self, column: &Column, value: &str) {
        match column {
            Column::Own(field) => self.own[*field as usize] = 0..0,
            Column::Other(heading) => self.others.retain(|(own, _)| own.key != heading.key),
            Column::Unnamed => {}
        }
        self.set(column, value);
    }

    pub(super) fn cell(&self, column: &Column) -> &str {
        match column {
            Column::Own(field) => self.get(*field),
            Column::Other(heading) => self.other(&heading.key),
            Column::Unnamed => "",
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

    pub fn has(&self, field: Field) -> bool {
        !self.own[field as usize].is_empty()
    }

    /// Such a number has a decimal point, whatever the file's text does.
    pub fn is_number(&self, field: Field) -> bool {
        self.numbers & 1 << field as u32 != 0
    }

    /// The name and value of each filled cell that is not in one of Vitrine's columns.
    pub fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        self.others.iter().map(|(heading, span)| (&*heading.name, &self.text[span.clone()]))
    }

    /// Like [`Self::others`], with each heading's key for its name.
    pub fn other_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        self.others.iter().map(|(heading, span)| (&*heading.key, &self.text[span.clone()]))
    }

    /// Empty if absent.
    pub fn other(&self, key: &str) -> &str {
        self.other_keys().find(|(own, _)| *own == key).map_or("", |(_, value)| value)
    }

    pub fn first_of(&self, keys: &[&str]) -> &str {
        keys.iter().map(|key| self.other(key)).find(|value| !value.is_empty()).unwrap_or_default()
    }
}

/// East Asian keyboards type full-width forms of ASCII, such as `１２`.
pub(super) fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((letter as u32 - '！' as u32) as u8 + b'!'),
        _ => letter,
    }
}
