//! The first phase of an import, which uses every row of a file or skips it with a reason.

use std::path::PathBuf;

use vitrine_domain::catalog::product::DESCRIPTION;
use vitrine_domain::{Error, Result};
use vitrine_platforms::shopify::TRACKED;

use crate::report::Location;
use crate::row::Row;
use crate::row_error::RowError;
use crate::source::{Schema, Source};
use crate::values::{Cells, Conventions};
use crate::{Options, Report};

const CUT_SHORT: &str = "the full feed seems to be cut short, so nothing was changed; \
    if it only lacks its last line break, pass --no-final-newline";

/// Calls `take` for each row. It gets malformed rows too, so it must start with [`Cells::check`].
pub fn read_file(
    file: u32,
    files: &[PathBuf],
    schema: &Schema,
    options: &Options,
    report: &mut Report,
    mut take: impl FnMut(Cells, Location) -> Result<(), RowError>,
) -> Result<()> {
    let path = &files[file as usize];
    let in_file = |error: Error| Error::new(error.kind, format!("{}: {error}", path.display()));
    let open = |activity: &str| Source::open(path, files, schema, options, activity);
    let mut source = open("Reading").map_err(in_file)?;
    source.notes().for_each(|note| report.note(note));
    let reopen = || open("Surveying");
    let conventions = Conventions::new(options, &reopen);
    let mut row = Row::default();
    let mut any_used = false;
    let mut has_parts = false;
    let mut first_skip = None;
    let mut first_ignored = None;
    let mut last_row_is_cut = false;
    while source.read(&mut row).map_err(in_file)? {
        report.read += 1;
        let location = Location { file, line: row.line };
        last_row_is_cut = row.may_be_cut_short && (row.defect.is_some() || !options.no_final_newline);
        if row.is_dropped {
            report.ignore(location, "a clean-up rule drops it");
            any_used = true;
            continue;
        }
        if row.is_part && row.defect.is_none() {
            report.note_part();
            has_parts = true;
            continue;
        }
        match take(Cells { row: &row, conventions: &conventions }, location) {
            Ok(()) => any_used = true,
            Err(RowError::Skip(reason)) => {
                report.skip(location, &reason);
                first_skip.get_or_insert((row.line, reason));
            }
            Err(RowError::Ignore(reason)) => {
                report.ignore(location, &reason);
                first_ignored.get_or_insert((row.line, reason));
            }
            Err(RowError::Stop(error)) => {
                return Err(in_file(Error::new(error.kind, format!("line {}: {error}", row.line))));
            }
        }
        row.others().for_each(|(name, _)| report.note_other_column(name));
    }
    // Neither of these is an attribute that a user could weigh or publish.
    report.forget_other_columns(|name| [DESCRIPTION, TRACKED].contains(&name));
    match first_skip.or(first_ignored) {
        _ if options.full && last_row_is_cut => Err(Error::invalid(CUT_SHORT)),
        _ if any_used => Ok(()),
        Some((line, reason)) => Err(Error::invalid(format!("no row is usable; line {line}: {reason}"))),
        // The rows that they add to are in another file.
        None if has_parts => Ok(()),
        None => Err(Error::not_found("the file has no rows")),
    }
    .map_err(in_file)
}
