//! The products that rules pin or boost. They pass the gate like any others.

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;
use crate::rules::BOOSTED_PER_RULE;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    let Some(rules) = inputs.rules else { return };
    let mut emitted = 0;
    for (rule, promotion) in rules.promotions() {
        emitted += pool.emit_first(BOOSTED_PER_RULE.max(rule.count as usize), rules.promoted(promotion));
        if emitted >= 2 * inputs.cells() {
            break;
        }
    }
}
