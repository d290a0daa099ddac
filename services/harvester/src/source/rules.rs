//! Applies the user's mapping of columns, defaults and event types.

use std::collections::BTreeMap;

use vitrine_api::feeds::CleanRule;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::{Error, Result};

use super::clean_action::Action;
use crate::mapping::Pairs;
use crate::row::{Field, Row, key};
use crate::{Options, words};

/// A mapping whose names have been checked.
#[derive(Default)]
pub(crate) struct Rules {
    pub clean: Vec<CleanRule>,
    pub columns: Vec<(Field, String)>,
    /// The XML element that is a row, or the JSON list that holds the rows.
    pub row: Option<String>,
    /// The keys of the headings whose columns are left out.
    pub ignored: Vec<String>,
    /// A market's rows need no title.
    pub is_of_a_market: bool,
    /// Pairs of a field and the field that it copies, because both are mapped to the same column.
    copies: Vec<(Field, Field)>,
    defaults: Vec<(Field, String)>,
    types: Vec<(String, EventKind)>,
}

impl Rules {
    pub fn new(options: &Options, fields: &[Field]) -> Result<Self> {
        let saved = options.mapping.clone().unwrap_or_default();
        saved.clean.iter().try_for_each(|rule| Action::of(rule).map(drop))?;
        let mut rules =
            Self { clean: saved.clean, is_of_a_market: options.market.is_some(), ..Self::default() };
        rules.ignored.extend(options.ignore.iter().map(|heading| key(heading)));
        for (name, heading) in merged(saved.map, &options.map) {
            if key(&name) == "row" {
                rules.row = Some(heading);
                continue;
            }
            let field = field(fields, &name)?;
            match rules.columns.iter().find(|(_, taken)| key(taken) == key(&heading)) {
                Some((original, _)) => rules.copies.push((field, *original)),
                None => rules.columns.push((field, heading)),
            }
        }
        for (name, value) in merged(saved.set, &options.set) {
            rules.defaults.push((field(fields, &name)?, value));
        }
        for (word, meaning) in merged(saved.types, &options.types) {
            let unknown = || Error::invalid(format!("--types: {meaning:.40?} {}", words::EVENT_KIND.problem));
            rules.types.push((word, words::EVENT_KIND.meaning(&meaning).ok_or_else(unknown)?));
        }
        Ok(rules)
    }

    pub fn gives(&self, field: Field) -> bool {
        let mapped = self.columns.iter().chain(&self.defaults).map(|(field, _)| *field);
        mapped.chain(self.copies.iter().map(|(copy, _)| *copy)).any(|given| given == field)
    }

    pub fn apply(&self, row: &mut Row) {
        self.copies.iter().for_each(|&(copy, original)| row.copy(original, copy));
        self.defaults.iter().for_each(|(field, value)| row.fill(*field, value));
        for field in [Field::Type, Field::OrderStatus] {
            let is_rows = |word: &str| words::normalised(word).eq(words::normalised(row.get(field)));
            if let Some((_, kind)) = self.types.iter().find(|(word, _)| is_rows(word)) {
                row.put(field, kind.name());
            }
        }
    }

    /// Returns the mapped headings that lead into a nested value, such as `price.amount`.
    pub fn paths(&self) -> Vec<String> {
        self.columns.iter().map(|(_, heading)| heading.clone()).filter(|it| it.contains('.')).collect()
    }
}

/// Merges two lists of pairs. The command line wins over the saved mapping.
fn merged(saved: BTreeMap<String, String>, given: &[Pairs]) -> Vec<(String, String)> {
    let pairs = saved.into_iter().chain(given.iter().flat_map(|pairs| pairs.0.clone()));
    pairs.map(|pair| (key(&pair.0), pair)).collect::<BTreeMap<_, _>>().into_values().collect()
}

fn field(fields: &[Field], name: &str) -> Result<Field> {
    Field::among(fields, name).ok_or_else(|| {
        let names = fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ");
        Error::invalid(format!("the mapping names {name:.40?}, which is not one of the columns {names}"))
    })
}
