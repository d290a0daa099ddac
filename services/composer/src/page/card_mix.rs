//! Keeping a row of collection cards to real choices.

use std::mem::discriminant;

use vitrine_domain::catalog::facet_key::FacetId;
use vitrine_domain::page::label::{Part, Role};

use super::collection::Collection;

/// A row has at most this many cards that narrow their subject by colour, as many by price, and so on. It has
/// as many from each of the merchandisers' collections.
const OF_ONE_SORT: usize = 2;

/// How often a facet may come back within one row.
#[derive(Clone, Copy)]
pub struct CardMix {
    pub repeats: usize,
    /// Every card of the row has this facet.
    pub topic: Option<FacetId>,
}

impl CardMix {
    pub const VARIED: Self = Self { repeats: 1, topic: None };

    /// Returns whether the card adds a choice to those in the row. A shopper's own interest may come back once
    /// more than others.
    pub fn accepts<'a>(
        self,
        row: impl Iterator<Item = &'a Collection<'a>> + Clone,
        next: &Collection,
    ) -> bool {
        let label = &next.card.label;
        let has_fewer_than = |limit: usize, is_like: &dyn Fn(&Collection) -> bool| {
            row.clone().filter(|other| is_like(other)).nth(limit - 1).is_none()
        };
        let repeats = if next.affinity > 0.0 { self.repeats.max(2) } else { self.repeats };
        let is_fresh = |(place, part): (usize, &Part)| {
            // A list within another is no choice beside it.
            let is_nested = |other: &Collection| {
                let theirs = &other.card.label;
                let is_whole = || label.is_category() || theirs.is_category();
                let is_within = label.is_nested_with(theirs) || (is_whole() && theirs.has(part.facet));
                is_within && !self.is_the_subject_of(other)
            };
            let has_same_sort = |other: &Collection| {
                other
                    .card
                    .label
                    .parts
                    .iter()
                    .skip(1)
                    .any(|it| discriminant(&it.role) == discriminant(&part.role))
            };
            Some(part.facet) == self.topic
                || (has_fewer_than(repeats, &|other| other.card.label.has(part.facet))
                    && (place > 0 || has_fewer_than(1, &is_nested))
                    && (place == 0
                        || part.role == Role::Brand
                        || has_fewer_than(OF_ONE_SORT + self.repeats - 1, &has_same_sort)))
        };
        label.parts.iter().enumerate().all(is_fresh)
            && (next.theme.theme.name.is_empty()
                || has_fewer_than(OF_ONE_SORT, &|other| other.card.theme == next.card.theme))
            && !row.clone().any(|other| other.card.resembles(next.card))
    }

    fn is_the_subject_of(self, collection: &Collection) -> bool {
        collection.card.label.subject().is_some_and(|subject| Some(subject.facet) == self.topic)
    }
}
