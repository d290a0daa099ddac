//! Keeping a row of collection cards to real choices.

use std::mem::discriminant;

use vitrine_domain::catalog::facet_key::FacetId;
use vitrine_domain::page::label::{Label, Part, Role};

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
        let repeats = if next.affinity > 0.0 { self.repeats.max(2) } else { self.repeats };
        let labels = || row.clone().map(|other| &*other.card.label);
        let is_worn_out = |(place, part): (usize, &Part)| {
            let has_its_sort = |label: &&Label| {
                label.parts.iter().skip(1).any(|it| discriminant(&it.role) == discriminant(&part.role))
            };
            let has_a_sort = place > 0 && !matches!(part.role, Role::Brand);
            Some(part.facet) != self.topic
                && (labels().filter(|label| label.has(part.facet)).count() >= repeats
                    || (has_a_sort
                        && labels().filter(has_its_sort).count() >= OF_ONE_SORT + self.repeats - 1))
        };
        let of_collection = || row.clone().filter(|other| other.card.theme == next.card.theme).count();
        !next.card.label.parts.iter().enumerate().any(is_worn_out)
            && (next.theme.theme.name.is_empty() || of_collection() < OF_ONE_SORT)
            && !row.clone().any(|other| self.is_within(other, next) || other.card.resembles(next.card))
    }

    /// A list within another is no choice beside it.
    fn is_within(self, other: &Collection, next: &Collection) -> bool {
        let [theirs, label] = [other, next].map(|it| &*it.card.label);
        let narrows = |narrow: &Label, broad: &Label| {
            (broad.parts.len() > 1 || broad.is_category())
                && broad.parts.iter().all(|part| narrow.has(part.facet))
        };
        label.subject().is_some_and(|subject| Some(subject.facet) != self.topic)
            && !self.is_the_subject_of(other)
            && (label.is_nested_with(theirs) || narrows(label, theirs) || narrows(theirs, label))
    }

    fn is_the_subject_of(self, collection: &Collection) -> bool {
        collection.card.label.subject().is_some_and(|subject| Some(subject.facet) == self.topic)
    }
}
