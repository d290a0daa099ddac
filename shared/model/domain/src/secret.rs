//! Where a password or a key in the settings is kept.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a secret is a string, { file = \"PATH\" } or { env = \"NAME\" }")]
pub enum Secret {
    Value(String),
    File { file: PathBuf },
    Variable { env: String },
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
