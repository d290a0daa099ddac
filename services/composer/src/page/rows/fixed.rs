//! Filling a layout's fixed rows, before the automatic ones are chosen from what is left.

use std::cmp::Reverse;

use foldhash::HashMap;
use vitrine_domain::ProductNo;
use vitrine_domain::merchandising::{LayoutRow, Source};
use vitrine_domain::page::RowKind;

use super::fill;
use super::row::{Cell, Row, RowSpec, Title};
use super::supply::{Filter, Supply};
use crate::page::collection::Collection;
use crate::page::inputs::Inputs;
use crate::page::sources::TopicRow;
use crate::rules::ActiveRules;

/// Has an entry for each place on the page, which is `None` for an automatic row. In a shop without rules
/// it is empty.
#[derive(Default)]
pub struct FixedRows<'a>(Vec<Option<Row<'a>>>);

impl<'a> FixedRows<'a> {
    pub fn count(&self) -> usize {
        self.0.iter().flatten().count()
    }

    pub fn has_collections(&self) -> bool {
        self.0.iter().flatten().any(|row| row.spec.kind == RowKind::Collections)
    }

    /// Returns whether the row of cards that has no topic is on the page.
    fn has_mixed_cards(&self) -> bool {
        self.0.iter().flatten().any(|row| row.spec.kind == RowKind::Collections && row.spec.is_mixed)
    }

