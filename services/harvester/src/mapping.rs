//! The file that maps a shop's own column names and event types to Vitrine's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vitrine_api::feeds::CleanRule;

/// A saved mapping. `map`, `set` and `types` hold what the options of the same names give.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    pub map: BTreeMap<String, String>,
    pub set: BTreeMap<String, String>,
    pub types: BTreeMap<String, String>,
    pub clean: Vec<CleanRule>,
}

impl Mapping {
    /// Reads a mapping from a TOML file.
    pub fn load(path: &str) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        toml::from_str(&text).map_err(|error| error.to_string())
    }
}

/// The `name=value` pairs of one option.
#[derive(Debug, Clone, Default)]
pub struct Pairs(pub Vec<(String, String)>);

impl Pairs {
    /// Splits at the commas that start a pair. Any other, or one within brackets, is part of a value.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let mut pairs: Vec<(&str, String)> = Vec::new();
        for piece in text.split(',') {
            let is_open = |value: &str| value.matches('(').count() > value.matches(')').count();
            match (pairs.last_mut(), piece.split_once('=')) {
                (Some((_, value)), pair) if pair.is_none() || is_open(value) => value.extend([",", piece]),
                (_, pair) => {
                    let (name, value) = pair.ok_or("write it as name=value")?;
                    pairs.push((name, value.into()));
                }
            }
        }
        Ok(Self(pairs.into_iter().map(|(name, value)| (name.trim().into(), value.trim().into())).collect()))
    }
}
