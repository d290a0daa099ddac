//! The result of compiling a shop's rules, with what is needed to tell when it is out of date.

use std::sync::Arc;
use std::time::Instant;

use super::index::RuleIndex;

pub struct Compiled {
    /// It is `None` for a shop whose document changes nothing about its pages.
    pub index: Option<Arc<RuleIndex>>,
    /// Whether every service answered when the rules' targets were looked up.
    pub is_complete: bool,
    pub versions: Versions,
    pub begun: Instant,
}

/// The versions of what the rules were compiled from. That of a snapshot which they do not read is 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Versions {
    pub revision: u32,
    pub shelf: u64,
    pub signals: u64,
}
