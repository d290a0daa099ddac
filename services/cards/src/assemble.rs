//! From harvests to a shelf: the best cards, and the products that pages will need.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use vitrine_catalog::{Entry, InterestNo, Table};
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::{CollectionCard, Shelf, Sketch, ThemeMembers};
use vitrine_domain::{CardId, InterestId, ProductNo, keep_best, keep_best_unsorted, slots};

use crate::harvest::{Field, Harvest};
use crate::index::Indexed;
use crate::merchandise::TagCards;
use crate::{Settings, articles, polled};

pub const CARD_LEADERS: usize = 16;
/// This many of each card's top products are on the shelf, however full it is.
const SHELVED_LEADERS: usize = 3;
const THEME_LEADERS: usize = 200;
const LEADERS_OF_A_GROUP: u8 = 5;
const AUDIENCE_CARDS: usize = 100;
/// A card's performance stops rising at this many products.
const PLENTY: f32 = 12.0;

pub struct Assembly<'a> {
    pub field: &'a Field<'a>,
    pub harvests: &'a [Arc<Harvest>],
    pub tag_cards: &'a TagCards,
    pub settings: &'a Settings,
    pub landing_url: &'a str,
    /// The last shelf, and the catalogue's revision then. Unchanged products are shared with it.
    pub previous: Option<(&'a Shelf, u64)>,
}

struct Draft<'a> {
    id: CardId,
    theme: u16,
    interest: Option<InterestNo>,
    products: &'a [ProductNo],
    performance: f32,
    audience: f32,
}

impl Draft<'_> {
    fn leaders(&self) -> &[ProductNo] {
        &self.products[..self.products.len().min(CARD_LEADERS)]
    }

    /// Returns what the card is worth to a shopper of whom nothing is known.
    fn worth(&self) -> f32 {
        self.performance * self.audience.sqrt()
    }
}

/// Scores a card. `conversion` is a rate relative to the shop's average.
pub fn performance(theme: ThemeKind, conversion: f32, products: usize) -> f32 {
    // Until clicks say otherwise, a card with a reason beats one without.
    let appeal = match theme {
        ThemeKind::Offer | ThemeKind::Collection => 1.25,
        ThemeKind::Range => 0.75,
        _ => 1.0,
    };
    appeal * conversion.sqrt() * (products as f32 / PLENTY).min(1.0)
}