    /// Returns those of the cards that no row has yet.
    fn lacking(&self, collections: &[Collection<'a>]) -> Vec<Collection<'a>> {
        let placed = self.0.iter().flatten().flat_map(|row| &row.cells).filter_map(|cell| cell.collection);
        let is_placed = |new: &&Collection| {
            placed.clone().any(|it| it.card.id == new.card.id || it.card.has_same_products(new.card))
        };
        collections.iter().filter(|it| !is_placed(it)).copied().collect()
    }

    /// Puts the automatic rows in the places that the fixed ones have left.
    pub fn merge(self, automatic: Vec<Row<'a>>) -> Vec<Row<'a>> {
        if self.count() == 0 {
            return automatic;
        }
        let mut automatic = automatic.into_iter();
        let fixed = |row| Row { is_fixed: true, ..row };
        self.0.into_iter().filter_map(|row| row.map(fixed).or_else(|| automatic.next())).collect()
    }
}

/// Takes the rows' products from the supply, and their specs from `specs`. A row that cannot be filled is
/// left to be automatic.
pub fn fill<'a>(
    inputs: &Inputs<'a>,
    supply: &mut Supply,
    specs: &mut Vec<RowSpec<'a>>,
    collections: &[Collection<'a>],
    topics: &[TopicRow<'a>],
) -> FixedRows<'a> {
    if inputs.rules.is_none() && inputs.layout_rows().is_empty() {
        return FixedRows::default();
    }
    let mut topics = topics.iter();
    let mut fixed = FixedRows((0..inputs.rows()).map(|_| None).collect());
    let mut layout: Vec<(usize, &LayoutRow)> =
        inputs.layout_rows().iter().take(inputs.rows()).enumerate().collect();
    // Rows that any product suits choose last.
    layout.sort_by_key(|(_, row)| match row.source {
        Source::Kind(RowKind::PickedForYou | RowKind::Range) if row.filter.is_none() => 2,
        Source::Kind(_) => 1,
        _ => 0,
    });
    for (place, wanted) in layout {
        let unplaced = if fixed.has_mixed_cards() { &[] } else { collections };
        let is_titled = inputs.rules.is_some_and(|rules| !rules.title(wanted).is_empty());
        let filter = filter_of(inputs, supply, wanted);
        let spec = |kind| RowSpec::new(kind, Title::Fixed(wanted), filter);
        let as_listed = |kind, cells| Row::new(spec(kind), cells);
        let mut row = match &wanted.source {
            Source::Automatic if wanted.is_automatic() => None,
            Source::Automatic => can_fill(inputs, supply, filter)
                .then(|| fill::row(inputs, supply, spec(RowKind::Range), fair_length(inputs, supply))),
            // Cards that rules promote are in the mixed row, which then comes first.
            Source::Kind(RowKind::Collections)
                if !unplaced.is_empty() && inputs.promoted_cards().next().is_some() =>
            {
                of_collections(inputs, supply, unplaced)
            }
            Source::Kind(RowKind::Collections) => topics
                .find_map(|topic| of_topic(inputs, supply, topic, &fixed))
                .or_else(|| of_rest(inputs, supply, unplaced, &fixed)),
            Source::Kind(kind) => {
                let reserved = reserve_for_pinned_cards(inputs, supply, unplaced);
                let row = of_kind(inputs, supply, specs, *kind, filter, is_titled);
                reserved.into_iter().for_each(|rank| supply.release(rank));
                row
            }
            Source::Banners(_) => inputs
                .rules
                .and_then(|rules| rules.banners(&wanted.source).next())
                .map(|_| as_listed(RowKind::Banners, Vec::new())),
            Source::Collection(_) => of_list(inputs, supply, &wanted.source, filter)
                .map(|cells| as_listed(RowKind::Collection, cells)),
            Source::Mixcard(_) => of_list(inputs, supply, &wanted.source, filter)
                .map(|cells| as_listed(RowKind::Mixcard, cells)),
        };
        if let Some(row) = row.as_mut().filter(|_| is_titled) {
            row.spec.title = Title::Fixed(wanted);
        }
        fixed.0[place] = row;
    }
    if let Some(place) = place_of_pinned_cards(inputs, &fixed, collections) {
        fixed.0[place] = of_collections(inputs, supply, collections);
    }
    fixed
}

/// Where products are scarce, a fixed row leaves the others their share.
fn fair_length(inputs: &Inputs, supply: &Supply) -> usize {
    let products = supply.candidates.len();
    products.div_ceil(inputs.rows().min(products / inputs.shortest_row()).max(1)).min(inputs.slots())
}

/// Takes the weakest free product of each pinned card, so that the card keeps one to represent it.
fn reserve_for_pinned_cards(inputs: &Inputs, supply: &mut Supply, collections: &[Collection]) -> Vec<usize> {
    let pinned =
        inputs.pinned_cards().filter_map(|(_, card)| collections.iter().find(|it| it.card.id == card.id));
    let reserve = |collection: &Collection| {
        let weakest =
            supply.free(Filter::ANY).filter(|rank| collection.holds(supply.listing(*rank))).last()?;
        supply.take(weakest);
        Some(weakest)
    };
    pinned.filter_map(reserve).collect()
}

fn filter_of(inputs: &Inputs, supply: &mut Supply, row: &LayoutRow) -> Filter {
    let filter = inputs.rules.and_then(|rules| Some((rules, rules.filter_of(row)?)));
    filter.map_or(Filter::ANY, |(rules, filter)| {
        supply.add_filter(|it| rules.filters.passes(filter, it.listing.no))
    })
}

fn can_fill(inputs: &Inputs, supply: &Supply, filter: Filter) -> bool {
    supply.free(filter).nth(inputs.shortest_row() - 1).is_some()
}

/// `within` is the row's own filter.
fn of_kind<'a>(
    inputs: &Inputs,
    supply: &mut Supply,
    specs: &mut Vec<RowSpec<'a>>,
    kind: RowKind,
    within: Filter,
    is_titled: bool,
) -> Option<Row<'a>> {
    let (index, filter) =
        specs.iter().enumerate().filter(|(_, spec)| spec.kind == kind).find_map(|(index, spec)| {
            let filter = supply.both(spec.filter, within);
            can_fill(inputs, supply, filter).then_some((index, filter))
        })?;
    // A row that has a filter and a title of its own leaves the kind's usual row to the rest of the page.
    let spec = if is_titled && within != Filter::ANY { specs[index] } else { specs.remove(index) };
    let length = fair_length(inputs, supply);
    Some(fill::row(inputs, supply, RowSpec { filter, ..spec }, length))
}

/// Takes a collection's or a mixcard's products in the list's own order, apart from boosts and buries.
fn of_list<'a>(
    inputs: &Inputs,
    supply: &mut Supply,
    source: &Source,
    filter: Filter,
) -> Option<Vec<Cell<'a>>> {
    let rules = inputs.rules?;
    let ranks: HashMap<ProductNo, usize> = supply
        .free_in_any_colour()
        .filter(|rank| supply.passes(filter, *rank))
        .map(|rank| (supply.listing(rank).no, rank))
        .collect();
    let mut listed: Vec<usize> = rules.list(source)?.iter().filter_map(|no| ranks.get(no).copied()).collect();
    listed.sort_by_cached_key(|rank| {
        Reverse(ActiveRules::factor(rules.of_listing(supply.listing(*rank))).to_bits())
    });
    listed.truncate(inputs.slots());
    listed.iter().for_each(|rank| supply.take(*rank));
    supply.keep_one_colour_of_each_style();
    (!listed.is_empty()).then(|| listed.into_iter().map(Cell::product).collect())
}

