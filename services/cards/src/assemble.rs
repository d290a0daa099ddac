//! From harvests to a shelf: the best cards, and the products that pages will need.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use vitrine_catalog::Table;
use vitrine_catalog::{Entry, InterestNo};
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::style::Style;
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::page::label::Label;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing, Shelf, ThemeMembers};
use vitrine_domain::{CardId, InterestId, ProductNo, keep_best, keep_best_unsorted, slots};

use crate::card::{CARD_TOP_PRODUCTS, performance, summarise};
use crate::harvest::Harvest;
use crate::index::RankedCard;
use crate::input::HarvestInput;
use crate::naming::Namer;
use crate::settings::Settings;
use crate::visibility::TagCards;
use crate::{articles, offers, polled};

/// This many of each card's top products are on the shelf, however full it is.
const SHELVED_TOP_PRODUCTS: usize = 3;
const THEME_TOP_PRODUCTS: usize = 200;
const TOP_PRODUCTS_PER_GROUP: u8 = 5;
/// A whole category may be a row, which starts at another of this many products for each new visitor.
const CATEGORY_TOP_PRODUCTS: usize = 3 * CARD_TOP_PRODUCTS;
/// More products than this with one title, and no colour of their own, only have a title that says little.
const MOST_COLOURS: usize = 12;

pub struct Assembly<'a> {
    pub input: &'a HarvestInput<'a>,
    pub harvests: &'a [Arc<Harvest>],
    pub tag_cards: &'a TagCards,
    pub namer: Namer<'a>,
    pub settings: &'a Settings,
    pub landing_url: &'a str,
    /// The last shelf, and the catalogue's revision then. Unchanged products are shared with it.
    pub previous: Option<(&'a Shelf, u64)>,
}

struct CandidateCard<'a> {
    id: CardId,
    theme: u16,
    interest: Option<InterestNo>,
    products: &'a [ProductNo],
    performance: f32,
    audience: f32,
}

impl CandidateCard<'_> {
    fn top_products(&self) -> &[ProductNo] {
        &self.products[..self.products.len().min(CARD_TOP_PRODUCTS)]
    }

    /// Returns what the card is worth to a shopper of whom nothing is known.
    fn value(&self) -> f32 {
        self.performance * self.audience.sqrt()
    }
}

