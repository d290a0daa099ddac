//! The collection cards that rules pin or boost, and products to represent them.

use super::collections::REPRESENTATIVES;
use crate::page::collection::Collection;
use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

/// Puts the promoted cards before the other collections, and drops those that resemble them.
pub fn emit<'a>(pool: &mut GatedPool, inputs: &Inputs<'a>, collections: &mut Vec<Collection<'a>>) {
    let mut promoted: Vec<Collection> = Vec::new();
    for (rule, card) in inputs.promoted_cards() {
        let is_new = promoted.len() < inputs.slots() && promoted.iter().all(|it| it.card.id != card.id);
        if is_new && pool.emit_first(REPRESENTATIVES + promoted.len(), card.top_products.iter().copied()) > 0
        {
            promoted.push(Collection::new(inputs.shelf, card, card.performance * rule.factor()));
        }
    }
    collections.retain(|other| !promoted.iter().any(|it| it.card.resembles(other.card)));
    collections.splice(..0, promoted);
}
