//! A collection card's landing list.

use std::sync::Arc;

use super::cursor::Cursor;
use super::{CollectionLink, PageRequest};
use crate::CardId;
use crate::catalog::summary::ProductSummary;

#[derive(Debug, Clone, PartialEq)]
pub struct LandingRequest {
    /// The shopper, the criteria and the cursor are as on a home page.
    pub page: PageRequest,
    pub card: CardId,
    /// 0 asks for the default.
    pub page_size: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Landing {
    pub card: CollectionLink,
    pub products: Vec<Arc<ProductSummary>>,
    /// The token is empty if the list is empty, or if the shop does not record engagement.
    pub attribution_token: String,
    /// It is `None` after the last page.
    pub next: Option<Cursor>,
    pub warnings: Vec<String>,
}