fn of_collections<'a>(
    inputs: &Inputs,
    supply: &mut Supply,
    collections: &[Collection<'a>],
) -> Option<Row<'a>> {
    let length = fair_length(inputs, supply);
    let with_best_product = |collection: &Collection<'a>| {
        let rank = supply.free(Filter::ANY).find(|rank| collection.holds(supply.listing(*rank)))?;
        supply.take(rank);
        Some(Cell { rank, collection: Some(*collection) })
    };
    let cells: Vec<Cell> = collections.iter().filter_map(with_best_product).take(length).collect();
    (!cells.is_empty()).then(|| Row::new(RowSpec::collections(), cells))
}

fn of_topic<'a>(
    inputs: &Inputs,
    supply: &mut Supply,
    topic: &TopicRow<'a>,
    above: &FixedRows<'a>,
) -> Option<Row<'a>> {
    let row = of_collections(inputs, supply, &above.lacking(&topic.collections))?;
    let title = topic.subject.map_or(Title::Plain(topic.template), |part| Title::Facet(topic.template, part));
    unless_short(inputs, supply, Row { spec: RowSpec { title, is_mixed: false, ..row.spec }, ..row })
}

/// A layout's only row of cards may be short. One that follows others may not.
fn of_rest<'a>(
    inputs: &Inputs,
    supply: &mut Supply,
    collections: &[Collection<'a>],
    above: &FixedRows<'a>,
) -> Option<Row<'a>> {
    let row = of_collections(inputs, supply, &above.lacking(collections))?;
    if above.has_collections() { unless_short(inputs, supply, row) } else { Some(row) }
}

fn unless_short<'a>(inputs: &Inputs, supply: &mut Supply, row: Row<'a>) -> Option<Row<'a>> {
    if row.cells.len() >= inputs.shortest_row() {
        return Some(row);
    }
    row.cells.iter().for_each(|cell| supply.release(cell.rank));
    None
}

/// Pinned cards get the automatic row nearest to the first pin's, unless the layout has a row for cards.
fn place_of_pinned_cards(inputs: &Inputs, fixed: &FixedRows, collections: &[Collection]) -> Option<usize> {
    let (pin, _) =
        inputs.pinned_cards().find(|(_, card)| collections.iter().any(|it| it.card.id == card.id))?;
    let wanted = (pin.row as usize).checked_sub(1).unwrap_or(1);
    let automatic = (0..fixed.0.len()).filter(|place| fixed.0[*place].is_none());
    automatic.min_by_key(|place| place.abs_diff(wanted)).filter(|_| !fixed.has_collections())
}
