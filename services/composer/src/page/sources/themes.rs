//! The first products of each built-in theme, for rows such as "Deals".

use vitrine_domain::catalog::theme::Theme;

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs) {
    for theme in Theme::BUILT_IN.iter().filter_map(|(kind, _)| inputs.shelf.theme(*kind)) {
        pool.emit_first(inputs.row_with_spares(), theme.top_products.iter().copied());
    }
}