impl Assembly<'_> {
    /// Returns the shelf, and its cards sorted best first for the search index.
    pub fn shelf(&self, version: u64) -> (Shelf, Vec<RankedCard>) {
        let candidates = self.best(self.candidates_of(|_| true).filter(|candidate| self.may_show(candidate)));
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by_key(|rank| candidates[*rank].interest);

        let mut shelf =
            Shelf { version, private_top_products: self.private_top_products(), ..Shelf::default() };
        let mut ranked_cards: Vec<(usize, RankedCard)> = Vec::with_capacity(candidates.len());
        for ranks in order.chunk_by(|a, b| candidates[*a].interest == candidates[*b].interest) {
            let number = candidates[ranks[0]].interest;
            let (interest, label) = self.namer.describe(number);
            let is_presentable = number.is_none_or(|no| self.namer.is_presentable(no, &label));
            let start = shelf.cards.len() as u32;
            for rank in ranks {
                ranked_cards
                    .push((*rank, RankedCard { card: shelf.cards.len() as u32, interest: interest.clone() }));
                let candidate = &candidates[*rank];
                let is_offered = is_presentable && self.is_a_choice(candidate);
                shelf
                    .cards
                    .push(CollectionCard { is_offered, ..self.card(candidate, &interest, label.clone()) });
            }
            shelf.by_interest.insert(interest.id, start..shelf.cards.len() as u32);
        }
        ranked_cards.sort_unstable_by_key(|(rank, _)| *rank);
        let mut ranked_cards: Vec<RankedCard> = ranked_cards.into_iter().map(|(_, card)| card).collect();
        polled::add_to_shelf(self.input, &self.namer, self.harvests, &mut shelf, &mut ranked_cards);
        shelf.articles = articles::matched(self.input);
        self.add_listings(&mut shelf);
        shelf.themes = self.harvests.iter().map(|harvest| self.theme_members(harvest, &shelf)).collect();
        for index in 0..shelf.listings.len() {
            shelf.listings[index].themes = Some(shelf.theme_bits(shelf.listings[index].no));
        }
        offers::add_to_shelf(&mut shelf, &ranked_cards);
        shelf.language = self.namer.vocabulary.language.into();
        (shelf, ranked_cards)
    }

    /// A whole built-in theme is a row of its own, and not a card.
    fn is_a_choice(&self, candidate: &CandidateCard) -> bool {
        let harvest = &self.harvests[usize::from(candidate.theme)];
        candidate.interest.map_or(!harvest.theme.name.is_empty(), |no| self.namer.is_a_choice(harvest, no))
    }

    fn may_show(&self, candidate: &CandidateCard) -> bool {
        candidate
            .interest
            .is_none_or(|interest| self.tag_cards.allows(candidate.id, interest, &self.input.table))
    }

    fn private_top_products(&self) -> HashMap<InterestId, Box<[ProductNo]>> {
        let private = self
            .candidates_of(|theme| theme == ThemeKind::Range)
            .filter(|candidate| !self.may_show(candidate));
        let entry = |candidate: CandidateCard| {
            Some((self.input.table.interests.id(candidate.interest?), candidate.top_products().into()))
        };
        self.best(private).into_iter().filter_map(entry).collect()
    }

    fn candidates_of(&self, wanted: fn(ThemeKind) -> bool) -> impl Iterator<Item = CandidateCard<'_>> {
        let harvests = (0..).zip(self.harvests).filter(move |(_, harvest)| wanted(harvest.theme.kind));
        harvests.flat_map(|(theme, harvest)| self.candidates(theme, harvest))
    }

    fn best<'d>(&self, all: impl Iterator<Item = CandidateCard<'d>>) -> Vec<CandidateCard<'d>> {
        let mut candidates = Vec::new();
        let most = self.settings.max_cards;
        let order =
            |a: &CandidateCard, b: &CandidateCard| b.value().total_cmp(&a.value()).then(a.id.cmp(&b.id));
        for candidate in all {
            candidates.push(candidate);
            // Pruning as it goes bounds memory, since a large shop has ten times as many cards as it keeps.
            if candidates.len() > most.saturating_mul(2) {
                keep_best_unsorted(&mut candidates, most, order);
            }
        }
        keep_best(&mut candidates, most, order);
        candidates
    }

    fn candidates<'h>(&self, theme: u16, harvest: &'h Harvest) -> impl Iterator<Item = CandidateCard<'h>> {
        let HarvestInput { table, signals, .. } = self.input;
        harvest.cards().map(move |(interest, products)| {
            let interest_id = interest.map_or(InterestId::EVERYTHING, |no| table.interests.id(no));
            let id = CardId::new(&harvest.theme.slug, interest_id);
            let first = &products[..products.len().min(SHELVED_TOP_PRODUCTS)];
            let conversions =
                first.iter().map(|no| signals.of(*no).map_or(1.0, |product| product.conversion));
            // An interest's share of the catalogue stands in for an audience that has not come yet.
            let of_catalogue =
                interest.map_or(1.0, |no| table.interests.products(no) as f32 / table.products as f32);
            let of_activity =
                interest.map_or(1.0, |_| signals.audience.get(&interest_id).copied().unwrap_or(0.0));
            let performance = performance(
                harvest.theme.kind,
                conversions.sum::<f32>() / first.len() as f32,
                products.len(),
            );
            CandidateCard {
                id,
                theme,
                interest,
                products,
                performance: performance * self.namer.vocabulary.specificity(interest_id),
                audience: 0.9 * of_activity + 0.1 * of_catalogue,
            }
        })
    }

    fn card(&self, candidate: &CandidateCard, interest: &Interest, label: Arc<Label>) -> CollectionCard {
        let most = if label.is_category() { CATEGORY_TOP_PRODUCTS } else { CARD_TOP_PRODUCTS };
        let (sketch, department) = summarise(&self.input.table, candidate.products);
        let slug = &self.harvests[usize::from(candidate.theme)].theme.slug;
        CollectionCard {
            id: candidate.id,
            theme: candidate.theme,
            interest: interest.id,
            label,
            url: landing::url(self.landing_url, candidate.id, slug, interest).into(),
            product_count: candidate.products.len() as u32,
            performance: candidate.performance,
            audience: candidate.audience,
            top_products: candidate.products.iter().take(most).copied().collect(),
            sketch,
            is_offered: false,
            department,
            polled_until: None,
        }
    }

    /// Adds the products' listings. Sold-out products come last, but are included so that pages show one as
    /// soon as it is back.
    fn add_listings(&self, shelf: &mut Shelf) {
        let HarvestInput { table, sellable, .. } = self.input;
        let mut needed = FixedBitSet::with_capacity(table.number_bound());
        let shelved =
            |card: &CollectionCard| card.polled_until.map_or(SHELVED_TOP_PRODUCTS, |_| CARD_TOP_PRODUCTS);
        let of_cards = shelf.cards.iter().flat_map(|card| card.top_products.iter().take(shelved(card)));
        let of_themes =
            self.harvests.iter().flat_map(|harvest| harvest.members.iter().take(THEME_TOP_PRODUCTS));
        let of_private =
            shelf.private_top_products.values().flat_map(|all| all.iter().take(SHELVED_TOP_PRODUCTS));
        needed.extend(of_cards.chain(of_themes).chain(of_private).map(|no| no.index()));
        let survey = self.input.survey();
        let published =
            || survey.by_popularity.iter().copied().filter(|no| survey.published.contains(no.index()));
        let in_stock = |wanted: bool| published().filter(move |no| sellable.contains(*no) == wanted);
        let ranked = in_stock(true).chain(in_stock(false)).enumerate();
        let chosen = ranked.filter(|(rank, no)| *rank < self.settings.shelf_products || needed[no.index()]);
        for (no, entry) in chosen.filter_map(|(_, no)| Some((no, table.get(no)?))) {
            shelf.by_key.insert(entry.key, shelf.listings.len() as u32);
            let summary = Some(self.summary(no, entry));
            shelf.listings.push(Listing { summary, ..table.listing(no, entry, |_| false) });
        }
        shelf.slots = slots(shelf.listings.iter().map(|listing| listing.no));
        mark_unique_styles(shelf, table);
    }

    fn summary(&self, no: ProductNo, entry: Entry) -> Arc<ProductSummary> {
        let table = &self.input.table;
        let unchanged = self.previous.filter(|(_, revision)| entry.revision <= *revision);
        let kept = unchanged
            .and_then(|(shelf, _)| shelf.listing(no)?.summary.clone())
            .filter(|kept| kept.currency == table.currency);
        kept.unwrap_or_else(|| table.summary(entry))
    }

    fn theme_members(&self, harvest: &Harvest, shelf: &Shelf) -> ThemeMembers {
        let mut seen: HashMap<u32, u8> = HashMap::default();
        let mut is_crowded = |no: &ProductNo| {
            let groups =
                shelf.listing(*no).into_iter().flat_map(|listing| listing.groups).filter(|group| *group != 0);
            groups.fold(false, |crowded, group| {
                let count = seen.entry(group).or_default();
                *count = count.saturating_add(1);
                crowded || *count > TOP_PRODUCTS_PER_GROUP
            })
        };
        let shelved = harvest
            .members
            .iter()
            .copied()
            .take(10 * THEME_TOP_PRODUCTS)
            .filter(|no| shelf.listing(*no).is_some());
        let (crowded, varied): (Vec<_>, Vec<_>) = shelved.partition(|no| is_crowded(no));
        ThemeMembers {
            theme: harvest.theme.clone(),
            members: Arc::new(harvest.members.iter().map(|no| no.index()).collect()),
            bit: harvest.theme.kind.bit(),
            top_products: varied.into_iter().chain(crowded).take(THEME_TOP_PRODUCTS).collect(),
        }
    }
}

/// Pages compare only the products that have other colours, be those on the shelf or beyond it.
fn mark_unique_styles(shelf: &mut Shelf, table: &Table) {
    let published = table.iter().filter(|(_, entry)| entry.published);
    let mut styles: Vec<u32> = published.filter_map(|(_, entry)| entry.descriptors.style.shared()).collect();
    styles.sort_unstable();
    let vague = styles.chunk_by(|a, b| a == b).filter(|colours| colours.len() > MOST_COLOURS);
    shelf.vague_styles = vague.map(|colours| colours[0]).collect();
    let has_others = |style: u32| styles.get(styles.partition_point(|it| *it < style) + 1) == Some(&style);
    for index in 0..shelf.listings.len() {
        let style = shelf.style_of(shelf.listings[index].descriptors.style);
        shelf.listings[index].descriptors.style =
            if style.shared().is_some_and(has_others) { style } else { Style::UNIQUE };
    }
}
