//! Enough of the shelf's first products to fill the page, whatever the other sources have found.

use vitrine_domain::catalog::department::Departments;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_relevance::CatalogView;

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

/// For each cell, this many products are searched for one in the shopper's departments.
const DEPTH: usize = 20;

/// Other departments come in only if the page would otherwise lack rows. The pool is open to them afterwards.
pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    // Most pools can fill the page already.
    let unique = pool.candidates().iter().filter(|it| it.listing.descriptors.style.shared().is_none());
    if unique.take(inputs.cells() + 1).count() > inputs.cells() {
        pool.departments = Departments::NONE;
        return;
    }
    let gate = pool.catalog().clone();
    let emit = |pool: &mut GatedPool, depth: usize| {
        let mut styles = Vec::new();
        // A page shows one colour of a style, so a second does not count towards filling it.
        let mut is_new_style = |listing: &Listing| {
            let style = listing.descriptors.style.shared();
            let is_new = style.is_none_or(|style| !styles.contains(&style));
            styles.extend(style.filter(|_| is_new));
            is_new
        };
        let admitted = inputs.first_products().filter(|no| gate.admits(*no)).take(depth);
        let products = admitted.filter(|no| gate.listing(*no).is_some_and(&mut is_new_style));
        // One more than the page holds tells whether there is a next one.
        products.filter(|no| pool.emit_first(1, [*no].into_iter()) > 0).take(inputs.cells() + 1).count()
    };
    let is_narrowed = pool.departments != Departments::NONE;
    let depth = if is_narrowed { DEPTH * inputs.cells() } else { usize::MAX };
    let found = emit(pool, depth);
    pool.departments = Departments::NONE;
    let rows = if super::is_small(inputs) { 1 } else { inputs.rows() };
    if is_narrowed && found < rows * inputs.shortest_row() {
        emit(pool, usize::MAX);
    }
}
