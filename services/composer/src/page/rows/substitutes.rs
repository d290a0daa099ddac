//! Finding better collection cards, once it is known which products the other rows have left.

use vitrine_domain::page::more_like;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing};
use vitrine_domain::text::are_quoted_alike;
use vitrine_relevance::Candidate;

use super::row::{Cell, Row};
use super::supply::{Filter, Supply};
use crate::page::card_mix::CardMix;
use crate::page::collection::Collection;
use crate::page::inputs::Inputs;

/// A card gives way only to one whose product is this much more likely to be wanted.
const MARGIN: f32 = 1.25;
/// A card with fewer products than this would be little more than that product again.
const FEWEST_PRODUCTS: u32 = 4;

/// Collections were chosen by interest, and the rows above may have taken all the good products of
/// one. Such a card gives way to one that holds a better product. The leading cards stay.
pub fn replace_weak_cards<'a>(
    inputs: &Inputs<'a>,
    supply: &Supply,
    rows: &mut [Row<'a>],
    interests: &[&CollectionCard],
) {
    // Only the first few products of a polled card are known, so no card can be found by its product.
    if inputs.shelf.polled.is_some() {
        return;
    }
    let has_cards = |row: &&mut Row| row.cells.iter().any(|cell| cell.collection.is_some());
    let Some(Row { cells, .. }) = rows.iter_mut().find(has_cards) else { return };
    let leading = cells.len().div_ceil(10).max(inputs.promoted_cards().count());
    let mut weakest_last: Vec<usize> = (leading..cells.len()).collect();
    weakest_last.sort_unstable_by_key(|column| cells[*column].rank);

    let mut substitutes: Vec<(usize, Cell)> = Vec::new();
    for rank in supply.free(Filter::ANY).take(3 * cells.len()) {
        let Candidate { listing, score, .. } = supply.candidates[rank];
        let is_outscored = |column: &&usize| score > MARGIN * supply.candidates[cells[**column].rank].score;
        let Some(&column) = weakest_last.last().filter(is_outscored) else { break };
        let staying = cells.iter().enumerate();
        let staying = staying.filter(|(at, _)| *at != column && substitutes.iter().all(|it| it.0 != *at));
        let staying = staying.map(|(_, cell)| cell).chain(substitutes.iter().map(|(_, cell)| cell));
        let row = Vec::from_iter(staying.filter_map(|cell| cell.collection));
        let is_new = |new: &Collection| {
            !interests.iter().any(|other| other.resembles(new.card))
                && CardMix { repeats: 2, topic: None }.accepts(row.iter(), new)
        };
        let suits = |it: &Collection| {
            it.card.is_offered
                && it.card.product_count >= FEWEST_PRODUCTS
                && it.theme.contains(listing)
                && !it.theme.theme.has_ended(inputs.now)
                && inputs.card_factor(it.card) >= 1.0
                && is_new(it)
        };
        let cards = listing.public_interests().iter().flat_map(|interest| inputs.shelf.cards_of(*interest));
        // A young shop's scores are too rough to overrule the shopper's interests. It only gives a card to a product
        // that no category or kind holds.
        if inputs.is_young() && cards.clone().any(|card| card.label.is_category()) {
            continue;
        }
        let collection = cards.map(|card| Collection::new(inputs.shelf, card, score)).find(suits);
        let anchors = substitutes
            .iter()
            .filter(|(_, cell)| cell.collection.is_none())
            .map(|(_, cell)| supply.listing(cell.rank));
        // A card of the product's own kind already leads to those like it.
        let has_its_kind = || {
            let mut shown =
                cells.iter().chain(substitutes.iter().map(|(_, cell)| cell)).filter_map(|it| it.collection);
            shown.any(|it| it.card.label.is_category() && listing.matches(it.card.interest))
        };
        if collection.is_some()
            || (anchors.clone().count() < cells.len() / 2
                && can_anchor(inputs, listing, anchors)
                && !has_its_kind())
        {
            substitutes.push((column, Cell { rank, collection }));
            weakest_last.pop();
        }
    }
    for (column, cell) in substitutes {
        cells[column] = cell;
    }
}

/// Returns whether a product without a category can have a card of those like it, beside those of `others`.
fn can_anchor<'l>(inputs: &Inputs, listing: &Listing, mut others: impl Iterator<Item = &'l Listing>) -> bool {
    let like = inputs.signals.similarity.like(listing.no);
    let overlaps = |other: &Listing| {
        // Titles that are quoted alike have words in common, and most pairs have none.
        let may_read_alike = other.title == listing.title || other.title.overlap(listing.title) > 0.0;
        like.clone().any(|no| no == other.no)
            || (may_read_alike
                && are_quoted_alike(inputs.summary(other).title(), inputs.summary(listing).title()))
    };
    listing.groups[0] == 0
        && more_like::has_landing_page(inputs.landing_url)
        && !others.any(overlaps)
        && inputs.count_like(listing.no) >= FEWEST_PRODUCTS as usize
        && inputs.rules.is_none_or(|rules| !rules.hides_card(more_like::id(&inputs.summary(listing))))
}