impl Assembly<'_> {
    /// Returns the shelf, and its cards sorted best first for the search index.
    pub fn shelf(&self, version: u64) -> (Shelf, Vec<Indexed>) {
        let drafts = self.best(self.drafts_of(|_| true).filter(|draft| self.may_show(draft)));
        let mut order: Vec<usize> = (0..drafts.len()).collect();
        order.sort_by_key(|rank| drafts[*rank].interest);

        let mut shelf = Shelf { version, private_leaders: self.private_leaders(), ..Shelf::default() };
        let mut indexed: Vec<(usize, Indexed)> = Vec::with_capacity(drafts.len());
        for ranks in order.chunk_by(|a, b| drafts[*a].interest == drafts[*b].interest) {
            let (interest, label) = describe(&self.field.table, drafts[ranks[0]].interest);
            let start = shelf.cards.len() as u32;
            for rank in ranks {
                indexed.push((*rank, Indexed { card: shelf.cards.len() as u32, interest: interest.clone() }));
                shelf.cards.push(self.card(&drafts[*rank], &interest, label.clone()));
            }
            shelf.by_interest.insert(interest.id, start..shelf.cards.len() as u32);
        }
        indexed.sort_unstable_by_key(|(rank, _)| *rank);
        let mut indexed: Vec<Indexed> = indexed.into_iter().map(|(_, indexed)| indexed).collect();
        polled::offer(self.field, self.harvests, &mut shelf, &mut indexed);
        shelf.articles = articles::matched(self.field);
        self.stock_products(&mut shelf);
        shelf.themes = self.harvests.iter().map(|harvest| self.theme_members(harvest, &shelf)).collect();
        for listing in &mut shelf.listings {
            let holding =
                shelf.themes.iter().filter(|it| it.theme.kind.bit().is_some() && it.contains(listing));
            listing.themes = Some(holding.filter_map(|it| it.theme.kind.bit()).sum());
        }
        shelf.audience_cards = audience_cards(&shelf, &indexed);
        (shelf, indexed)
    }

    fn may_show(&self, draft: &Draft) -> bool {
        draft.interest.is_none_or(|interest| self.tag_cards.allows(draft.id, interest, &self.field.table))
    }

    fn private_leaders(&self) -> HashMap<InterestId, Box<[ProductNo]>> {
        let private = self.drafts_of(|theme| theme == ThemeKind::Range).filter(|draft| !self.may_show(draft));
        let entry =
            |draft: Draft| Some((self.field.table.interests.id(draft.interest?), draft.leaders().into()));
        self.best(private).into_iter().filter_map(entry).collect()
    }

    fn drafts_of(&self, wanted: fn(ThemeKind) -> bool) -> impl Iterator<Item = Draft<'_>> {
        let harvests = (0..).zip(self.harvests).filter(move |(_, harvest)| wanted(harvest.theme.kind));
        harvests.flat_map(|(theme, harvest)| self.drafts(theme, harvest))
    }

    fn best<'d>(&self, all: impl Iterator<Item = Draft<'d>>) -> Vec<Draft<'d>> {
        let (mut drafts, most) = (Vec::new(), self.settings.max_cards);
        let order = |a: &Draft, b: &Draft| b.worth().total_cmp(&a.worth()).then(a.id.cmp(&b.id));
        for draft in all {
            drafts.push(draft);
            // Pruning as it goes bounds memory, since a large shop has ten times as many cards as it keeps.
            if drafts.len() > most.saturating_mul(2) {
                keep_best_unsorted(&mut drafts, most, order);
            }
        }
        keep_best(&mut drafts, most, order);
        drafts
    }

    fn drafts<'h>(&self, theme: u16, harvest: &'h Harvest) -> impl Iterator<Item = Draft<'h>> {
        let Field { table, signals, .. } = self.field;
        harvest.cards().map(move |(interest, products)| {
            let interest_id = interest.map_or(InterestId::EVERYTHING, |no| table.interests.id(no));
            let id = CardId::new(&harvest.theme.slug, interest_id);
            let first = &products[..products.len().min(SHELVED_LEADERS)];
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
            Draft {
                id,
                theme,
                interest,
                products,
                performance,
                audience: 0.9 * of_activity + 0.1 * of_catalogue,
            }
        })
    }

    fn card(&self, draft: &Draft, interest: &Interest, label: Arc<str>) -> CollectionCard {
        let leaders = draft.leaders();
        let slug = &self.harvests[usize::from(draft.theme)].theme.slug;
        CollectionCard {
            id: draft.id,
            theme: draft.theme,
            interest: interest.id,
            label,
            url: landing::url(self.landing_url, draft.id, slug, interest).into(),
            product_count: draft.products.len() as u32,
            performance: draft.performance,
            audience: draft.audience,
            leaders: leaders.into(),
            sketch: Sketch::of(
                leaders.iter().filter_map(|no| self.field.table.get(*no)).map(|entry| entry.key.0),
            ),
            polled_until: None,
        }
    }

    /// Adds the products' listings. Sold-out products come last, but are included so that pages show one as
    /// soon as it is back.
    fn stock_products(&self, shelf: &mut Shelf) {
        let Field { table, sellable, .. } = self.field;
        let mut needed = FixedBitSet::with_capacity(table.span());
        let shelved = |card: &CollectionCard| card.polled_until.map_or(SHELVED_LEADERS, |_| CARD_LEADERS);
        let of_cards = shelf.cards.iter().flat_map(|card| card.leaders.iter().take(shelved(card)));
        let of_themes = self.harvests.iter().flat_map(|harvest| harvest.members.iter().take(THEME_LEADERS));
        let of_private = shelf.private_leaders.values().flat_map(|all| all.iter().take(SHELVED_LEADERS));
        needed.extend(of_cards.chain(of_themes).chain(of_private).map(|no| no.index()));
        let published = || self.field.by_popularity().filter(|(_, entry)| entry.published);
        let in_stock = |wanted: bool| published().filter(move |(no, _)| sellable.contains(*no) == wanted);
        let ranked = in_stock(true).chain(in_stock(false)).enumerate();
        for (_, (no, entry)) in
            ranked.filter(|(rank, (no, _))| *rank < self.settings.shelf_products || needed[no.index()])
        {
            shelf.by_key.insert(entry.key, shelf.listings.len() as u32);
            shelf.listings.push(table.listing(no, entry, self.summary(no, entry)));
        }
        shelf.slots = slots(shelf.listings.iter().map(|listing| listing.no));
    }

    fn summary(&self, no: ProductNo, entry: &Entry) -> Arc<vitrine_domain::catalog::summary::ProductSummary> {
        let table = &self.field.table;
        let unchanged = self.previous.filter(|(_, revision)| entry.revision <= *revision);
        let kept = unchanged
            .and_then(|(shelf, _)| shelf.listing(no))
            .filter(|kept| kept.summary.currency == table.currency);
        kept.map_or_else(|| table.summary(entry), |kept| kept.summary.clone())
    }

    fn theme_members(&self, harvest: &Harvest, shelf: &Shelf) -> ThemeMembers {
        let mut seen: HashMap<u32, u8> = HashMap::default();
        let mut is_crowded = |no: &ProductNo| {
            let groups =
                shelf.listing(*no).into_iter().flat_map(|listing| listing.groups).filter(|group| *group != 0);
            groups.fold(false, |crowded, group| {
                let count = seen.entry(group).or_default();
                *count = count.saturating_add(1);
                crowded || *count > LEADERS_OF_A_GROUP
            })
        };
        let shelved = harvest
            .members
            .iter()
            .copied()
            .take(10 * THEME_LEADERS)
            .filter(|no| shelf.listing(*no).is_some());
        let (crowded, varied): (Vec<_>, Vec<_>) = shelved.partition(|no| is_crowded(no));
        ThemeMembers {
            theme: harvest.theme.clone(),
            members: harvest.members.iter().map(|no| no.index()).collect(),
            leaders: varied.into_iter().chain(crowded).take(THEME_LEADERS).collect(),
        }
    }
}

pub fn describe(table: &Table, interest: Option<InterestNo>) -> (Arc<Interest>, Arc<str>) {
    match interest {
        Some(no) => (table.interests.get(no).clone(), table.label(no).into()),
        None => (Arc::new(Interest::EVERYTHING), "".into()),
    }
}

/// Returns the best cards that differ from each other. A whole built-in theme is a row of its own, not a
/// card.
fn audience_cards(shelf: &Shelf, best_first: &[Indexed]) -> Vec<u32> {
    let mut chosen: Vec<u32> = Vec::new();
    for Indexed { card: index, .. } in best_first {
        let card = &shelf.cards[*index as usize];
        let is_row = card.label.is_empty() && shelf.theme_of(card).theme.name.is_empty();
        if !is_row && !chosen.iter().any(|other| shelf.cards[*other as usize].resembles(card)) {
            chosen.push(*index);
        }
        if chosen.len() == AUDIENCE_CARDS {
            break;
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn performance_multiplies_conversion_and_availability() {
        assert_eq!(performance(ThemeKind::Trending, 1.0, 500), 1.0);
        assert_eq!(performance(ThemeKind::Trending, 4.0, 3), 0.5);
    }
}
