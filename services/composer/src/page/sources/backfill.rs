//! Enough of the shelf's first products to fill the page, whatever the other sources have found.

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    pool.emit_first(inputs.cells(), inputs.shelf.listings.iter().map(|listing| listing.no));
}
