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

pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as name=value")?;
    Ok((name.trim().into(), value.trim().into()))
}
