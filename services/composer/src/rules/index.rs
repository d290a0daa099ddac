//! A document as tables, in which a page finds a product's rules in one step.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use typed_arena::Arena;
use vitrine_catalog::Table;
use vitrine_domain::engagement::MixcardRow;
use vitrine_domain::merchandising::{Action, Layout, Moment, ResolvedDocument, Rule, Target};
use vitrine_domain::page::criteria::ProductFilter;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing, Shelf};
use vitrine_domain::{CardId, InterestId, ProductKey, ProductNo};

use super::hidden::HiddenCounts;
use super::pairings::Pairings;
use super::targets::Targets;
use crate::products::Products;

/// A rule's index in the document.
type RuleNo = usize;

#[derive(Default)]
pub struct RuleIndex {
    pub resolved: Arc<ResolvedDocument>,
    pub targets: Arc<Targets>,
    /// Both of these lists have the pins in the document's order, and then the boosts from the strongest.
    pub promotions: Vec<Promotion>,
    pub promoted_cards: Vec<CardPromotion>,
    /// This has each mixcard's top products, by its slug.
    pub mixcards: HashMap<String, Vec<ProductNo>>,
    /// A preview has these in place of the rows in the signals, which are those of the saved mixcards.
    pub mixcard_rows: Option<Vec<MixcardRow>>,
    pub hidden: HiddenCounts,
    pub hides_products: bool,
    pub pairings: Pairings,
    /// The distinct filters of the document's rows and rules.
    pub filters: Vec<ProductFilter>,
    /// The rules whose targets are filters, each with an index in `filters`.
    pub filter_rules: Vec<(RuleNo, usize)>,
    /// The pins, boosts and buries that name their lists.
    pub list_rules: Vec<RuleNo>,
    by_product: HashMap<ProductNo, Vec<RuleNo>>,
    by_interest: HashMap<InterestId, Vec<RuleNo>>,
    by_card: HashMap<CardId, Vec<RuleNo>>,
    /// For each product number, this is an index in `sets`. It is out of range for a product beyond the shelf.
    set_of: Vec<u32>,
    sets: Vec<Vec<RuleNo>>,
}

/// A pin or a boost of products.
pub struct Promotion {
    pub rule: RuleNo,
    /// This is set for a brand or a category, of which `products` are then only the most popular.
    pub interest: Option<InterestId>,
    pub products: Vec<ProductNo>,
    /// This is set for a filter, whose view has the products.
    pub filter: Option<usize>,
}

/// A pin or a boost of a collection card.
pub struct CardPromotion {
    pub rule: RuleNo,
    pub interest: InterestId,
    pub card: CardId,
}

impl RuleIndex {
    pub fn new(resolved: Arc<ResolvedDocument>, targets: Arc<Targets>, shelf: &Shelf, table: &Table) -> Self {
        let number =
            |key: &ProductKey| targets.products.get(key).copied().or_else(|| Some(shelf.find(*key)?.no));
        let mixcards = targets
            .mixcards
            .iter()
            .map(|(slug, top)| (slug.clone(), top.products.iter().filter_map(number).collect()));
        let mut index = Self {
            resolved: resolved.clone(),
            targets: targets.clone(),
            mixcards: mixcards.collect(),
            pairings: Pairings::new(&resolved.document.pairings, table),
            ..Self::default()
        };
        for filter in resolved.document.filters() {
            index.filters.extend((!index.filters.contains(filter)).then(|| filter.clone()));
        }
        for (no, rule) in resolved.document.rules.iter().enumerate() {
            let product =
                if let Target::Product(id) = &rule.target { number(&ProductKey::of(id)) } else { None };
            index.add_rule(no, rule, product);
        }
        index.find_promoted_cards(shelf);
        let precedence = |no: RuleNo| {
            let rule = &resolved.document.rules[no];
            (rule.action != Action::Pin, std::cmp::Reverse(rule.factor().to_bits()), no)
        };
        index.promotions.sort_by_key(|promotion| precedence(promotion.rule));
        index.promoted_cards.sort_by_key(|promotion| precedence(promotion.rule));
        index.group_products(shelf);
        let products = Products { shelf, table, market: None, tail: &Arena::new() };
        index.hidden = HiddenCounts::new(&index, shelf, products, |_| true);
        index
    }

