//! A page as it would be, for a merchandiser.

use std::sync::Arc;

use super::ResolvedDocument;
use crate::Time;
use crate::page::{Page, PageRequest};

#[derive(Debug)]
pub struct PreviewRequest {
    pub page: PageRequest,
    pub time: Time,
    /// The saved document, or a draft.
    pub resolved: Arc<ResolvedDocument>,
    /// The indexes of an experiment in the document and of one of its arms, to use instead of the shopper's
    /// own.
    pub arm: Option<(usize, usize)>,
}

/// The page, and the ids of what shaped it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Preview {
    pub page: Page,
    pub layout: String,
    pub campaigns: Vec<String>,
    pub rules: Vec<String>,
    pub experiment: String,
    pub arm: String,
}
