//! Decides which of a file's headings stands for which of Vitrine's columns.

use std::rc::Rc;

use vitrine_domain::{Error, Result};

use super::rules::Rules;
use crate::layouts::{self, Layout};
use crate::row::{Column, Field, key};
use crate::{Kind, Options};

/// A file's layout, with the user's mapping on top.
#[derive(Clone)]
pub struct Schema {
    pub layout: &'static Layout,
    pub rules: Rc<Rules>,
}

impl Schema {
    /// Returns the schema of a file that uses Vitrine's own columns.
    pub fn of(kind: Kind, options: &Options) -> Result<Self> {
        let layout = match kind {
            Kind::Catalog if options.fill_catalog => {
                return Err(Error::invalid("--fill-catalog is for event files"));
            }
            Kind::Events if options.full || options.locale.is_some() => {
                return Err(Error::invalid("--full and --locale are for catalogue files"));
            }
            Kind::Events if options.market.is_some() => {
                return Err(Error::invalid(
                    "--market is for catalogue files; for events, use --set market=NAME",
                ));
            }
            Kind::Catalog => &layouts::CATALOG,
            Kind::Events => &layouts::EVENTS,
        };
        Ok(Self { layout, rules: Rules::new(options, layout.fields)?.into() })
    }

    /// Returns the schema of the platform whose export has these headings, or else this schema.
    pub fn recognise(&self, headings: &[&str]) -> Self {
        let keys: Vec<_> = headings.iter().map(|heading| key(heading)).collect();
        let has = |wanted: &&str| keys.iter().any(|key| key == wanted);
        let fits = |layout: &&&Layout| layout.signature.iter().all(|choices| choices.iter().any(has));
        self.with(self.layout.platforms.iter().find(fits).unwrap_or(&self.layout))
    }

    pub fn is_catalog(&self) -> bool {
        std::ptr::eq(self.layout, &layouts::CATALOG)
    }

    pub fn with(&self, layout: &'static Layout) -> Self {
        Self { layout, rules: self.rules.clone() }
    }

    pub fn columns(&self, headings: &[&str]) -> Result<Vec<Column>> {
        let keys: Vec<_> = headings.iter().map(|heading| key(heading)).collect();
        let is_ignored = |index: usize| self.rules.ignored.contains(&keys[index]);
        let mut fields: Vec<Option<Field>> = vec![None; keys.len()];
        let mapped = self.rules.columns.iter().map(|(field, heading)| (key(heading), *field));
        let own = self.layout.fields.iter().map(|field| (key(field.name()), *field));
        let aliases = self.layout.aliases.iter().map(|&(alias, field)| (alias.into(), field));
        for (wanted, field) in mapped.chain(own).chain(aliases) {
            let mut indices = (0..keys.len())
                .filter(|&index| keys[index] == wanted && fields[index].is_none() && !is_ignored(index));
            match (indices.next().filter(|_| !fields.contains(&Some(field))), indices.next()) {
                (Some(_), Some(_)) => {
                    return Err(Error::invalid(format!("two columns are named {}", field.name())));
                }
                (Some(index), None) => fields[index] = Some(field),
                (None, _) => {}
            }
        }
        let column = |index: usize| match fields[index] {
            Some(field) => Column::Own(field),
            None if is_ignored(index) => Column::Ignored,
            None => Column::unmapped(self.layout.fields, headings[index]),
        };
        Ok((0..headings.len()).map(column).collect())
    }

    /// Names the required and the mapped columns that a header lacks, for an error message.
    pub fn missing(&self, columns: &[Column]) -> Vec<String> {
        let in_file = |field: &Field| columns.contains(&Column::Own(*field));
        let present = |field: &Field| {
            in_file(field)
                || self.rules.gives(*field)
                || (*field == Field::Title && self.rules.is_of_a_market)
        };
        let mapped = self.rules.columns.iter().filter(|(field, _)| !in_file(field));
        let required = self.layout.required.iter().filter(|choices| !choices.iter().any(present));
        let names = |choices: &&[Field]| choices.iter().map(|field| field.name()).collect::<Vec<_>>();
        let required = required.map(|choices| names(choices).join(" or "));
        mapped.map(|(_, heading)| format!("{heading:.40?}")).chain(required).collect()
    }
}

/// Caches the columns of a format in which each record names its own, since
/// they seldom change between records.
pub struct RecordColumns {
    schema: Schema,
    names: Vec<String>,
    columns: Vec<Column>,
}

impl RecordColumns {
    pub fn new(schema: Schema) -> Self {
        Self { schema, names: Vec::new(), columns: Vec::new() }
    }

    pub fn of<'a>(&mut self, names: impl Iterator<Item = &'a str> + Clone) -> Result<&[Column]> {
        if !names.clone().eq(&self.names) {
            self.columns = self.schema.columns(&names.clone().collect::<Vec<_>>())?;
            self.names = names.map(String::from).collect();
        }
        Ok(&self.columns)
    }
}
