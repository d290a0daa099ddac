//! Further pages of rows, which repeat no product and no title.

use vitrine_domain::page::Carousel;
use vitrine_domain::page::cursor::Cursor;

use super::inputs::Inputs;
use super::render;
use super::rows::{Row, Title};
use super::scoring::Scored;

/// Gives each row whose title an earlier page has had one that promises nothing. It goes if none is left.
pub fn give_new_titles(inputs: &Inputs, rows: &mut Vec<Row>) {
    if inputs.is_first_page() {
        return;
    }
    let fallbacks = (0..inputs.titles.fallback_count()).map(Title::Fallback);
    let mut unused = fallbacks.filter(|title| !render::was_shown(inputs, *title));
    rows.retain_mut(|Row { spec, .. }| {
        let needs_one = matches!(spec.title, Title::Fallback(_)) || render::was_shown(inputs, spec.title);
        !needs_one || unused.next().map(|title| spec.title = title).is_some()
    });
}

/// Returns the next page's cursor, unless this page has had the last of the products.
pub fn next(inputs: &Inputs, scored: &Scored, rows: &[Row], carousels: &[Carousel]) -> Option<Cursor> {
    let candidates = &scored.ranked.candidates;
    let shown = rows.iter().flat_map(|row| &row.cells).map(|cell| candidates[cell.rank].listing.no);
    let has_more = (1..candidates.len()).contains(&shown.clone().count());
    let next = || inputs.request.cursor.then(shown, carousels.iter().map(|row| row.title.as_str()));
    has_more.then(next).filter(|next| !next.is_full())
}
