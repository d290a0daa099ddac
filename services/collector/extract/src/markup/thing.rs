//! A thing that markup describes, whatever its syntax.

use std::borrow::Cow;

/// A thing keeps this many values, which is above the number of variants that a product may have.
const VALUES: usize = 4_000;

/// A schema.org thing. Its types and property names are in lower case, without their vocabulary.
#[derive(Default)]
pub struct Thing<'a> {
    pub types: Vec<String>,
    pub(super) values: Vec<(String, Value<'a>)>,
    /// The index of the parent thing, which comes earlier in the list, and the parent's property that holds
    /// this one.
    pub parent: Option<(usize, String)>,
    /// The element that it marks up. JSON-LD has none.
    pub element: Option<usize>,
}

pub enum Value<'a> {
    /// A value that was written for programs.
    Stated(Cow<'a, str>),
    /// An element's text, written for people.
    Shown(&'a str),
    /// Another thing, by its index in the list.
    Thing(usize),
}

impl Value<'_> {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Stated(text) => Some(text.as_ref()),
            Self::Shown(text) => Some(*text),
            Self::Thing(_) => None,
        }
        .filter(|text| !text.is_empty())
    }
}

impl<'a> Thing<'a> {
    pub(super) fn add(&mut self, property: String, value: Value<'a>) {
        if self.values.len() < VALUES {
            self.values.push((property, value));
        }
    }

    pub fn is(&self, types: &[&str]) -> bool {
        self.types.iter().any(|own| types.contains(&own.as_str()))
    }

    pub fn values(&self, property: &str) -> impl Iterator<Item = &Value<'a>> {
        self.values.iter().filter(move |(name, _)| name == property).map(|(_, value)| value)
    }

    pub fn text(&self, property: &str) -> Option<&str> {
        self.values(property).find_map(Value::text)
    }

    pub fn children(&self, property: &str) -> impl Iterator<Item = usize> {
        self.values(property)
            .filter_map(|value| if let Value::Thing(index) = value { Some(*index) } else { None })
    }
}

/// Strips a name's vocabulary, so that `https://schema.org/Product` and `schema:Product` are both `product`.
pub fn local_name(name: &str) -> String {
    let name = crate::text::head(name, 100).trim().trim_end_matches('/');
    name.rsplit(['/', ':', '#']).next().unwrap_or_default().to_ascii_lowercase()
}
