//! A file's columns, and how their headings are compared.

use std::rc::Rc;

use super::field::Field;
use crate::words::normalised;

/// Where a column's cells go.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    Own(Field),
    Other(Rc<Heading>),
    Unnamed,
    /// The user has asked to leave it out.
    Ignored,
}

#[derive(Debug, PartialEq)]
pub struct Heading {
    /// The heading as an attribute's name: `heel_height`.
    pub name: String,
    /// The heading without case and spacing: `heelheight`.
    pub key: String,
}

impl Column {
    /// Makes a column that is not one of `fields`. If it has the name of one, it gets the prefix `original`.
    pub fn unmapped(fields: &[Field], heading: &str) -> Self {
        match Field::among(fields, heading) {
            Some(_) => Self::other(&format!("original {heading}")),
            None => Self::other(heading),
        }
    }

    /// Compares two columns, ignoring the case and spacing of their headings.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Other(own), Self::Other(other)) => own.key == other.key,
            _ => self == other,
        }
    }

    fn other(heading: &str) -> Self {
        match heading.split_whitespace().collect::<Vec<_>>().join("_") {
            name if name.is_empty() => Self::Unnamed,
            name => Self::Other(Rc::new(Heading { name: name.to_lowercase(), key: key(heading) })),
        }
    }
}

/// Normalises a heading for comparison, by dropping its case, its spacing and Google's `g:` prefix.
pub fn key(heading: &str) -> String {
    let heading: String = heading.chars().map(to_half_width).collect();
    let key = String::from_utf8_lossy(&normalised(&heading).collect::<Vec<_>>()).into_owned();
    key.strip_prefix("g:").map(String::from).unwrap_or(key)
}

/// Converts what East Asian and Arabic keyboards type, such as `１２` and `١٢`, to ASCII.
pub(super) fn to_half_width(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((letter as u32 - '！' as u32) as u8 + b'!'),
        '\u{660}'..='\u{669}' | '\u{6f0}'..='\u{6f9}' => char::from(b'0' + (letter as u32 & 0xf) as u8),
        '\u{66b}' => '.',
        '\u{66c}' => ',',
        _ => letter,
    }
}
