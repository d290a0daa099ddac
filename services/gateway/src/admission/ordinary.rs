//! Which pages and lists are ordinary: those of a size that a shop would show. The others take turns.

use vitrine_api::cards::BrowseRequest;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::related::RelatedRequest;

/// Of a page, or of three related lists together.
const CARDS: usize = 300;
const PRODUCTS_OF_A_COLLECTION: usize = 100;
/// In all of a request's lists.
const IDS: usize = 200;

pub fn page(request: &PageRequest) -> bool {
    let ids = request.cart.len() + request.latest_views.len() + request.exclude.len();
    request.carousels.saturating_mul(request.slots) <= CARDS && ids <= IDS
}

pub fn related(request: &RelatedRequest) -> bool {
    request.limit <= CARDS / 3 && request.product_ids.len() + request.exclude.len() <= IDS
}

pub fn collection(request: &BrowseRequest) -> bool {
    request.page_size <= PRODUCTS_OF_A_COLLECTION
}
