//! Tells a file's format from its content.

use std::io::{Cursor, Read};
use std::path::Path;

use serde::de::IgnoredAny;
use vitrine_domain::{Error, Result};

use super::bytes::{self, Content};
use super::delimited::Delimited;
use super::errors::unreadable;
use super::ga4::Ga4;
use super::json_lines::{self, JsonLines, Objects};
use super::json_list::{JsonList, ListPath};
use super::lines::{Line, Lines, Text};
use super::schema::Schema;
use super::workbook::Workbook;
use super::xml::Xml;
use crate::Options;
use crate::row::{Column, Row};

/// How much of a file's start is searched for the letters that tell its format.
const HEAD_BYTES: u64 = 1_024;

pub enum Format {
    Delimited(Box<Delimited>),
    Json(Box<JsonLines>),
    Ga4(Box<Ga4>),
    Xml(Box<Xml>),
    Workbook(Box<Workbook>),
}

impl Format {
    /// Opens a file, and returns the schema of the platform that it comes from.
    pub fn open(
        path: &Path,
        base_schema: &Schema,
        options: &Options,
        activity: &str,
    ) -> Result<(Self, Schema)> {
        let open = || bytes::open(path, options.encoding, activity);
        let mut text = match open()? {
            Content::Text(text) => text,
            Content::Workbook(archive) => {
                let (workbook, schema) = Workbook::open(&archive, base_schema)?;
                return Ok((Self::Workbook(workbook.into()), schema));
            }
        };
        let reopen = || match open()? {
            Content::Text(text) => Ok(text),
            Content::Workbook(_) => Err(Error::invalid("the file changed while it was read")),
        };
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        let start = Vec::from_iter(head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2));
        let text = bytes::buffered(Cursor::new(head).chain(text));
        let list = match (&start[..], &base_schema.rules.row) {
            ([b'<', ..], _) => {
                let schema = base_schema.with(base_schema.layout.in_xml.unwrap_or(base_schema.layout));
                return Ok((Self::Xml(Xml::new(text, schema.clone()).into()), schema));
            }
            ([b'[' | b'{', ..], Some(name)) => Some(ListPath::named(reopen()?, name)?),
            ([b'[', b'{' | b']'], None) => Some(ListPath::exact(String::new())),
            ([b'{', b'"'], None) => wrapped_list(&reopen, base_schema)?,
            _ => None,
        };
        if let Some(list) = list {
            let mut first = Line::default();
            JsonList::new(reopen()?, list.clone()).read(&mut first)?;
            return Ok(Self::json(Objects::List(JsonList::new(text, list)), &first.text, base_schema));
        }
        let mut lines = Lines::new(text);
        // A comment may stand above the first object.
        let is_object = |line: &&str| {
            line.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
        };
        let first = lines.peek(3)?.find(is_object).map(String::from);
        match first {
            Some(first) => Ok(Self::json(Objects::Lines(lines), &first, base_schema)),
            None if start == b"{\"" => Err(Error::invalid("this JSON document has no list of objects")),
            None => {
                let (file, schema) = Delimited::new(lines, base_schema, options)?;
                Ok((Self::Delimited(file.into()), schema))
            }
        }
    }

    fn json(objects: Objects, first: &str, schema: &Schema) -> (Self, Schema) {
        let format = if json_lines::is_from_ga4(first) {
            Self::Ga4(Ga4::new(objects).into())
        } else {
            Self::Json(JsonLines::new(objects, schema.clone()).into())
        };
        (format, schema.clone())
    }

    /// Returns the header's columns, or none if each row names its own.
    pub fn columns(&self) -> &[Column] {
        match self {
            Self::Delimited(file) => file.columns(),
            Self::Workbook(file) => &file.columns,
            _ => &[],
        }
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        match self {
            Self::Delimited(file) => file.read(row),
            Self::Json(file) => file.read(row),
            Self::Ga4(file) => file.read(row),
            Self::Xml(file) => file.read(row),
            Self::Workbook(file) => file.read(row),
        }
    }
}

/// Names the list of rows in a file that starts with an object, unless the file is JSON Lines.
fn wrapped_list(open: &dyn Fn() -> Result<Text>, schema: &Schema) -> Result<Option<ListPath>> {
    let mut lines = Lines::new(open()?);
    // A whole document may be on one line, which is then too long to be a row.
    let first_lines = lines.peek(3).map(Vec::from_iter).unwrap_or_default();
    let is_json_lines = match &first_lines[..] {
        [] => false,
        [first, rest @ ..] if rest.iter().all(|line| line.trim().is_empty()) => {
            json_lines::is_row(first, schema)?
        }
        [first, ..] => serde_json::from_str::<IgnoredAny>(first).is_ok(),
    };
    if is_json_lines { Ok(None) } else { ListPath::choose(open()?) }
}
