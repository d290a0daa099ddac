//! The mixcards of a document.

use super::{Merchandising, Source, find};
use crate::engagement::Mixcard;
use crate::limits;

impl Merchandising {
    /// Adds those of `others` whose slugs the document lacks, unless it says that it has all its mixcards.
    pub fn with_other_mixcards(mut self, others: &[Mixcard]) -> Self {
        self.mixcards = self.mixcards_with(others).cloned().collect();
        self.has_all_mixcards = true;
        self
    }

    /// Returns the mixcards that [`Self::with_other_mixcards`] would give the document.
    pub fn mixcards_with<'a>(
        &'a self,
        others: impl IntoIterator<Item = &'a Mixcard>,
    ) -> impl Iterator<Item = &'a Mixcard> {
        let is_lacking =
            |other: &&Mixcard| !self.has_all_mixcards && find(&self.mixcards, &other.slug).is_none();
        self.mixcards.iter().chain(others.into_iter().filter(is_lacking))
    }

    pub fn has_row_for(&self, mixcard: &Mixcard) -> bool {
        self.sources().any(|source| matches!(source, Source::Mixcard(slug) if *slug == mixcard.slug))
    }
}

impl Mixcard {
    /// Returns those that ask for a row of the home page, from the top down.
    pub fn on_home<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut on_home: Vec<&Self> = all.into_iter().filter(|mixcard| mixcard.home_row > 0).collect();
        on_home.sort_by_key(|mixcard| (mixcard.home_row, &mixcard.slug));
        on_home.into_iter().take(limits::CAROUSELS).cloned().collect()
    }
}
