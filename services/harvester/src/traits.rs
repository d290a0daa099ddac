//! Reads files of shoppers' traits. A row names a shopper, and each of its other columns is a trait.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::traits::{TraitChange, TraitUpdate, is_identifying};
use vitrine_domain::{Error, Result, ShopperId, Time};

use crate::catalog::modified;
use crate::entry::{Entries, Entry};
use crate::reading::read_file;
use crate::report::{Location, SourceRows};
use crate::row::{Column, Field, Row, key};
use crate::row_error::RowError;
use crate::sort::{Sorted, Sorter};
use crate::source::{Schema, Source};
use crate::values::Cells;
use crate::{Kind, Options, Report, layouts};

/// Each line of JSON may bring new names, and no more than this many are remembered for the report.
const MOST_NAMES: usize = 10_000;
const LIST_SEPARATORS: [char; 3] = [',', ';', '|'];

/// `lists` names the columns whose cells are lists.
pub fn spool(
    files: &[PathBuf],
    options: &Options,
    lists: &[String],
    folder: &Path,
    report: &mut Report,
) -> Result<Entries<TraitUpdate>> {
    let schema = Schema::of(Kind::Events, options)?.with(&layouts::TRAITS);
    let mut rows = Sorter::new(folder);
    let mut names = BTreeSet::new();
    for (file, path) in (0..).zip(files) {
        // A file that cannot be opened gets its error from `read_file`.
        let source = Source::open(path, files, &schema, options, "Surveying").ok();
        let header = source.and_then(|source| source.header().map(<[Column]>::to_vec));
        let time = Some(modified(path));
        read_file(file, files, &schema, options, report, |cells, Location { file, line }| {
            cells.check()?;
            let shopper = shopper(cells)?;
            let mut values = values(cells.row, header.as_deref(), lists)?;
            names.extend(
                values.iter().map(|(name, _)| name.clone()).take(MOST_NAMES.saturating_sub(names.len())),
            );
            values.retain(|(name, _)| !is_identifying(name));
            if values.is_empty() {
                return Err(RowError::Ignore("it has no traits".into()));
            }
            let change = TraitChange { time, origin: Origin::Import, ..TraitChange::new(values)? };
            Ok(rows.push([file.into(), line], &TraitUpdate { shopper, change })?)
        })?;
    }
    if let Some(list) = lists.iter().find(|list| !names.iter().any(|name| key(name) == key(list))) {
        return Err(Error::invalid(format!("--lists names {list:.40?}, which is not one of the columns")));
    }
    let identifying: Vec<_> =
        names.iter().filter(|name| is_identifying(name)).map(|it| format!("{it:?}")).collect();
    if !identifying.is_empty() {
        report.note(format!("Not stored, since they say who a shopper is: {}.", identifying.join(", ")));
        report.forget_other_columns(is_identifying);
    }
    Ok(entries(rows.sorted()?))
}

/// Returns the rows in the files' order, so that a shopper's last row holds.
fn entries(mut rows: Sorted<2>) -> Entries<TraitUpdate> {
    Box::new(move |_| {
        let Some(record) = rows.first() else { return Ok(None) };
        let [file, line] = record.key;
        let entry = Entry {
            value: record.value()?,
            rows: SourceRows::one(Location { file: file as u32, line }),
            bytes: record.packed.len(),
            observed_at: Time(0),
        };
        rows.drop_first().map(|()| Some(entry))
    })
}

pub fn shopper(cells: Cells) -> Result<ShopperId, RowError> {
    let user_id = match cells.id(Field::UserId)? {
        "" => cells.id(Field::Email)?,
        id => id,
    };
    let shopper = ShopperId::choose(cells.id(Field::VisitorId)?, user_id)?;
    shopper.ok_or_else(|| RowError::Skip("user_id, visitor_id and email are all missing".into()))
}

/// Under a header, an empty cell removes its trait. JSON removes one with `null`.
fn values(row: &Row, header: Option<&[Column]>, lists: &[String]) -> Result<Vec<(String, Value)>, RowError> {
    let mut values = Vec::new();
    for column in header.unwrap_or_default() {
        if let Column::Other(heading) = column {
            values.push((heading.name.clone(), value_of_cell(row.cell(column))));
        }
    }
    for (name, in_brackets) in row.others().filter(|_| header.is_none()) {
        let unreadable = |_| RowError::Skip(format!("the trait {name:.40?} cannot be read as JSON"));
        let [value]: [Value; 1] = serde_json::from_str(in_brackets).map_err(unreadable)?;
        values.push((name.into(), value));
    }
    for (name, value) in &mut values {
        if let Some(text) = value.as_str().filter(|_| lists.iter().any(|list| key(list) == key(name))) {
            *value = text.split(LIST_SEPARATORS).map(str::trim).filter(|it| !it.is_empty()).collect();
        }
    }
    Ok(values)
}

/// A warehouse writes a list or a record into a cell as JSON. Any other cell stays text, as a postcode must.
fn value_of_cell(cell: &str) -> Value {
    match cell.as_bytes().first() {
        None => Value::Null,
        Some(b'[' | b'{') => serde_json::from_str(cell).unwrap_or_else(|_| cell.into()),
        Some(_) => cell.into(),
    }
}

/// Writes a dry run's line, which an import reads back unchanged.
pub fn describe(update: &TraitUpdate, output: &mut dyn Write) -> io::Result<()> {
    let id = if matches!(update.shopper, ShopperId::User(_)) { Field::UserId } else { Field::VisitorId };
    let members =
        [(id.name().into(), update.shopper.as_str().into())].into_iter().chain(update.change.to_object());
    serde::Serializer::collect_map(&mut serde_json::Serializer::new(&mut *output), members)?;
    writeln!(output)
}
