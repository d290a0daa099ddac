//! Reads RSS and Atom feeds, and other XML in which each element of one name is a row.

use vitrine_domain::{Error, Result, limits};

use super::errors::{cut_short, listed};
use super::lines::Text;
use super::schema::{RecordColumns, Schema};
use super::xml_tokens::{Tag, Token, Tokens};
use crate::row::Row;

const ITEMS: [&str; 3] = ["item", "entry", "product"];
const MAX_DEPTH: usize = 200;
const MAX_ELEMENTS_PER_ITEM: usize = 1_000;
/// How many of a file's element names are remembered, for the message that none is a row.
const NAMES_LISTED: usize = 12;
/// These elements of Atom and RSS describe the entry and not the product, so they are ignored.
const ENTRY_ELEMENTS: [&str; 6] = ["published", "updated", "pubDate", "guid", "summary", "content"];
/// Google's elements that keep their text beside a word on who wrote it.
const STRUCTURED: [&str; 2] = ["structured_title", "structured_description"];
/// These elements take their column's name from an attribute, as in `<param name="Colour">`.
const NAMED: [&str; 5] = ["param", "field", "attribute", "property", "column"];
/// These HTML tags part the words around them.
const BREAKS: [&str; 4] = ["br", "p", "li", "div"];

pub struct Xml {
    tokens: Tokens,
    /// The nesting depth outside items.
    depth: usize,
    columns: RecordColumns,
    items: Vec<String>,
    is_feed: bool,
    /// The mapped children of an item's elements, such as `price.amount`.
    paths: Vec<String>,
    /// The names of the elements before the first item, or `None` once there has been one.
    others: Option<Vec<String>>,
    has_text: bool,
}

struct Element {
    name: String,
    has_prefix: bool,
    text: String,
}

impl Xml {
    pub fn new(text: Text, schema: Schema) -> Self {
        let named = schema.rules.row.clone();
        Self {
            tokens: Tokens::new(text),
            depth: 0,
            is_feed: named.is_none(),
            items: named.map_or_else(|| ITEMS.map(String::from).into(), |name| vec![name]),
            paths: schema.rules.paths(),
            columns: RecordColumns::new(schema),
            others: Some(Vec::new()),
            has_text: false,
        }
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        let found = self.next_item(row);
        let found = found.map_err(|error| Error::invalid(format!("line {}: {error}", self.tokens.line)))?;
        // A feed or a list that is merely empty is no fault of the mapping.
        let is_empty =
            |names: &[String]| !self.has_text || ["rss", "feed"].contains(&&*names[0]) && names.len() < 8;
        match &self.others {
            Some(names) if !names.is_empty() && !is_empty(names) => Err(Error::invalid(format!(
                "the file has no element named {}, but has {}; name the one that is a row with --map row=NAME",
                self.items.join(" or "),
                listed(names)
            ))),
            _ => Ok(found),
        }
    }

