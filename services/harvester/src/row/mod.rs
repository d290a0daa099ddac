//! One row of a file, in buffers that are reused for the next row.

mod column;
mod field;
mod packed;

use std::ops::Range;
use std::rc::Rc;

pub use column::{Column, key};
use column::{Heading, to_half_width};
pub use field::{CATALOG_FIELDS, Field};
pub use packed::PackedRow;

/// What databases and data frames write for a value that is absent.
const NULLS: [&str; 9] = ["NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "(not set)", "undefined"];

/// How many attributes' names a row remembers the columns of.
const CACHED_NAMES: usize = 32;

const ABSENT: [Range<usize>; Field::COUNT] = [const { 0..0 }; Field::COUNT];

pub struct Row {
    pub line: u64,
    /// Why the row's cells cannot be trusted.
    pub defect: Option<String>,
    /// Whether the defect is only that the row is of no use here, so that skipping it loses nothing.
    pub is_ignored: bool,
    /// Whether `;` and `|` are letters of a tag, and only commas separate the tags.
    pub has_comma_tags: bool,
    /// Whether the row only adds to other rows, as a further image or a variant's parent does.
    pub is_part: bool,
    /// Whether a clean-up rule has dropped the row.
    pub is_dropped: bool,
    /// Whether the row looks unfinished. If it is the last one, the file may be truncated.
    pub may_be_cut_short: bool,
    text: String,
    own: [Range<usize>; Field::COUNT],
    /// A bit for each field that the format itself holds as a number.
    numbers: u64,
    others: Vec<(Rc<Heading>, Range<usize>)>,
    attribute_columns: Vec<(Box<str>, Column)>,
}

impl Default for Row {
    fn default() -> Self {
        Self {
            line: 0,
            defect: None,
            is_ignored: false,
            has_comma_tags: false,
            is_part: false,
            is_dropped: false,
            may_be_cut_short: false,
            text: String::new(),
            own: ABSENT,
            numbers: 0,
            others: Vec::new(),
            attribute_columns: Vec::new(),
        }
    }
}

impl Row {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.defect = None;
        self.own = ABSENT;
        self.numbers = 0;
        self.is_ignored = false;
        self.has_comma_tags = false;
        self.is_part = false;
        self.is_dropped = false;
        self.may_be_cut_short = false;
        self.text.clear();
        self.others.clear();
    }

    /// Resets this row to a copy of `other`, without the cells that are not in Vitrine's columns.
    pub fn start_from(&mut self, other: &Self) {
        self.start(other.line);
        self.text.push_str(&other.text);
        self.own = other.own.clone();
        self.numbers = other.numbers;
        self.defect = other.defect.clone();
        self.may_be_cut_short = other.may_be_cut_short;
        self.is_dropped = other.is_dropped;
        self.is_ignored = other.is_ignored;
        self.has_comma_tags = other.has_comma_tags;
    }

    /// Fills those of the fields that are empty from a product's row.
    pub fn inherit(&mut self, product: &Self, fields: &[Field]) {
        for &field in fields {
            if !self.has(field) && product.has(field) {
                self.own[field as usize] = self.append(product.get(field));
                self.numbers |= product.numbers & 1 << field as u32;
            }
        }
    }

    /// Adds a product's attributes, except those that this row has a value for.
    pub fn inherit_attributes(&mut self, product: &Self) {
        let own = self.others.len();
        for (heading, span) in &product.others {
            if !self.others[..own].iter().any(|(known, _)| known.key == heading.key) {
                let span = self.append(&product.text[span.clone()]);
                self.others.push((heading.clone(), span));
            }
        }
    }

    fn append(&mut self, value: &str) -> Range<usize> {
        self.text.push_str(value);
        self.text.len() - value.len()..self.text.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Restores some of the cells that [`Self::start_from`] left out.
    pub fn keep_others(&mut self, origin: &Self, is_kept: impl Fn(&str) -> bool) {
        self.others.extend(origin.others.iter().filter(|(heading, _)| is_kept(&heading.key)).cloned());
    }

    pub fn put(&mut self, field: Field, value: &str) {
        self.own[field as usize] = 0..0;
        self.fill(field, value);
    }

    /// Sets a field only if it is empty.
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
        if value.is_empty() {
            return;
        }
        let cached = self.attribute_columns.iter().find(|(known, _)| **known == *name);
        let column = cached.map(|(_, column)| column.clone()).unwrap_or_else(|| {
            let column = Column::unmapped(CATALOG_FIELDS, name);
            self.attribute_columns.truncate(CACHED_NAMES - 1);
            self.attribute_columns.push((name.into(), column.clone()));
            column
        });
        self.set(&column, value);
    }

    /// Sets a spreadsheet's cell, without the apostrophe by which an exporter keeps it from being a formula.
    pub fn set_cell(&mut self, column: &Column, value: &str) {
        let starts_formula = |rest: &&str| rest.starts_with(['=', '+', '-', '@', '\t']);
        self.set(column, value.trim_start().strip_prefix('\'').filter(starts_formula).unwrap_or(value));
    }

    pub fn set(&mut self, column: &Column, value: &str) {
        // Fixed-width exports pad with NULs.
        let value = value.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0');
        if value.is_empty() || NULLS.contains(&value) {
            return;
        }
        let start = self.text.len();
        if matches!(column, Column::Own(field) if !value.is_ascii() && field.is_parsed()) {
            self.text.extend(value.chars().map(to_half_width));
        } else {
            self.text.push_str(value);
        }
        let span = start..self.text.len();
        match column {
            Column::Own(field) => self.own[*field as usize] = span,
            Column::Other(name) => self.others.push((name.clone(), span)),
            Column::Unnamed | Column::Ignored => {}
        }
    }

    pub fn replace(&mut self, column: &Column, value: &str) {
        match column {
            Column::Own(field) => self.own[*field as usize] = 0..0,
            Column::Other(heading) => self.others.retain(|(own, _)| own.key != heading.key),
            Column::Unnamed | Column::Ignored => {}
        }
        self.set(column, value);
    }

    pub fn cell(&self, column: &Column) -> &str {
        match column {
            Column::Own(field) => self.get(*field),
            Column::Other(heading) => self.other(&heading.key),
            Column::Unnamed | Column::Ignored => "",
        }
    }

    pub fn set_number(&mut self, column: &Column, value: &str) {
        self.set(column, value);
        if let Column::Own(field) = column {
            self.numbers |= 1 << *field as u32;
        }
    }

    /// Returns the field's trimmed text, which is empty if the row has none.
    pub fn get(&self, field: Field) -> &str {
        &self.text[self.own[field as usize].clone()]
    }

    pub fn has(&self, field: Field) -> bool {
        !self.own[field as usize].is_empty()
    }

    /// Whether the format stores the field as a number, which has a decimal
    /// point whatever the file's text uses.
    pub fn is_number(&self, field: Field) -> bool {
        self.numbers & 1 << field as u32 != 0
    }

    /// The name and value of each filled cell that is not in one of Vitrine's columns.
    pub fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        self.others.iter().map(|(heading, span)| (&*heading.name, &self.text[span.clone()]))
    }

    /// Like [`Self::others`], but gives each heading's key instead of its name.
    pub fn other_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        self.others.iter().map(|(heading, span)| (&*heading.key, &self.text[span.clone()]))
    }

    /// Returns the cell under a heading's key, which is empty if the row has none.
    pub fn other(&self, key: &str) -> &str {
        self.other_keys().find(|(own, _)| *own == key).map_or("", |(_, value)| value)
    }

    pub fn first_of(&self, keys: &[&str]) -> &str {
        keys.iter().map(|key| self.other(key)).find(|value| !value.is_empty()).unwrap_or_default()
    }
}
