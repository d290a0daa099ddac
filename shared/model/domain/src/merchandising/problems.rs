//! What is wrong with a document, by field.

use std::fmt::Display;

use crate::{Error, Result};

const MAX_PROBLEMS: usize = 100;

#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    /// The path of the field, such as `rules[2].target.brand`.
    pub field: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Problems {
    pub found: Vec<Problem>,
    /// The path of the element that is being checked, with a dot after it.
    path: String,
}

impl Problems {
    /// Records a problem, unless the field already has one.
    pub fn add(&mut self, field: &str, message: impl Display) {
        let field = [&self.path, field].concat().trim_end_matches('.').to_owned();
        if self.found.len() < MAX_PROBLEMS && self.found.iter().all(|known| known.field != field) {
            self.found.push(Problem { field, message: message.to_string() });
        }
    }

    pub fn require(&mut self, field: &str, holds: bool, message: &str) {
        if !holds {
            self.add(field, message);
        }
    }

    pub fn note<T>(&mut self, field: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(field, error)).ok()
    }

    /// Visits each element of the list `field`, under its own path.
    pub fn each<T, U>(
        &mut self,
        field: &str,
        list: impl IntoIterator<Item = T>,
        mut visit: impl FnMut(&mut Self, T) -> U,
    ) -> Vec<U> {
        let outer = self.path.len();
        let under_its_path = |(index, element)| {
            self.path += &format!("{field}[{index}].");
            let result = visit(self, element);
            self.path.truncate(outer);
            result
        };
        list.into_iter().enumerate().map(under_its_path).collect()
    }

    pub fn into_result(self) -> Result<()> {
        match self.found.as_slice() {
            [] => Ok(()),
            [Problem { field, message }] => Err(Error::invalid(format!("{field}: {message}"))),
            [Problem { field, message }, others @ ..] => {
                Err(Error::invalid(format!("{field}: {message} (and {} more)", others.len())))
            }
        }
    }
}
