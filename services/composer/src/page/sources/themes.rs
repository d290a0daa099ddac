//! The first products of each built-in theme, for rows such as "Deals".

use vitrine_domain::catalog::theme::{Theme, ThemeKind};
use vitrine_relevance::UserFeatures;

use super::tour;
use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

pub fn emit(pool: &mut GatedPool, inputs: &Inputs, user: &UserFeatures) {
    for theme in Theme::BUILT_IN.iter().filter_map(|(kind, _)| inputs.shelf.theme(*kind)) {
        // The other themes have an order of their own, even in a shop with no history.
        if matches!(theme.theme.kind, ThemeKind::Discount | ThemeKind::Range) {
            tour::emit_list(pool, inputs, user, &theme.top_products);
        } else {
            pool.emit_first(inputs.row_with_spares(), theme.top_products.iter().copied());
        }
    }
}
