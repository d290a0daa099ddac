//! Applies clean-up rules, which fix or drop a row before its values are parsed.

use vitrine_api::feeds::CleanRule;
use vitrine_domain::{Error, Result};

use super::clean_action::Action;
use super::schema::Schema;
use crate::row::{Column, Field, Row};

/// A file's clean-up rules. Those on Vitrine's columns run after a platform's row is translated, so that they
/// see what a variant inherits from its product. Translation drops the other columns, so their rules run
/// before it.
#[derive(Default)]
pub struct Cleaning {
    on_other_columns: Vec<(Column, Action)>,
    on_own_columns: Vec<(Column, Action)>,
}

impl Cleaning {
    /// Binds each rule to its column. `own` lists Vitrine's columns, and
    /// `header` is empty if the format has none.
    pub fn new(rules: &[CleanRule], schema: &Schema, own: &[Field], header: &[Column]) -> Result<Self> {
        let mut cleaning = Self::default();
        for rule in rules {
            let action = Action::of(rule)?;
            let as_heading = schema.columns(&[rule.column.as_str()])?.remove(0);
            let in_header = header.iter().find(|column| column.is_same(&as_heading));
            let column = in_header.cloned().or(Field::among(own, &rule.column).map(Column::Own));
            match column {
                None if !header.is_empty() && !matches!(action, Action::Default(_)) => {
                    let name = &rule.column;
                    return Err(Error::invalid(format!(
                        "a clean-up rule names {name:.40?}, which is no column"
                    )));
                }
                column => match column.unwrap_or(as_heading) {
                    column @ Column::Own(_) => cleaning.on_own_columns.push((column, action)),
                    column => cleaning.on_other_columns.push((column, action)),
                },
            }
        }
        Ok(cleaning)
    }

    pub fn before_translation(&self, row: &mut Row) {
        apply(&self.on_other_columns, row);
    }

    pub fn after_translation(&self, row: &mut Row) {
        apply(&self.on_own_columns, row);
    }
}

/// Applies the rules, except to a malformed row, whose cells may be in the wrong columns.
fn apply(rules: &[(Column, Action)], row: &mut Row) {
    if row.defect.is_some() {
        return;
    }
    for (column, action) in rules {
        match (action, row.cell(column)) {
            (Action::Replace(old, new), value) if value.contains(old) => {
                row.replace(column, &value.replace(old, new));
            }
            (Action::Default(value), "") => row.replace(column, value),
            (Action::Drop(pattern, when), value) if pattern.matches(value) == *when => row.is_dropped = true,
            _ => {}
        }
    }
}
