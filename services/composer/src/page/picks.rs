//! One shopper's picks: a page's sources and scores, and one row in place of many.

use std::sync::Arc;

use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_relevance::UserFeatures;

use super::gate::Gate;
use super::inputs::Inputs;
use super::pinning::at_columns;
use super::rows::{self, Supply};
use super::visit::Visit;
use super::{scoring, sources};

pub fn pick(inputs: &Inputs, visit: &Visit) -> Vec<Arc<ProductSummary>> {
    let gate = Gate::new(inputs, &visit.excluded);
    let user = UserFeatures::new(&gate, &visit.shopper);
    let scored = scoring::score(inputs, &user, &sources::retrieve_products(inputs, gate, &user));
    let mut supply = Supply::new(&scored.ranked.candidates);
    let pins = Vec::from_iter(scored.promotions.pins.iter().map(|pin| (pin.rule.column, pin.rank)));
    pins.iter().for_each(|(_, rank)| supply.take(*rank));
    supply.keep_one_colour_of_each_style();
    let others = rows::best_mixed(inputs, &mut supply, inputs.slots() - pins.len());
    at_columns(pins, others).into_iter().map(|rank| inputs.summary(supply.listing(rank))).collect()
}
