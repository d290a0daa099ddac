//! Choosing rows greedily from the top, each for what it adds to the rows above it.

use vitrine_domain::page::RowKind;

use super::collection_row::CollectionRow;
use super::mixcards::{self, Room};
use super::row::{Row, RowSpec, Title};
use super::supply::Supply;
use super::{fill, value};
use crate::page::collection::Collection;
use crate::page::inputs::Inputs;

/// A page has at most this many rows of a kind, unless they widen it.
const ROWS_OF_A_KIND: usize = 2;
/// Rows of what is popular in the whole shop all say much the same, so any beyond this many keeps only a share
/// of its value.
const POPULARITY_ROWS: usize = 2;
const REPEATED_POPULARITY: f32 = 0.7;
/// A page with this many rows gives the last to one that widens it, if any is proposed.
const FEWEST_ROWS_TO_WIDEN: usize = 4;
/// The row of cards is worth more than its products, since each card offers more than the one on it.
const COLLECTIONS_WEIGHT: f32 = 1.15;

/// The room for the next row.
#[derive(Clone, Copy)]
struct Opening {
    row: usize,
    length: usize,
    shortest: usize,
    /// Only a personal row may then end early.
    must_be_full: bool,
    must_widen: bool,
}

/// The most valuable of the row specs.
#[derive(Clone, Copy)]
struct Best {
    index: usize,
    value: f32,
}

/// Returns at most `most` rows, and fewer where products are scarce.
pub fn choose<'a>(
    inputs: &Inputs<'a>,
    supply: &mut Supply,
    mut specs: Vec<RowSpec<'a>>,
    collections: &[Collection<'a>],
    most: usize,
) -> Vec<Row<'a>> {
    let products = supply.free_count();
    // A shop with under four products in stock gets one short row.
    let shortest = inputs.shortest_row().min(products).max(1);
    let count = most.min(products / shortest);
    // Where products are scarce, the rows that were asked for share them evenly. If none were, the page has fewer
    // and fuller rows, and only its last can be one that promises nothing.
    let is_compact = products < inputs.cells() && !inputs.asks_for_rows();
    let fair_length = |free: usize, rows: usize| {
        if is_compact { inputs.slots() } else { free.div_ceil(rows.max(1)).min(inputs.slots()) }
    };
    let longest = fair_length(products, count);
    // A filter cuts every theme down, and its caller still expects whole rows.
    let must_be_full = !is_compact && inputs.request.criteria.has_filter();

    let most_mixcards =
        if inputs.is_first_page() { count.saturating_sub(usize::from(!collections.is_empty())) } else { 0 };
    let room = Room { rows: count, most: most_mixcards, lengths: shortest..=longest };
    let mut mixcards = mixcards::fill(inputs, supply, room);
    let mut cards = Some(CollectionRow::reserve(supply, collections, longest));
    if let Some(unwanted) = cards.take_if(|cards| cards.cards() < shortest || count < 2) {
        unwanted.cancel(supply);
    }
    let is_a_card = |id| collections.iter().any(|collection| collection.card.id == id);
    specs.retain(|spec| !matches!(spec.title, Title::Card(card) if is_a_card(card.id)));

    let mut rows: Vec<Row> = Vec::with_capacity(count);
    for row in 0..count {
        if let Some((_, mixcard)) = mixcards.pop_if(|(place, _)| *place == row) {
            rows.push(mixcard);
            continue;
        }
        let product_rows = count - row - mixcards.len() - usize::from(cards.is_some());
        let length = fair_length(supply.free_count(), product_rows);
        let must_widen =
            product_rows == 1 && count >= FEWEST_ROWS_TO_WIDEN && !rows.iter().any(|it| it.spec.widens);
        let best_for = |must_widen| {
            best_spec(
                supply,
                &specs,
                &rows,
                Opening { row: rows.len(), length, shortest, must_be_full, must_widen },
            )
        };
        let best = must_widen
            .then(|| best_for(true))
            .flatten()
            .or_else(|| (product_rows > 0).then(|| best_for(false))?);
        // The row of cards leads the page only if there is no other place for it.
        let comes_next = |cards: &mut CollectionRow| {
            product_rows == 0
                || (row > 0
                    && best.is_none_or(|best| cards.gain(supply, row) * COLLECTIONS_WEIGHT > best.value))
        };
        if let Some(cards) = cards.take_if(comes_next) {
            // Without a model the cards' products are no better than others, and must not leave a row too short.
            let widening = specs.iter().filter(|spec| spec.widens && inputs.is_young());
            let spared = Vec::from_iter(widening.flat_map(|spec| supply.free(spec.filter).take(shortest)));
            spared.iter().for_each(|rank| supply.take(*rank));
            rows.push(cards.finish(supply));
            spared.iter().for_each(|rank| supply.release(*rank));
            continue;
        }
        let spec = match best {
            Some(best) => specs.remove(best.index),
            None if is_compact && (supply.free_count() < shortest || count_of(RowKind::Range, &rows) > 0) => {
                continue;
            }
            None => RowSpec::fallback(count_of(RowKind::Range, &rows)),
        };
        rows.push(fill::row(inputs, supply, spec, length));
    }
    rows
}

/// Of two specs with equal values, the earlier wins.
fn best_spec(supply: &Supply, specs: &[RowSpec], above: &[Row], opening: Opening) -> Option<Best> {
    let has_enough_popular =
        above.iter().filter(|row| row.spec.is_by_popularity()).count() >= POPULARITY_ROWS;
    let valued = |(index, spec): (usize, &RowSpec)| {
        let novelty = if has_enough_popular && spec.is_by_popularity() { REPEATED_POPULARITY } else { 1.0 };
        let value = value::of(supply.candidates, supply.free(spec.filter).take(opening.length), opening.row);
        let fullness =
            if spec.may_be_short { 1.0 } else { (value.cards as f32 / opening.length as f32).powi(2) };
        let fewest = if opening.must_be_full && !spec.may_be_short { opening.length } else { 0 };
        (value.cards >= opening.shortest.max(fewest))
            .then_some(Best { index, value: value.gain * spec.weight * fullness * novelty })
    };
    let allowed = specs.iter().enumerate().filter(|(_, spec)| {
        let has_room = spec.widens || (!opening.must_widen && count_of(spec.kind, above) < ROWS_OF_A_KIND);
        // A row that promises nothing is the last resort, however good the products that are left.
        has_room && spec.kind != RowKind::Range && (spec.may_lead || opening.row > 0)
    });
    allowed.filter_map(valued).reduce(|best, next| if next.value > best.value { next } else { best })
}

fn count_of(kind: RowKind, rows: &[Row]) -> usize {
    rows.iter().filter(|row| row.spec.kind == kind).count()
}