    fn next_item(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            match self.tokens.next_outside_row()? {
                Token::Open(item) if self.items.iter().any(|name| name.eq_ignore_ascii_case(&item.name)) => {
                    self.others = None;
                    row.start(self.tokens.line);
                    return self.fill(row, item).map(|()| true);
                }
                Token::Open(other) => {
                    self.depth = deeper(self.depth)?;
                    let is_new =
                        |names: &&mut Vec<_>| names.len() < NAMES_LISTED && !names.contains(&other.name);
                    if let Some(names) = self.others.as_mut().filter(is_new) {
                        names.push(other.name);
                    }
                    self.has_text |= self.depth > 1 && !other.attributes.is_empty();
                }
                Token::Close(_) => self.depth = self.depth.saturating_sub(1),
                Token::Text(text) => self.has_text |= !text.trim().is_empty(),
                Token::End if self.depth > 0 => return Err(cut_short()),
                Token::End => return Ok(false),
            }
        }
    }

    fn fill(&mut self, row: &mut Row, item: Tag) -> Result<()> {
        let mut elements: Vec<Element> = Vec::new();
        loop {
            match self.tokens.next()? {
                Token::Open(tag) if tag.name == item.name => return Err(not_closed(&item.name)),
                Token::Open(tag) => self.read_element(tag, &item.name, &mut elements)?,
                Token::Close(name) if name == item.name => break,
                Token::End => return Err(cut_short()),
                Token::Close(_) | Token::Text(_) => {}
            }
        }
        for (name, text) in item.attributes.into_iter().filter(|(name, _)| name != "lang" && name != "about")
        {
            keep(&mut elements, Element { name, has_prefix: false, text })?;
        }
        match self.columns.of(elements.iter().map(|element| element.name.as_str())) {
            Ok(columns) => columns.iter().zip(&elements).for_each(|(column, it)| row.set(column, &it.text)),
            Err(error) => row.defect = Some(error.message),
        }
        Ok(())
    }

    /// Reads one of an item's elements. Those within it give only their text, unless the mapping names them, so
    /// a shipping price is never taken for the price.
    fn read_element(&mut self, tag: Tag, item: &str, elements: &mut Vec<Element>) -> Result<()> {
        // Atom puts an address in a link's attribute.
        let is_own_link = tag.name == "link" && tag.attribute("rel").is_none_or(|it| it == "alternate");
        let mut text = String::from(tag.attribute("href").filter(|_| is_own_link).unwrap_or_default());
        let mut content = None;
        // Where the text of each open element starts.
        let mut starts = Vec::new();
        loop {
            match self.tokens.next()? {
                Token::Text(more) => text.push_str(&more),
                Token::Close(name) if name == tag.name => break,
                Token::Close(name) if name == item => return Err(not_closed(&tag.name)),
                Token::Open(child) => {
                    deeper(starts.len())?;
                    text.extend(BREAKS.contains(&child.name.as_str()).then_some(' '));
                    starts.push(text.len());
                }
                Token::Close(child) => {
                    let inner = &text[starts.pop().unwrap_or(text.len())..];
                    let is_child = |path: &&String| path.split_once('.') == Some((&tag.name, &child));
                    if let Some(path) = self.paths.iter().find(is_child) {
                        keep(
                            elements,
                            Element { name: path.clone(), has_prefix: false, text: inner.into() },
                        )?;
                    } else if child == "content" && STRUCTURED.contains(&tag.name.as_str()) {
                        content.get_or_insert_with(|| inner.to_owned());
                    }
                }
                Token::End => return Err(cut_short()),
            }
        }
        if self.is_feed && !tag.has_prefix && ENTRY_ELEMENTS.contains(&tag.name.as_str()) {
            return Ok(());
        }
        let named = tag.attribute("name").filter(|_| NAMED.contains(&tag.name.as_str())).map(String::from);
        let text = content.unwrap_or(text);
        keep(elements, Element { name: named.unwrap_or(tag.name), has_prefix: tag.has_prefix, text })
    }
}

/// Keeps the first element of each name, except that a prefixed one such as `g:id` replaces Atom's `id`.
fn keep(elements: &mut Vec<Element>, new: Element) -> Result<()> {
    if new.text.trim().is_empty() {
        return Ok(());
    }
    match elements.iter_mut().find(|old| old.name.eq_ignore_ascii_case(&new.name)) {
        Some(old) if new.has_prefix && !old.has_prefix => *old = new,
        Some(_) => {}
        None => elements.push(new),
    }
    limits::at_most("the item's list of elements", elements.len(), MAX_ELEMENTS_PER_ITEM)
}

fn deeper(depth: usize) -> Result<usize> {
    let too_deep = || Error::invalid(format!("elements are nested deeper than the limit of {MAX_DEPTH}"));
    Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH).ok_or_else(too_deep)
}

fn not_closed(name: &str) -> Error {
    Error::invalid(format!("the element {name:.40?} is not closed"))
}
