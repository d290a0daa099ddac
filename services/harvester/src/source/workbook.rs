//! Reads an .xlsx workbook as a stream. The first visible sheet that has a usable header is the table.
//!
//! Spreadsheet libraries hold all of a workbook's text in memory, so this reads its XML itself.

use std::collections::HashMap;

use vitrine_domain::{Error, Result, limits};

use super::archive::Archive;
use super::errors::listed;
use super::header::{HEADER_LINES, HeaderSearch};
use super::schema::Schema;
use super::sheet::{Sheet, shared_strings};
use super::xml_tokens::{Tag, Token, Tokens};
use crate::row::{Column, Field, Row};
use crate::spill::Spill;

pub const WORKBOOK: &str = "xl/workbook.xml";
const RELATIONSHIPS: &str = "xl/_rels/workbook.xml.rels";
const MAX_PARTS: usize = 10_000;
/// How many days later the 1904 date system starts than the usual one.
const DAYS_TO_1904: f64 = 1_462.0;

pub struct Workbook {
    sheet: Sheet,
    strings: Spill,
    pub columns: Vec<Column>,
    counts_from_1904: bool,
    /// Names the sheets that are not read.
    pub note: Option<String>,
}

impl Workbook {
    pub fn open(archive: &Archive, base_schema: &Schema) -> Result<(Self, Schema)> {
        let mut parts = HashMap::new();
        let mut strings = None;
        for tag in tags(archive, RELATIONSHIPS, &["Relationship"])? {
            let [id, kind, target] =
                ["Id", "Type", "Target"].map(|name| tag.attribute(name).unwrap_or_default());
            let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), String::from);
            if kind.ends_with("/sharedStrings") {
                strings = Some(path);
            } else if kind.ends_with("/worksheet") {
                parts.insert(id.to_owned(), path);
            }
        }
        let mut strings = shared_strings(strings.map(|path| archive.read(&path)).transpose()?)?;
        let tags = tags(archive, WORKBOOK, &["sheet", "workbookPr"])?;
        let counts_from_1904 = tags.iter().any(|tag| matches!(tag.attribute("date1904"), Some("1" | "true")));
        let visible = tags.iter().filter(|tag| tag.attribute("state").is_none_or(|state| state == "visible"));
        let sheets: Vec<_> = visible
            .filter_map(|tag| Some((tag.attribute("name")?, parts.remove(tag.attribute("id")?)?)))
            .collect();
        let mut search = HeaderSearch::new(base_schema);
        for (name, path) in &sheets {
            let mut sheet = Sheet::new(archive.read(path)?);
            while sheet.line < HEADER_LINES as u64 && sheet.read(&mut strings)? {
                let mut headings = vec![""; sheet.cells().map(|cell| cell.index + 1).max().unwrap_or(0)];
                sheet.cells().for_each(|cell| headings[cell.index] = cell.text);
                if let Some((schema, columns)) = search.try_row(&headings, sheet.line)? {
                    let others =
                        Vec::from_iter(sheets.iter().filter(|it| it.0 != *name).map(|it| it.0.into()));
                    let note = (!others.is_empty())
                        .then(|| format!("Only the sheet {name:.40?} is read, and not {}.", listed(&others)));
                    return Ok((Self { sheet, strings, columns, counts_from_1904, note }, schema));
                }
            }
        }
        Err(search.failure())
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        if !self.sheet.read(&mut self.strings)? {
            return Ok(false);
        }
        row.start(self.sheet.line);
        for cell in self.sheet.cells() {
            match (self.columns.get(cell.index), cell.number) {
                (None, _) => {}
                (Some(column), None) => row.set_cell(column, cell.text),
                // A larger number is a Unix time.
                (Some(column @ Column::Own(field)), Some(day @ ..1e5))
                    if self.counts_from_1904 && Field::TIMES.contains(field) =>
                {
                    row.set_number(column, &(day + DAYS_TO_1904).to_string());
                }
                (Some(column), Some(_)) => row.set_number(column, cell.text),
            }
        }
        Ok(true)
    }
}

/// Returns the start tags of these names in one of the workbook's parts.
fn tags(archive: &Archive, part: &str, names: &[&str]) -> Result<Vec<Tag>> {
    let mut tokens = Tokens::new(archive.read(part)?);
    let mut tags = Vec::new();
    loop {
        match tokens.next_outside_row().map_err(|error| Error::invalid(format!("{part}: {error}")))? {
            Token::Open(tag) if names.contains(&tag.name.as_str()) => tags.push(tag),
            Token::End => return Ok(tags),
            _ => {}
        }
        limits::at_most("the workbook's list of parts", tags.len(), MAX_PARTS)?;
    }
}
