//! Filling a layout's fixed rows, before the automatic ones are chosen from what is left.

use vitrine_domain::ProductNo;
use vitrine_domain::merchandising::{Action, LayoutRow, Source};
use vitrine_domain::page::RowKind;
use vitrine_domain::titles::Template;

use super::Inputs;
use super::collections::Collection;
use super::kinds::{Kinds, Mark, Marks, Offer, Title};
use super::raise::Raised;
use super::rows::{Cell, Row, floods};
use crate::rules::ActiveRules;

#[derive(Default)]
pub struct Fixed<'a> {
    /// By place on the page, with `None` for an automatic row. It is empty in a shop without rules.
    pub rows: Vec<Option<Row<'a>>>,
    /// By rank: what was true of each candidate before any was taken.
    pub marks: Vec<Marks>,
}

impl Fixed<'_> {
    pub fn count(&self) -> usize {
        self.rows.iter().flatten().count()
    }

    pub fn has_collections(&self) -> bool {
        self.rows.iter().flatten().any(|row| row.offer.kind == RowKind::Collections)
    }
}

impl Inputs<'_> {
    /// Whether the layout or a pin asks for a row of collection cards, whatever the settings.
    pub(super) fn wants_collections(&self) -> bool {
        let fixes = |ruling: &ActiveRules| {
            ruling.rows().iter().any(|it| it.source == Source::Kind(RowKind::Collections))
        };
        self.rules.is_some_and(fixes) || self.promoted_cards().any(|(rule, _)| rule.action == Action::Pin)
    }

    pub(super) fn fixes_mixcard(&self, slug: &str) -> bool {
        let mut rows = self.rules.into_iter().flat_map(|ruling| ruling.rows().iter().take(self.rows()));
        rows.any(|row| matches!(&row.source, Source::Mixcard(own) if own == slug))
    }
}

/// A candidate that is taken, by a row or by a pin, loses its marks, and so no other row can have it.
pub fn fill<'a>(
    inputs: &Inputs<'a>,
    kinds: &mut Kinds<'a>,
    raised: &Raised,
    collections: &'a [Collection<'a>],
) -> Fixed<'a> {
    let Some(ruling) = inputs.rules else { return Fixed::default() };
    kinds.offers.retain(|it| !matches!(it.title, Title::About(_, anchor) if ruling.hiding(anchor).is_some()));
    let mut fixed = Fixed { rows: (0..inputs.rows()).map(|_| None).collect(), marks: kinds.marks.clone() };
    raised.pins.iter().for_each(|(rank, _)| kinds.marks[*rank] = Marks::default());
    let mut wanted: Vec<(usize, &LayoutRow)> = ruling.rows().iter().take(inputs.rows()).enumerate().collect();
    // Rows that any product suits choose last.
    wanted.sort_by_key(|(_, row)| match row.source {
        Source::Kind(RowKind::PickedForYou | RowKind::Range) => 2,
        Source::Kind(_) => 1,
        _ => 0,
    });
    for (place, wanted) in wanted {
        let row = match &wanted.source {
            Source::Automatic => None,
            Source::Kind(RowKind::Collections) if fixed.has_collections() => None,
            Source::Kind(RowKind::Collections) => of_collections(inputs, kinds, collections),
            Source::Kind(kind) => {
                let spared = pictures(inputs, kinds, if fixed.has_collections() { &[] } else { collections });
                of_kind(inputs, kinds, *kind, &spared)
            }
            Source::Banners(_) => {
                ruling.banners(&wanted.source).next().map(|_| plain(RowKind::Banners, Vec::new()))
            }
            Source::Collection(_) => of_list(inputs, ruling, kinds, (RowKind::Collection, &wanted.source)),
            Source::Mixcard(_) => of_list(inputs, ruling, kinds, (RowKind::Mixcard, &wanted.source)),
        };
        fixed.rows[place] = row.map(|mut row| {
            if !matches!(wanted.source, Source::Kind(_)) || !ruling.title(wanted).is_empty() {
                row.offer.title = Title::Fixed(wanted);
            }
            row
        });
    }
    if let Some(place) = place_of_pinned_cards(inputs, &fixed, collections) {
        fixed.rows[place] = of_collections(inputs, kinds, collections);
    }
    fixed
}

fn plain(kind: RowKind, cells: Vec<Cell>) -> Row {
    Row {
        offer: Offer { kind, title: Title::Plain(Template::Collections), mark: Mark::Any, appeal: 1.0 },
        cells,
    }
}

fn free(marks: &[Marks], mark: Mark) -> impl Iterator<Item = usize> {
    (0..marks.len()).filter(move |rank| marks[*rank].has(mark))
}

