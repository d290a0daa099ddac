//! The names by which merchandisers refer to facets, such as `brand:fleet`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::catalog::attribute;
use crate::catalog::interest::Facet;
use crate::catalog::product::category_levels;
use crate::{Amount, Error, Result};

const KINDS: [&str; 7] = ["category", "brand", "seller", "attribute", "price", "tag", "word"];

/// Names one facet, as `attribute:color:red` does, or a group of them, as `attribute:color` and `seller` do.
/// It is normalised, so that every spelling of a facet has the same key.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FacetKey(String);

/// A hash of a [`FacetKey`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FacetId(pub u64);

impl FacetKey {
    pub fn of(facet: &Facet) -> Self {
        match facet {
            Facet::Attribute { name, value } => {
                Self::new("attribute", &format!("{}:{value}", attribute::key(name)))
            }
            Facet::Word(words) => Self::new("word", &words.replace('-', " ")),
            _ => Self::new(facet.kind(), &facet.value()),
        }
    }

    pub fn of_attribute(name: &str) -> Self {
        Self::new("attribute", &attribute::key(name))
    }

    /// Returns the key of all the facets of a kind.
    pub fn of_kind(kind: &str) -> Self {
        Self(kind.into())
    }

    fn new(kind: &str, value: &str) -> Self {
        Self(format!("{kind}:{}", value.trim().to_lowercase()))
    }

    /// Returns the facet's own key, and then those of the groups that hold it, narrowest first.
    pub fn with_groups(facet: &Facet) -> Vec<Self> {
        let mut keys = vec![Self::of(facet)];
        match facet {
            Facet::Category(levels) => {
                keys.extend(
                    (1..levels.len()).rev().map(|depth| Self::new("category", &levels[..depth].join(" > "))),
                );
                keys.push(Self::of_kind("category"));
            }
            Facet::Attribute { name, .. } => keys.push(Self::of_attribute(name)),
            _ => keys.push(Self::of_kind(facet.kind())),
        }
        keys
    }

    pub fn kind(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }

    /// Returns what follows the kind, if the key names one facet of that kind.
    pub fn value_of(&self, kind: &str) -> Option<&str> {
        self.0.strip_prefix(kind)?.strip_prefix(':')
    }

    /// Returns whether the key names several facets.
    pub fn is_group(&self) -> bool {
        self.0.matches(':').count() < if self.kind() == "attribute" { 2 } else { 1 }
    }

    pub fn id(&self) -> FacetId {
        FacetId(xxh3_64(self.0.as_bytes()))
    }
}

impl FromStr for FacetKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, value) = text.split_once(':').unwrap_or((text, ""));
        match (kind.trim().to_lowercase().as_str(), value.trim()) {
            (kind, _) if !KINDS.contains(&kind) => Err(Error::invalid(format!(
                "it must start with one of {}, as brand:Fleet does",
                KINDS.join(", ")
            ))),
            ("attribute", value) => match value.split_once(':').unwrap_or((value, "")) {
                (name, _) if attribute::key(name).is_empty() => {
                    Err(Error::invalid("it must name the attribute, as attribute:color does"))
                }
                (name, "") => Ok(Self::of_attribute(name)),
                (name, value) => {
                    Ok(Self::of(&Facet::Attribute { name: name.into(), value: value.trim().into() }))
                }
            },
            (kind, _) if !text.contains(':') => Ok(Self::of_kind(kind)),
            (kind, value) if value.trim_matches(['>', ' ']).is_empty() => {
                Err(Error::invalid(format!("a value must follow the colon; {kind} alone names them all")))
            }
            ("price", band)
                if !band.split_once('-').is_some_and(|(from, below)| {
                    [from, below].iter().all(|it| it.parse::<Amount>().is_ok())
                }) =>
            {
                Err(Error::invalid("it must name a price band, as price:20-50 does"))
            }
            ("category", path) => Ok(Self::of(&Facet::Category(category_levels(path)))),
            ("word", words) => Ok(Self::of(&Facet::Word(words.into()))),
            (kind, value) => Ok(Self::new(kind, value)),
        }
    }
}

impl fmt::Display for FacetKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_facet_has_one_key() {
        let key = |text: &str| text.parse::<FacetKey>().map(|key| (key.to_string(), key.is_group()));
        assert_eq!(key("Category: Men>Shoes"), Ok(("category:men > shoes".into(), false)));
        assert_eq!(key("attribute:pa_Heel Height: 5:8"), Ok(("attribute:heelheight:5:8".into(), false)));
        assert_eq!(key("attribute:COLOR"), Ok(("attribute:color".into(), true)));
        assert_eq!(key("seller"), Ok(("seller".into(), true)));
        assert_eq!(key("price:20-50"), Ok(("price:20-50".into(), false)));
        for faulty in ["colour:red", "attribute", "brand:", "category: >", "price:low"] {
            assert!(key(faulty).is_err(), "{faulty}");
        }
    }
}
