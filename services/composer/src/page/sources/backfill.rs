//! Enough of the shelf's first products to fill the page, whatever the other sources have found.

use vitrine_domain::catalog::department::Departments;

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

/// For each cell, this many products are searched for one in the shopper's departments.
const DEPTH: usize = 20;

/// Other departments come in only if the page would otherwise lack rows. The pool is open to them afterwards.
pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    let listings = &inputs.shelf.listings;
    let mut styles = Vec::new();
    // A page shows one colour of a style, so a second does not count towards filling it.
    let one_of_each = listings.iter().filter(move |listing| {
        let style = listing.descriptors.style.shared();
        let is_new = style.is_none_or(|style| !styles.contains(&style));
        styles.extend(style.filter(|_| is_new && inputs.sellable.contains(listing.no)));
        is_new
    });
    let products = one_of_each.map(|listing| listing.no);
    let is_narrowed = pool.departments != Departments::NONE;
    let depth = if is_narrowed { DEPTH * inputs.cells() } else { usize::MAX };
    let found = pool.emit_first(inputs.cells(), products.clone().take(depth));
    pool.departments = Departments::NONE;
    if is_narrowed && found < inputs.rows() * inputs.shortest_row() {
        pool.emit_first(inputs.cells(), products);
    }
}
