//! How many of each collection card's products the rules may hide.

use foldhash::{HashMap, HashSet};
use vitrine_catalog::Matcher;
use vitrine_domain::merchandising::Action;
use vitrine_domain::snapshot::shelf::{Listing, Shelf};
use vitrine_domain::{CardId, InterestId, ProductNo};

use super::index::RuleIndex;
use crate::products::{Products, listing_beyond};

/// A card's products are counted for each set of hides that names them, so that one with two hides counts once.
#[derive(Default)]
pub struct HiddenCounts {
    /// That of the document whose rules the sets name.
    revision: u32,
    cards: HashMap<CardId, Vec<(Vec<usize>, u32)>>,
}

impl HiddenCounts {
    /// Counts for the cards of `cards`, which is the shelf or a view's. `is_listed` says which products their counts
    /// include. Of the long tail, it knows those that the index has looked up.
    pub fn new(
        index: &RuleIndex,
        cards: &Shelf,
        products: Products,
        is_listed: impl Fn(ProductNo) -> bool,
    ) -> Self {
        let Products { shelf, table, market, .. } = products;
        let mut counts = Self { revision: index.resolved.revision, cards: HashMap::default() };
        if !index.hides_products {
            return counts;
        }
        let is_hide = |rule: &usize| index.resolved.document.rules[*rule].action == Action::Hide;
        let by_filter = index.filter_rules.iter().filter(|(rule, _)| is_hide(rule));
        let matchers = Vec::from_iter(
            by_filter.map(|(rule, it)| (*rule, Matcher::new(table, &index.filters[*it].criteria))),
        );
        let mut count = |listing: &Listing| {
            let passes = |matcher: &Matcher| {
                table.get(listing.no).is_some_and(|it| matcher.matches(table, it, market))
            };
            let mut hides = Vec::from_iter(
                index.of_product(listing.no, || Some(listing)).iter().copied().filter(is_hide),
            );
            hides.extend(matchers.iter().filter(|(_, matcher)| passes(matcher)).map(|(rule, _)| rule));
            if !hides.is_empty() {
                counts.add(cards, listing, &hides);
            }
        };
        shelf.listings.iter().filter(|listing| is_listed(listing.no)).for_each(&mut count);
        let named = index.targets.products.values().chain(index.targets.interests.values().flatten());
        for no in
            HashSet::from_iter(named.copied().filter(|no| shelf.listing(*no).is_none() && is_listed(*no)))
        {
            listing_beyond(shelf, table, no).iter().for_each(&mut count);
        }
        counts
    }

    /// Counts a product in every card that holds it. `hides` are the indices of the rules that hide it.
    fn add(&mut self, shelf: &Shelf, listing: &Listing, hides: &[usize]) {
        let interests = listing.interests.iter().copied().chain([InterestId::EVERYTHING]);
        let cards = interests.flat_map(|interest| shelf.cards_of(interest));
        for card in cards.filter(|card| shelf.theme_of(card).members.contains(listing.no.index())) {
            let counts = self.cards.entry(card.id).or_default();
            match counts.iter_mut().find(|(known, _)| known == hides) {
                Some((_, count)) => *count += 1,
                None => counts.push((hides.into(), 1)),
            }
        }
    }

    /// A large shop's view may have been made under an earlier `revision`, and then knows of nothing hidden.
    pub fn of(&self, card: CardId, revision: u32, is_on: impl Fn(usize) -> bool) -> u32 {
        let counts = self.cards.get(&card).filter(|_| self.revision == revision).into_iter().flatten();
        counts.filter(|(hides, _)| hides.iter().any(|rule| is_on(*rule))).map(|(_, count)| count).sum()
    }
}
