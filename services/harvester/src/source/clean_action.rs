//! What one clean-up rule does to a cell.

use vitrine_api::feeds::CleanRule;
use vitrine_domain::{Error, Result};
use wildmatch::WildMatch;

pub enum Action {
    Replace(String, String),
    Default(String),
    /// Drops the row if the result of matching the pattern equals the flag.
    Drop(WildMatch, bool),
}

impl Action {
    pub fn of(rule: &CleanRule) -> Result<Self> {
        let pattern = WildMatch::new_case_insensitive;
        match (&rule.replace, &rule.with, &rule.default, &rule.drop, &rule.keep) {
            (Some(old), Some(new), None, None, None) if !old.is_empty() => {
                Ok(Self::Replace(old.clone(), new.clone()))
            }
            (None, None, Some(value), None, None) => Ok(Self::Default(value.clone())),
            (None, None, None, Some(dropped), None) => Ok(Self::Drop(pattern(dropped), true)),
            (None, None, None, None, Some(kept)) => Ok(Self::Drop(pattern(kept), false)),
            _ => Err(Error::invalid(format!(
                "the clean-up rule for {:.40?} needs one of `replace` with `with`, `default`, `drop` and `keep`",
                rule.column
            ))),
        }
    }
}
