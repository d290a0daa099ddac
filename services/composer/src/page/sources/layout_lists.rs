//! The first products of the collections, mixcards and filters that the layout gives a row.

use vitrine_domain::ProductNo;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::merchandising::Source;
use vitrine_domain::page::RowKind;

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    let Some(rules) = inputs.rules else { return };
    // Each list above this one may take a row of the same products, and pins or buries may need another.
    let mut count = 2 * inputs.slots();
    for row in inputs.layout_rows() {
        match (rules.list(&row.source), rules.filter_of(row)) {
            (Some(list), filter) => {
                let passes = |no: &ProductNo| filter.is_none_or(|filter| rules.filters.passes(filter, *no));
                pool.emit_first(count, list.iter().copied().filter(passes))
            }
            (None, Some(filter)) => {
                let theme = theme_of(&row.source).and_then(|kind| inputs.shelf.theme(kind));
                let has_theme = |no: &ProductNo| theme.is_none_or(|theme| theme.members.contains(no.index()));
                // Under the request's own filter, the row's first products may all be refused.
                let of_request = inputs.view.into_iter().flat_map(|view| view.products.iter().copied());
                let others = of_request.filter(|no| rules.filters.passes(filter, *no));
                pool.emit_first(
                    count + inputs.slots(),
                    rules.filters.first_products(filter).chain(others).filter(has_theme),
                )
            }
            (None, None) => continue,
        };
        count += inputs.slots();
    }
}

/// Returns the theme that holds all the products of a kind of row.
fn theme_of(source: &Source) -> Option<ThemeKind> {
    match source {
        Source::Kind(RowKind::Bestsellers) => Some(ThemeKind::Bestseller),
        Source::Kind(RowKind::Trending) => Some(ThemeKind::Trending),
        Source::Kind(RowKind::Deals) => Some(ThemeKind::Discount),
        Source::Kind(RowKind::New) => Some(ThemeKind::New),
        _ => None,
    }
}
