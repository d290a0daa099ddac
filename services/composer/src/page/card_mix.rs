//! Keeping a row of collection cards to real choices.

use std::mem::discriminant;

use vitrine_domain::catalog::facet_key::FacetId;
use vitrine_domain::page::label::{Part, Role};

use super::collection::Collection;

/// A row has at most this many cards that narrow their subject by colour, as many by price, and so on. It has
/// as many from each of the merchandisers' collections.
const OF_ONE_SORT: usize = 2;

/// An interest has no more facets than this.
const MOST_PARTS: usize = 3;

/// How many of a row's cards have one part of a label, and how many have a part of its sort.
#[derive(Clone, Copy, Default)]
struct Repeats {
    of_facet: usize,
    of_sort: usize,
}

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
    pub fn accepts<'a>(self, row: impl Iterator<Item = &'a Collection<'a>>, next: &Collection) -> bool {
        let label = &*next.card.label;
        let repeats = if next.affinity > 0.0 { self.repeats.max(2) } else { self.repeats };
        let mut counts = [Repeats::default(); MOST_PARTS];
        let mut of_collection = 0;
        for other in row {
            let theirs = &*other.card.label;
            let parts = label.parts.iter().zip(&mut counts).enumerate();
            for (place, (part, count)) in parts.filter(|(_, (part, _))| Some(part.facet) != self.topic) {
                let has_facet = theirs.has(part.facet);
                count.of_facet += usize::from(has_facet);
                if place == 0 {
                    // A list within another is no choice beside it.
                    let is_whole = || label.is_category() || theirs.is_category();
                    let is_within = label.is_nested_with(theirs) || (has_facet && is_whole());
                    if is_within && !self.is_the_subject_of(other) {
                        return false;
                    }
                } else if !matches!(part.role, Role::Brand) {
                    let is_same_sort = |it: &Part| discriminant(&it.role) == discriminant(&part.role);
                    count.of_sort += usize::from(theirs.parts.iter().skip(1).any(is_same_sort));
                }
                if count.of_facet >= repeats || count.of_sort >= OF_ONE_SORT + self.repeats - 1 {
                    return false;
                }
            }
            of_collection +=
                usize::from(other.card.theme == next.card.theme && !next.theme.theme.name.is_empty());
            if of_collection >= OF_ONE_SORT || other.card.resembles(next.card) {
                return false;
            }
        }
        true
    }

    fn is_the_subject_of(self, collection: &Collection) -> bool {
        collection.card.label.subject().is_some_and(|subject| Some(subject.facet) == self.topic)
    }
}
