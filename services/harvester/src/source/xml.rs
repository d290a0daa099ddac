//! Reads RSS and Atom feeds as shops write them: with bare `&`, HTML's entities and stray HTML tags.

use std::io::{Read, Take};

use quick_xml::escape::resolve_html5_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use vitrine_domain::{Error, Result, limits};

use super::errors::unreadable;
use super::limits::MAX_ROW_BYTES;
use super::lines::Text;
use super::schema::{RecordColumns, Schema};
use crate::row::Row;

const ITEMS: [&str; 3] = ["item", "entry", "product"];
const MAX_DEPTH: usize = 200;
const MAX_ELEMENTS_PER_ITEM: usize = 1_000;
/// These elements of Atom and RSS describe the entry and not the product, so they are ignored.
const ENTRY_ELEMENTS: [&str; 6] = ["published", "updated", "pubDate", "guid", "summary", "content"];

pub struct Xml {
    /// The reader's byte limit is renewed for each item, and for each token between items.
    reader: quick_xml::Reader<Take<Text>>,
    buffer: Vec<u8>,
    line: u64,
    /// The nesting depth outside items.
    depth: usize,
    columns: RecordColumns,
}

enum Token {
    Open(Element),
    Close(String),
    Text(String),
    End,
}

struct Element {
    name: String,
    has_prefix: bool,
    text: String,
}

impl Xml {
    pub fn new(text: Text, schema: Schema) -> Self {
        let mut reader = quick_xml::Reader::from_reader(text.take(0));
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        config.expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), line: 1, depth: 0, columns: RecordColumns::new(schema) }
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        self.next_item(row).map_err(|error| Error::invalid(format!("line {}: {error}", self.line)))
    }

    fn next_item(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            self.reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
            match self.token()? {
                Token::Open(item) if ITEMS.contains(&item.name.as_str()) => {
                    row.start(self.line);
                    return self.fill(row, &item.name).map(|()| true);
                }
                Token::Open(_) => self.depth = deeper(self.depth)?,
                Token::Close(_) => self.depth = self.depth.saturating_sub(1),
                Token::Text(_) => {}
                Token::End if self.depth > 0 => return Err(cut_short()),
                Token::End => return Ok(false),
            }
        }
    }

    fn fill(&mut self, row: &mut Row, item: &str) -> Result<()> {
        let mut elements: Vec<Element> = Vec::new();
        loop {
            match self.token()? {
                Token::Open(element) if element.name == item => return Err(not_closed(item)),
                Token::Open(element) => keep(&mut elements, self.with_text(element, item)?)?,
                Token::Close(name) if name == item => break,
                Token::End => return Err(cut_short()),
                Token::Close(_) | Token::Text(_) => {}
            }
        }
        match self.columns.of(elements.iter().map(|element| element.name.as_str())) {
            Ok(columns) => columns.iter().zip(&elements).for_each(|(column, it)| row.set(column, &it.text)),
            Err(error) => row.defect = Some(error.message),
        }
        Ok(())
    }

    /// Reads an element's text. Nested elements give only their text, so a
    /// shipping price is never taken for the price.
    fn with_text(&mut self, mut element: Element, item: &str) -> Result<Element> {
        let mut depth = 0;
        loop {
            match self.token()? {
                Token::Text(text) => element.text.push_str(&text),
                Token::Close(name) if name == element.name => return Ok(element),
                Token::Close(name) if name == item => return Err(not_closed(&element.name)),
                Token::Open(_) => depth = deeper(depth)?,
                Token::Close(_) => depth = depth.saturating_sub(1),
                Token::End => return Err(cut_short()),
            }
        }
    }

    fn token(&mut self) -> Result<Token> {
        self.buffer.clear();
        let token = self.reader.read_event_into(&mut self.buffer).map(|event| match event {
            Event::Start(start) => Token::Open(element(&start)),
            Event::End(end) => Token::Close(end.local_name().into_inner().into()),
            Event::Text(text) => Token::Text(text.xml10_content().into()),
            Event::CData(text) => Token::Text(text.xml10_content().into()),
            Event::GeneralRef(reference) => Token::Text(resolve(&reference)),
            Event::Eof => Token::End,
            _ => Token::Text(String::new()),
        });
        if self.reader.get_ref().limit() == 0 {
            return Err(Error::invalid("an item is longer than the limit of 1 MiB"));
        }
        self.line += memchr::memchr_iter(b'\n', &self.buffer).count() as u64;
        token.map_err(|error| match error {
            quick_xml::Error::Io(error) => unreadable(error),
            error => Error::invalid(format!("the XML is broken or cut short: {error}")),
        })
    }
}

/// Starts an element. A link starts with its `href` as its text, because Atom puts the address there.
fn element(start: &BytesStart) -> Element {
    let attribute = |name| Some(start.try_get_attribute(name).ok()??.value.replace("&amp;", "&"));
    let name = start.local_name().into_inner();
    let is_own_link = name == "link" && attribute("rel").is_none_or(|relation| relation == "alternate");
    let text = if is_own_link { attribute("href").unwrap_or_default() } else { String::new() };
    Element { name: name.into(), has_prefix: start.name().prefix().is_some(), text }
}

/// Keeps the first element of each name, except that a prefixed one such as `g:id` replaces Atom's `id`.
fn keep(elements: &mut Vec<Element>, new: Element) -> Result<()> {
    if new.text.trim().is_empty() || !new.has_prefix && ENTRY_ELEMENTS.contains(&new.name.as_str()) {
        return Ok(());
    }
    match elements.iter_mut().find(|old| old.name == new.name) {
        Some(old) if new.has_prefix && !old.has_prefix => *old = new,
        Some(_) => {}
        None => elements.push(new),
    }
    limits::at_most("the item's list of elements", elements.len(), MAX_ELEMENTS_PER_ITEM)
}

/// Resolves an entity, or keeps an unknown one as text. Entities that a file declares are never expanded.
fn resolve(reference: &BytesRef) -> String {
    let letter = reference.resolve_char_ref().ok().flatten().map(String::from);
    let known = letter.or_else(|| resolve_html5_entity(reference).map(String::from));
    known.unwrap_or_else(|| format!("&{};", &**reference))
}

fn deeper(depth: usize) -> Result<usize> {
    let too_deep = || Error::invalid(format!("elements are nested deeper than the limit of {MAX_DEPTH}"));
    Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH).ok_or_else(too_deep)
}

fn cut_short() -> Error {
    Error::invalid("the file is cut short")
}

fn not_closed(name: &str) -> Error {
    Error::invalid(format!("the element {name:.40?} is not closed"))
}
