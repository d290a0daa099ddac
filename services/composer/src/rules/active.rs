//! What a shop's document means for one shopper at one moment.

use vitrine_domain::catalog::theme::Theme;
use vitrine_domain::engagement::experiment::{Arm, Assignment, Experiment};
use vitrine_domain::merchandising::{
    Action, Banner, Layout, LayoutRow, Moment, Rule, Segment, Source, find, index_of,
};
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::list::List;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing, Shelf};
use vitrine_domain::{CardId, ProductNo, Time};

use super::choice::Choice;
use super::filters::Filters;
use super::hidden::HiddenCounts;
use super::index::{Promotion, RuleIndex};
use crate::settings::Variety;

/// For whom and for when a page is composed.
pub struct Occasion<'a> {
    pub segment: Segment,
    pub now: Time,
    pub locale: &'a str,
    /// A preview can give the indices of an experiment and of its arm, in place of the shopper's own.
    pub arm: Option<(usize, usize)>,
    pub filters: Filters<'a>,
}

pub struct ActiveRules<'a> {
    pub index: &'a RuleIndex,
    pub moment: Moment<'a>,
    /// The request's list.
    list: &'a List,
    pub segment: Segment,
    pub layout: Option<&'a Layout>,
    pub arm: Option<(&'a Experiment, &'a Arm)>,
    pub assignment: Option<Assignment>,
    pub locale: &'a str,
    pub filters: Filters<'a>,
    /// The slugs of the collections that have cards only for the sake of other markets.
    closed_collections: Vec<&'a str>,
}

impl<'a> ActiveRules<'a> {
    pub fn new(
        index: &'a RuleIndex,
        request: &'a PageRequest,
        history: &History,
        occasion: Occasion<'a>,
    ) -> Self {
        let Occasion { segment, now, locale, arm, filters } = occasion;
        let resolved = &*index.resolved;
        let moment = resolved.moment(now, &request.criteria.market);
        let Choice { layout, arm, assignment } =
            Choice::new(resolved, request, history.assignment, moment, arm);
        let closed_collections = resolved.closed_collections(moment).collect();
        Self {
            index,
            moment,
            list: &request.list,
            segment,
            layout,
            arm,
            assignment,
            locale,
            filters,
            closed_collections,
        }
    }

    pub fn is_unpersonalised(&self) -> bool {
        self.arm.is_some_and(|(_, arm)| arm.unpersonalised)
    }

    pub fn variety(&self, usual: Variety) -> Variety {
        let ranking = self.arm.map(|(_, arm)| arm.ranking).unwrap_or_default();
        Variety {
            group_share: ranking.group_share.unwrap_or(usual.group_share),
            collection_row: ranking.collection_row.unwrap_or(usual.collection_row),
        }
    }

