//! Tells which pages and lists are ordinary, that is, of a size that a shop would show. The others take turns.

use vitrine_domain::page::PageRequest;
use vitrine_domain::page::landing::LandingRequest;
use vitrine_domain::page::related::RelatedRequest;

/// The most cards of an ordinary page, or of three related lists together.
const MAX_CARDS: usize = 300;
const MAX_COLLECTION_PAGE_SIZE: usize = 100;
/// The most product ids in all of an ordinary request's lists.
const MAX_IDS: usize = 200;

pub fn page(request: &PageRequest) -> bool {
    let ids = request.cart.len() + request.latest_views.len() + request.exclude.len();
    request.carousels.saturating_mul(request.slots) <= MAX_CARDS && ids <= MAX_IDS
}

pub fn related(request: &RelatedRequest) -> bool {
    request.limit <= MAX_CARDS / 3 && request.page.cart.len() + request.page.exclude.len() <= MAX_IDS
}

pub fn collection(request: &LandingRequest) -> bool {
    request.page_size <= MAX_COLLECTION_PAGE_SIZE
}
