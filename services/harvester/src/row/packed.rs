//! A row in little space, for a translator to keep until the rows that need it come.

use serde::{Deserialize, Serialize};

use super::{Column, Field, Row};

#[derive(Serialize, Deserialize)]
pub struct PackedRow {
    /// Each filled field's number, its text, and whether the format held it as a number.
    own: Vec<(u8, Box<str>, bool)>,
    others: Vec<(Box<str>, Box<str>)>,
    pub defect: Option<String>,
}

impl PackedRow {
    pub fn of(row: &Row) -> Self {
        let filled = Field::ALL.into_iter().filter(|field| row.has(*field));
        Self {
            own: filled.map(|field| (field as u8, row.get(field).into(), row.is_number(field))).collect(),
            others: row.others().map(|(name, value)| (name.into(), value.into())).collect(),
            defect: row.defect.clone(),
        }
    }

    /// Writes the cells over those that `row` has.
    pub fn write_to(&self, row: &mut Row) {
        for (field, value, is_number) in &self.own {
            let column = Column::Own(Field::ALL[usize::from(*field)]);
            if *is_number { row.set_number(&column, value) } else { row.set(&column, value) }
        }
        row.others.retain(|(heading, _)| self.others.iter().all(|(name, _)| **name != heading.name));
        self.others.iter().for_each(|(name, value)| row.add_attribute(name, value));
    }
}