    #[inline]
    fn if_on(&self, rule: usize) -> Option<&'a Rule> {
        self.if_on_list(self.list, rule)
    }

    #[inline]
    fn if_on_list(&self, list: &List, rule: usize) -> Option<&'a Rule> {
        let resolved = &*self.index.resolved;
        let condition = &resolved.rules[rule];
        (condition.applies_to(list) && condition.holds(self.moment, &self.segment))
            .then(|| &resolved.document.rules[rule])
    }

    /// Returns the rules that are on for the request's list.
    pub fn all(&self) -> impl Iterator<Item = &'a Rule> {
        (0..self.index.resolved.rules.len()).filter_map(|rule| self.if_on(rule))
    }

    /// Returns whether a pin, a boost or a bury is on for a list other than a home page.
    pub fn reorders(&self, list: &List) -> bool {
        self.index.list_rules.iter().any(|rule| self.if_on_list(list, *rule).is_some())
    }

    /// Returns the rules that are on for a product. `listing` is called only for one beyond the shelf.
    #[inline]
    pub fn of_product<'l, F: FnOnce() -> Option<&'l Listing>>(
        &self,
        product: ProductNo,
        listing: F,
    ) -> impl Iterator<Item = &'a Rule> {
        self.of_product_on(self.list, product, listing)
    }

    #[inline]
    pub fn of_product_on<'l, F: FnOnce() -> Option<&'l Listing>>(
        &self,
        list: &List,
        product: ProductNo,
        listing: F,
    ) -> impl Iterator<Item = &'a Rule> {
        let named = self.index.of_product(product, listing);
        let filtered =
            self.index.filter_rules.iter().filter(move |(_, filter)| self.filters.passes(*filter, product));
        let all = (0..named.len()).map(move |place| named[place]).chain(filtered.map(|(rule, _)| *rule));
        all.filter_map(move |rule| self.if_on_list(list, rule))
    }

    #[inline]
    pub fn of_listing(&self, listing: &Listing) -> impl Iterator<Item = &'a Rule> {
        self.of_product(listing.no, move || Some(listing))
    }

    pub fn hiding(&self, listing: &Listing) -> Option<&'a Rule> {
        self.of_listing(listing).find(|rule| rule.action == Action::Hide)
    }

    /// Returns how many of a card's products are hidden. `counts` are those of the shelf or the view that has the card.
    pub fn hidden_in(&self, card: CardId, counts: &HiddenCounts) -> u32 {
        counts.of(card, self.index.resolved.revision, |rule| self.if_on(rule).is_some())
    }

    #[inline]
    pub fn is_closed(&self, theme: &Theme) -> bool {
        self.closed_collections.contains(&theme.slug.as_str())
    }

    pub fn of_card(&self, card: &CollectionCard) -> impl Iterator<Item = &'a Rule> {
        self.index.of_card(card).filter_map(|rule| self.if_on(rule))
    }

    pub fn hides_card(&self, id: CardId) -> bool {
        self.index
            .of_card_id(id)
            .iter()
            .filter_map(|rule| self.if_on(*rule))
            .any(|rule| rule.action == Action::Hide)
    }

    /// Returns the strongest boost times the strongest bury, or 0 if one of them hides.
    pub fn factor<'r>(rules: impl Iterator<Item = &'r Rule>) -> f32 {
        let mut boost = 1.0f32;
        let mut bury = 1.0f32;
        for factor in rules.map(Rule::factor) {
            boost = boost.max(factor);
            bury = bury.min(factor);
        }
        boost * bury
    }

    /// Returns the pins and boosts of products that are on, pins first.
    pub fn promotions(&self) -> impl Iterator<Item = (&'a Rule, &'a Promotion)> {
        self.promotions_on(self.list)
    }

    pub fn promotions_on(&self, list: &List) -> impl Iterator<Item = (&'a Rule, &'a Promotion)> {
        self.index
            .promotions
            .iter()
            .filter_map(|promotion| Some((self.if_on_list(list, promotion.rule)?, promotion)))
    }

    /// Returns the first of a promotion's products, the most popular first.
    pub fn promoted(&self, promotion: &'a Promotion) -> impl Iterator<Item = ProductNo> + Clone {
        let filtered = promotion.filter.into_iter().flat_map(|filter| self.filters.first_products(filter));
        promotion.products.iter().copied().chain(filtered)
    }

    pub fn promotes(&self, promotion: &Promotion, listing: &Listing) -> bool {
        match (promotion.interest, promotion.filter) {
            (Some(interest), _) => listing.matches(interest),
            (_, Some(filter)) => self.filters.passes(filter, listing.no),
            _ => promotion.products.contains(&listing.no),
        }
    }

    /// Returns the index of the row's filter, if it has one.
    pub fn filter_of(&self, row: &LayoutRow) -> Option<usize> {
        self.filters.index_of(row.filter.as_ref()?)
    }

    /// Returns the pins and boosts of cards that are on, pins first.
    pub fn promoted_cards(&self, shelf: &'a Shelf) -> impl Iterator<Item = (&'a Rule, &'a CollectionCard)> {
        self.index.promoted_cards.iter().filter_map(move |promoted| {
            let rule = self.if_on(promoted.rule)?;
            let card =
                shelf.showable_cards(promoted.interest).iter().find(|card| card.id == promoted.card)?;
            Some((rule, card))
        })
    }

    /// Returns the products of a collection that is on, or of a mixcard, in its own order.
    pub fn list(&self, source: &Source) -> Option<&'a [ProductNo]> {
        let RuleIndex { resolved, targets, .. } = self.index;
        let products = match source {
            Source::Collection(slug) => targets.collections.get(slug).filter(|_| {
                index_of(&resolved.document.collections, slug)
                    .is_some_and(|it| resolved.collections[it].is_on(self.moment))
            }),
            Source::Mixcard(slug) => self.index.mixcards.get(slug),
            _ => return None,
        };
        Some(products.map_or(&[], Vec::as_slice))
    }

    pub fn banners(&self, source: &'a Source) -> impl Iterator<Item = &'a Banner> {
        let resolved = &*self.index.resolved;
        let ids = if let Source::Banners(ids) = source { ids.as_slice() } else { &[] };
        let places = ids.iter().filter_map(|id| index_of(&resolved.document.banners, id));
        places
            .filter(|it| resolved.banners[*it].holds(self.moment, &self.segment))
            .map(|it| &resolved.document.banners[it])
    }

    /// The title is empty if the row has no title of its own, nor one from its collection or mixcard.
    pub fn title(&self, row: &'a LayoutRow) -> &'a str {
        let document = &self.index.resolved.document;
        match (row.title.in_locale(self.locale), &row.source) {
            ("", Source::Collection(slug)) => find(&document.collections, slug).map_or("", |it| &it.name),
            ("", Source::Mixcard(slug)) => self.index.targets.mixcards.get(slug).map_or("", |top| &top.title),
            (own, _) => own,
        }
    }
}