fn take<'a>(marks: &mut [Marks], rank: usize, collection: Option<&'a Collection<'a>>) -> Cell<'a> {
    marks[rank] = Marks::default();
    Cell { rank, collection }
}

/// Where products are scarce, a fixed row leaves the others their share.
fn fair_length(inputs: &Inputs, kinds: &Kinds) -> usize {
    let products = kinds.candidates.len();
    products.div_ceil(inputs.rows().min(products / inputs.shortest_row()).max(1)).min(inputs.slots())
}

/// The weakest free product of each pinned card, without which it might have none to stand for it.
fn pictures(inputs: &Inputs, kinds: &Kinds, collections: &[Collection]) -> Vec<usize> {
    let mut ranks = Vec::new();
    let pins = inputs.promoted_cards().filter(|(rule, _)| rule.action == Action::Pin);
    for collection in pins.filter_map(|(_, card)| collections.iter().find(|it| it.card.id == card.id)) {
        let suits = |rank: &usize| !ranks.contains(rank) && collection.holds(kinds.candidates[*rank].listing);
        let weakest = free(&kinds.marks, Mark::Any).filter(suits).last();
        ranks.extend(weakest);
    }
    ranks
}

fn of_kind<'a>(inputs: &Inputs, kinds: &mut Kinds<'a>, kind: RowKind, spared: &[usize]) -> Option<Row<'a>> {
    let can_fill = |offer: &Offer| {
        let mut usable = free(&kinds.marks, offer.mark).filter(|rank| !spared.contains(rank));
        usable.nth(inputs.shortest_row() - 1).is_some()
    };
    let place = kinds.offers.iter().position(|offer| offer.kind == kind && can_fill(offer))?;
    let (offer, length, mut cells) = (kinds.offers.remove(place), fair_length(inputs, kinds), Vec::new());
    for most in [if offer.is_mixed() { inputs.most_of_a_group() } else { length }, length] {
        for rank in 0..kinds.marks.len() {
            if cells.len() < length
                && kinds.marks[rank].has(offer.mark)
                && !spared.contains(&rank)
                && !floods(kinds.candidates, &cells, rank, most)
            {
                cells.push(take(&mut kinds.marks, rank, None));
            }
        }
    }
    Some(Row { offer, cells })
}

/// In the list's own order, but for boosts and buries.
fn of_list<'a>(
    inputs: &Inputs,
    ruling: &ActiveRules,
    kinds: &mut Kinds<'a>,
    (kind, source): (RowKind, &Source),
) -> Option<Row<'a>> {
    let candidates = kinds.candidates;
    let ranks: foldhash::HashMap<ProductNo, usize> =
        free(&kinds.marks, Mark::Any).map(|rank| (candidates[rank].listing.no, rank)).collect();
    let mut listed: Vec<usize> =
        ruling.list(source)?.iter().filter_map(|no| ranks.get(no).copied()).collect();
    listed.sort_by_cached_key(|rank| {
        let listing = candidates[*rank].listing;
        std::cmp::Reverse(ActiveRules::factor(ruling.of_product(listing.no, || Some(listing))).to_bits())
    });
    let cells: Vec<Cell> =
        listed.into_iter().take(inputs.slots()).map(|rank| take(&mut kinds.marks, rank, None)).collect();
    (!cells.is_empty()).then(|| plain(kind, cells))
}

fn of_collections<'a>(
    inputs: &Inputs,
    kinds: &mut Kinds<'a>,
    collections: &'a [Collection<'a>],
) -> Option<Row<'a>> {
    let length = fair_length(inputs, kinds);
    let with_picture = |collection: &'a Collection<'a>| {
        let rank =
            free(&kinds.marks, Mark::Any).find(|rank| collection.holds(kinds.candidates[*rank].listing))?;
        Some(take(&mut kinds.marks, rank, Some(collection)))
    };
    let cells: Vec<Cell> = collections.iter().filter_map(with_picture).take(length).collect();
    (!cells.is_empty()).then(|| plain(RowKind::Collections, cells))
}

/// The automatic row nearest to the first pin's, unless the layout has a row for cards.
fn place_of_pinned_cards(inputs: &Inputs, fixed: &Fixed, collections: &[Collection]) -> Option<usize> {
    let has_products = |id| collections.iter().any(|it| it.card.id == id);
    let (pin, _) =
        inputs.promoted_cards().find(|(rule, card)| rule.action == Action::Pin && has_products(card.id))?;
    let wanted = (pin.row as usize).checked_sub(1).unwrap_or(1);
    let automatic = (0..fixed.rows.len()).filter(|place| fixed.rows[*place].is_none());
    automatic.min_by_key(|place| place.abs_diff(wanted)).filter(|_| !fixed.has_collections())
}
