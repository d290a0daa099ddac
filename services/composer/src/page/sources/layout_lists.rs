//! The first products of the collections and mixcards that the layout gives a row.

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    let Some(rules) = inputs.rules else { return };
    for (above, list) in inputs.layout_rows().iter().filter_map(|row| rules.list(&row.source)).enumerate() {
        // Each list above this one may take a row of the same products, and pins or buries may need another.
        pool.emit_first((above + 2) * inputs.slots(), list.iter().copied());
    }
}
