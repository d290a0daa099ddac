//! The best products of the mixcards that have a row on the home page.

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    for (above, mixcard) in inputs.mixcard_rows().iter().enumerate() {
        // Each mixcard above this one may take a row of the same products.
        pool.emit_first((above + 1) * inputs.slots(), mixcard.products.iter().copied());
    }
}
