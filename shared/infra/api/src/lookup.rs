//! Finds products and interests by name or by id.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::{Result, limits};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lookup<Id> {
    /// Words that must all match, in any letter case.
    pub text: String,
    /// If any ids are given, the text and the limit are ignored.
    pub ids: Vec<Id>,
    /// 0 asks for the default.
    pub limit: usize,
}

impl<Id> Lookup<Id> {
    /// Returns the limit that applies.
    pub fn check(&self) -> Result<usize> {
        limits::text("text", &self.text, limits::ID_BYTES)?;
        limits::at_most("ids", self.ids.len(), limits::PAGE_SIZE)?;
        limits::page_size("limit", self.limit)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FoundProduct {
    pub summary: Arc<ProductSummary>,
    pub sellable: bool,
    /// The id by which the product was asked for, or empty if it was found by words.
    pub asked_id: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FoundInterest {
    pub interest: Arc<Interest>,
    pub label: String,
    pub products: u32,
}

/// Every part that is given must match.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FacetQuery {
    pub kind: String,
    /// The key of a group, whose members to list.
    pub within: String,
    pub text: String,
    /// The most facets of each kind, or 0 for the default.
    pub limit: usize,
    pub with_private_values: bool,
}

/// One facet, or a group of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FoundFacet {
    pub id: String,
    pub kind: String,
    pub name: String,
    pub is_public: bool,
    pub is_locked: bool,
    pub suits_titles: bool,
    /// A single facet has products, and a group has values and examples.
    pub products: u32,
    pub values: u32,
    pub examples: Vec<String>,
}
