//! Choosing the page's rows and filling them from the scored candidates.

mod automatic;
mod collection_row;
mod fill;
mod fixed;
mod kinds;
mod mixcards;
mod row;
mod substitutes;
mod supply;
mod swaps;
#[cfg(test)]
mod tests;
mod value;

use vitrine_relevance::UserFeatures;

pub use self::row::{Cell, Row, RowSpec, Title};
pub use self::supply::Supply;
use super::inputs::Inputs;
use super::scoring::Scored;
use super::sources::Retrieved;

/// Shoppers often compare the colours of a style, so among this many of the best a model may show a second.
const COMPARED_RANKS: usize = 20;

/// The page's rows from the top, which hold none of the pinned products yet.
pub struct Selection<'a, 'c> {
    pub rows: Vec<Row<'a>>,
    pub supply: Supply<'c>,
}

pub fn choose<'a, 'c>(
    inputs: &Inputs<'a>,
    user: &UserFeatures<'a>,
    retrieved: &Retrieved<'a>,
    scored: &'c Scored,
) -> Selection<'a, 'c> {
    let mut supply = Supply::new(&scored.ranked.candidates);
    let mut specs = kinds::propose(inputs, user, retrieved, &mut supply);
    scored.promotions.pins.iter().for_each(|pin| supply.take(pin.rank));

    supply.compared_ranks = if inputs.is_young() { 0 } else { COMPARED_RANKS };
    supply.keep_one_colour_of_each_style();
    let fixed = fixed::fill(inputs, &mut supply, &mut specs, &retrieved.collections, &retrieved.topics);
    let collections = if fixed.has_collections() { &[][..] } else { &retrieved.collections };
    let mut rows = automatic::choose(inputs, &mut supply, specs, collections, inputs.rows() - fixed.count());
    // With no history, activity or rule, no card is better than another.
    if !user.history.is_empty() || !inputs.signals.products.is_empty() || inputs.rules.is_some() {
        substitutes::replace_weak_cards(inputs, &supply, &mut rows, &retrieved.interests.cards);
        swaps::move_best_cards_up(inputs, &supply, &mut rows);
    }
    let mut rows = fixed.merge(rows);
    if inputs.is_young() && !user.history.is_empty() {
        swaps::move_viewed_cards_last(&supply, &mut rows);
    }
    Selection { rows, supply }
}

/// Returns the ranks of a row that any product suits.
pub fn best_mixed(inputs: &Inputs, supply: &mut Supply, length: usize) -> Vec<usize> {
    fill::row(inputs, supply, RowSpec::fallback(0), length).cells.iter().map(|cell| cell.rank).collect()
}