    fn add_rule(&mut self, no: RuleNo, rule: &Rule, product: Option<ProductNo>) {
        let interest = rule.target.interest();
        let mut products = Vec::from_iter(product);
        let filter = self.filters.iter().position(|known| Some(known) == rule.target.filter());
        self.filter_rules.extend(filter.map(|filter| (no, filter)));
        self.list_rules.extend((!rule.lists.is_empty()).then_some(no));
        self.hides_products |= rule.action == Action::Hide && !matches!(rule.target, Target::Card(_));
        if let Some(product) = product {
            self.by_product.entry(product).or_default().push(no);
        } else if let Some(interest) = interest {
            self.by_interest.entry(interest).or_default().push(no);
            products.extend(self.targets.interests.get(&interest).into_iter().flatten());
        } else if let Target::Card(card) = rule.target {
            self.by_card.entry(card).or_default().push(no);
        }
        if promotes(rule) && (product.is_some() || interest.is_some() || filter.is_some()) {
            self.promotions.push(Promotion { rule: no, interest, products, filter });
        }
    }

    fn find_promoted_cards(&mut self, shelf: &Shelf) {
        for card in shelf.cards.iter().take_while(|_| !self.by_card.is_empty()) {
            let rules = self.by_card.get(&card.id).into_iter().flatten();
            let promoting = rules.filter(|no| promotes(&self.resolved.document.rules[**no]));
            self.promoted_cards.extend(promoting.map(|no| CardPromotion {
                rule: *no,
                interest: card.interest,
                card: card.id,
            }));
        }
    }

    /// Products with the same rules share one set.
    fn group_products(&mut self, shelf: &Shelf) {
        if !self.has_product_rules() {
            return;
        }
        let mut set_of = vec![u32::MAX; shelf.slots.len()];
        let mut known = HashMap::default();
        for listing in &shelf.listings {
            let next = known.len() as u32;
            set_of[listing.no.index()] = *known.entry(self.look_up(listing)).or_insert(next);
        }
        self.sets = vec![Vec::new(); known.len()];
        known.into_iter().for_each(|(set, place)| self.sets[place as usize] = set);
        self.set_of = set_of;
    }

    /// Gives each of the filters, or `None` in place of one that neither the layout nor a rule that is on has.
    pub fn filters_in_use(
        &self,
        moment: Moment,
        layout: Option<&Layout>,
    ) -> impl Iterator<Item = Option<&ProductFilter>> {
        let rows = layout.map_or(&[][..], |layout| &layout.rows);
        self.filters.iter().enumerate().map(move |(index, filter)| {
            let is_on = |(rule, own): &(RuleNo, usize)| {
                *own == index && self.resolved.rules[*rule].schedule.is_on(moment)
            };
            let is_used = self.filter_rules.iter().any(is_on)
                || rows.iter().any(|row| row.filter.as_ref() == Some(filter));
            is_used.then_some(filter)
        })
    }

    fn look_up(&self, listing: &Listing) -> Vec<RuleNo> {
        let of_interests = listing.interests.iter().filter_map(|interest| self.by_interest.get(interest));
        self.by_product.get(&listing.no).into_iter().chain(of_interests).flatten().copied().collect()
    }

    pub fn has_product_rules(&self) -> bool {
        !(self.by_product.is_empty() && self.by_interest.is_empty() && self.filter_rules.is_empty())
    }

    /// Returns the rules that name the product other than by a filter, on or not.
    /// `listing` is called only for one beyond the shelf.
    #[inline]
    pub fn of_product<'a>(
        &self,
        no: ProductNo,
        listing: impl FnOnce() -> Option<&'a Listing>,
    ) -> Cow<'_, [RuleNo]> {
        match self.set_of.get(no.index()).and_then(|set| self.sets.get(*set as usize)) {
            Some(set) => Cow::Borrowed(set),
            None if self.has_product_rules() => {
                listing().map(|it| self.look_up(it)).unwrap_or_default().into()
            }
            None => Cow::Borrowed(&[]),
        }
    }

    pub fn cards_named(&self) -> usize {
        self.by_card.len()
    }

    pub fn of_card_id(&self, id: CardId) -> &[RuleNo] {
        self.by_card.get(&id).map_or(&[], Vec::as_slice)
    }

    /// A rule for a brand or a category is also for the cards of exactly that interest.
    pub fn of_card(&self, card: &CollectionCard) -> impl Iterator<Item = RuleNo> + use<'_> {
        self.of_card_id(card.id)
            .iter()
            .chain(self.by_interest.get(&card.interest).into_iter().flatten())
            .copied()
    }
}

fn promotes(rule: &Rule) -> bool {
    matches!(rule.action, Action::Pin | Action::Boost)
}
