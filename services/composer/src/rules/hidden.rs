//! How many of each collection card's products the rules may hide.

use foldhash::HashMap;
use vitrine_domain::snapshot::shelf::{Listing, Shelf};
use vitrine_domain::{CardId, InterestId};

/// A card's products are counted for each set of hides that names them, so that one with two hides counts once.
#[derive(Default)]
pub struct HiddenCounts(HashMap<CardId, Vec<(Vec<usize>, u32)>>);

impl HiddenCounts {
    /// Counts a product in every card that holds it. `hides` are the indices of the rules that hide it.
    pub fn add(&mut self, shelf: &Shelf, listing: &Listing, hides: &[usize]) {
        let interests = listing.interests.iter().copied().chain([InterestId::EVERYTHING]);
        let cards = interests.flat_map(|interest| shelf.cards_of(interest));
        for card in cards.filter(|card| shelf.theme_of(card).members.contains(listing.no.index())) {
            let counts = self.0.entry(card.id).or_default();
            match counts.iter_mut().find(|(known, _)| known == hides) {
                Some((_, count)) => *count += 1,
                None => counts.push((hides.into(), 1)),
            }
        }
    }

    pub fn of(&self, card: CardId, is_on: impl Fn(usize) -> bool) -> u32 {
        let counts = self.0.get(&card).into_iter().flatten();
        counts.filter(|(hides, _)| hides.iter().any(|rule| is_on(*rule))).map(|(_, count)| count).sum()
    }
}
