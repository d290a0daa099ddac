//! What a shop's document means for one shopper at one moment.

use vitrine_domain::engagement::experiment::{Arm, Assignment, Experiment};
use vitrine_domain::merchandising::{
    Action, Banner, Layout, LayoutRow, Rule, Segment, Source, find, index_of, or_home,
};
use vitrine_domain::page::PageRequest;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing, Shelf};
use vitrine_domain::{CardId, ProductNo, Time};

use super::index::{Promotion, RuleIndex};
use crate::settings::Variety;

/// For whom and for when a page is composed.
pub struct Occasion<'a> {
    pub segment: Segment,
    pub now: Time,
    pub locale: &'a str,
    /// A preview can give the indices of an experiment and of its arm, in place of the shopper's own.
    pub arm: Option<(usize, usize)>,
}

pub struct ActiveRules<'a> {
    pub index: &'a RuleIndex,
    pub now: Time,
    pub segment: Segment,
    pub layout: Option<&'a Layout>,
    pub arm: Option<(&'a Experiment, &'a Arm)>,
    pub assignment: Option<Assignment>,
    pub locale: &'a str,
}

impl<'a> ActiveRules<'a> {
    pub fn new(
        index: &'a RuleIndex,
        request: &PageRequest,
        history: &History,
        occasion: Occasion<'a>,
    ) -> Self {
        let Occasion { segment, now, locale, arm } = occasion;
        let document = &index.resolved.document;
        let running =
            document.running_experiment().filter(|it| or_home(&it.layout) == or_home(&request.layout));
        let assignment = running
            .zip(request.bucketing_key)
            .and_then(|(it, bucketing_key)| it.assign(bucketing_key, history.assignment));
        let own = running.zip(assignment).map(|(experiment, it)| (experiment, usize::from(it.arm)));
        let arm = arm.map(|(experiment, arm)| (&document.experiments[experiment], arm)).or(own);
        let arm = arm.and_then(|(experiment, arm)| Some((experiment, experiment.arms.get(arm)?)));
        let of_arm = arm.and_then(|(_, arm)| index.resolved.layout_with_id(&arm.layout));
        let may_show =
            |layout: &&Layout| (request.for_staff && request.preview) || index.resolved.is_live(layout, now);
        let layout = of_arm.or_else(|| index.resolved.layout(&request.layout, now).filter(may_show));
        Self { index, now, segment, layout, arm, assignment, locale }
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
        let resolved = &*self.index.resolved;
        resolved.rules[rule].holds(self.now, &self.segment).then(|| &resolved.document.rules[rule])
    }

    /// Returns the rules that are on for a product. `listing` is called only for one beyond the shelf.
    #[inline]
    pub fn of_product<'l, F: FnOnce() -> Option<&'l Listing>>(
        &self,
        product: ProductNo,
        listing: F,
    ) -> impl Iterator<Item = &'a Rule> {
        let rules = self.index.of_product(product, listing);
        (0..rules.len()).filter_map(move |place| self.if_on(rules[place]))
    }

    #[inline]
    pub fn of_listing(&self, listing: &Listing) -> impl Iterator<Item = &'a Rule> {
        self.of_product(listing.no, move || Some(listing))
    }

    pub fn hiding(&self, listing: &Listing) -> Option<&'a Rule> {
        self.of_listing(listing).find(|rule| rule.action == Action::Hide)
    }

    /// Returns how many of the card's products are hidden. A polled card's list is the shop's own, and hides none.
    pub fn hidden_in(&self, card: &CollectionCard) -> u32 {
        if card.polled_until.is_some() {
            return 0;
        }
        self.index.hidden.of(card.id, |rule| self.if_on(rule).is_some())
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
        self.index.promotions.iter().filter_map(|promotion| Some((self.if_on(promotion.rule)?, promotion)))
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
                    .is_some_and(|it| resolved.collections[it].contains(self.now))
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
            .filter(|it| resolved.banners[*it].holds(self.now, &self.segment))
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
