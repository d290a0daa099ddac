//! Reads XML as shops write it: with bare `&`, HTML's entities and stray HTML tags.

use std::io::{Read, Take};

use quick_xml::escape::resolve_html5_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use vitrine_domain::{Error, Result};
use vitrine_platforms::markup::without_entities;

use super::errors::unreadable;
use super::limits::MAX_ROW_BYTES;
use super::lines::Text;

pub struct Tokens {
    reader: quick_xml::Reader<Take<Text>>,
    buffer: Vec<u8>,
    pub line: u64,
}

pub enum Token {
    Open(Tag),
    Close(String),
    Text(String),
    End,
}

/// A start tag. Its own name and those of its attributes are without their prefixes.
pub struct Tag {
    pub name: String,
    pub has_prefix: bool,
    pub attributes: Vec<(String, String)>,
}

impl Tag {
    fn of(start: &BytesStart) -> Self {
        let mut attributes = start.attributes();
        // The check for repeated names takes quadratic time.
        let attributes = attributes.with_checks(false).map_while(Result::ok);
        let attributes = attributes.filter(|it| it.key.as_namespace_binding().is_none());
        Self {
            name: start.local_name().into_inner().into(),
            has_prefix: start.name().prefix().is_some(),
            attributes: attributes
                .map(|it| (it.key.local_name().into_inner().into(), without_entities(&it.value).into()))
                .collect(),
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

impl Tokens {
    pub fn new(text: Text) -> Self {
        let mut reader = quick_xml::Reader::from_reader(text.take(0));
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        config.expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), line: 1 }
    }

    /// Reads a token between rows. If it starts a row, the row's limit counts from it.
    pub fn next_outside_row(&mut self) -> Result<Token> {
        self.reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
        self.next()
    }

    pub fn next(&mut self) -> Result<Token> {
        self.buffer.clear();
        let token = self.reader.read_event_into(&mut self.buffer).map(|event| match event {
            Event::Start(start) => Token::Open(Tag::of(&start)),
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
            quick_xml::Error::Encoding(_) => {
                Error::invalid("the text is not UTF-8; name its encoding, as in --encoding windows-1252")
            }
            error => Error::invalid(format!("the XML is broken or cut short: {error}")),
        })
    }
}

/// Resolves an entity, or keeps an unknown one as text. Entities that a file declares are never expanded.
fn resolve(reference: &BytesRef) -> String {
    let letter = reference.resolve_char_ref().ok().flatten().map(String::from);
    let known = letter.or_else(|| resolve_html5_entity(reference).map(String::from));
    known.unwrap_or_else(|| format!("&{};", &**reference))
}
