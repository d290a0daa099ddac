//! What the earlier pages of a list have shown. The caller keeps it, so no server has to.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, ProductNo, Result, limits};

/// A cursor holds no more products than this before a page, which keeps its token within a URL.
pub const MOST_SHOWN: usize = 1_000;

/// Scores change between pages, so a cursor names the products themselves rather than a place among them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    /// The differences between the sorted products' numbers, which take fewer bytes than the numbers.
    gaps: Vec<u32>,
    /// A hash of each row's title.
    titles: Vec<u32>,
    /// Once a landing list has shown [`MOST_SHOWN`], it goes on by number, and this is the last.
    pub after: Option<ProductNo>,
}

impl Cursor {
    pub fn is_start(&self) -> bool {
        self.gaps.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.gaps.len() >= MOST_SHOWN
    }

    pub fn rows(&self) -> usize {
        self.titles.len()
    }

    /// Returns the products in rising order.
    pub fn shown(&self) -> impl Iterator<Item = ProductNo> + Clone {
        self.gaps.iter().scan(0u32, |no, gap| {
            *no = no.saturating_add(*gap);
            Some(ProductNo(*no))
        })
    }

    pub fn has_title(&self, title: &str) -> bool {
        self.titles.contains(&hash(title))
    }

    /// Returns the cursor after a page of these products and titles.
    pub fn then<'a>(
        &self,
        products: impl Iterator<Item = ProductNo>,
        titles: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut gaps: Vec<u32> = self.shown().chain(products).map(|no| no.0).collect();
        gaps.sort_unstable();
        (1..gaps.len()).rev().for_each(|index| gaps[index] -= gaps[index - 1]);
        Self {
            gaps,
            titles: self.titles.iter().copied().chain(titles.map(hash)).collect(),
            after: self.after,
        }
    }

    pub fn then_after(&self, last: Option<ProductNo>) -> Self {
        Self { after: last, ..self.clone() }
    }

    pub fn check(&self) -> Result<()> {
        if self.gaps.len().max(self.titles.len()) > MOST_SHOWN + limits::CAROUSELS * limits::SLOTS {
            return Err(Error::invalid("page_token is not one that this call gave"));
        }
        Ok(())
    }
}

fn hash(title: &str) -> u32 {
    xxh3_64(title.as_bytes()) as u32
}
