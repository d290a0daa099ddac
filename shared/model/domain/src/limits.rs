//! The limits that callers can meet. `docs/api.md` lists the main ones.

use crate::{Error, Result};

pub const MESSAGE_BYTES: usize = 16 << 20;
pub const ID_BYTES: usize = 256;
pub const TEXT_BYTES: usize = 2_000;
pub const URL_BYTES: usize = 4_096;
/// A product keeps this much of its description, whose start says what the product is.
pub const DESCRIPTION_CHARS: usize = 500;

pub const LIVE_EVENTS_PER_BATCH: usize = 1_000;
pub const IMPORTED_EVENTS_PER_BATCH: usize = 10_000;
pub const ITEMS_PER_EVENT: usize = 2_000;
pub const QUANTITY: u32 = 1_000_000;
pub const PRODUCTS_PER_ORDER: usize = 5_000;

pub const ROWS_PER_BATCH: usize = 10_000;
pub const VARIANTS_PER_PRODUCT: usize = 2_500;
pub const LOCALES_PER_PRODUCT: usize = 50;
pub const TAGS_PER_ROW: usize = 250;
pub const ATTRIBUTES_PER_ROW: usize = 250;
/// The stored size of a product with all its variants, which must fit in one log record.
pub const PRODUCT_BYTES: usize = 900_000;
pub const COLLECTIONS: usize = 500;
pub const PRODUCTS_PER_COLLECTION: usize = 10_000;

/// The stored size of a merchandising document, which must fit in one log record.
pub const MERCHANDISING_BYTES: usize = 980_000;
pub const REVISIONS: u32 = 50;
pub const LAYOUTS: usize = 50;
pub const RULES: usize = 5_000;
pub const BANNERS: usize = 500;
pub const CAMPAIGNS: usize = 200;
pub const EXPERIMENTS: usize = 100;
pub const FACET_EDITS: usize = 5_000;
pub const ARMS: usize = 8;
pub const LISTS_PER_RULE: usize = 50;
/// The filters of a document's rows and rules. Each is a set of products that the composer keeps up to date.
pub const DOCUMENT_FILTERS: usize = 50;
pub const PAIRINGS: usize = 5_000;
pub const CATEGORIES_PER_PAIRING: usize = 10;

pub const CAROUSELS: usize = 10;
pub const SLOTS: usize = 50;
/// The length of each list in a page request: the cart, the latest views and the exclusions.
pub const PAGE_CONTEXT_IDS: usize = 500;
/// The values in all of a filter's lists together.
pub const FILTER_VALUES: usize = 100;
pub const MARKETS: usize = 250;
pub const CARD_ATTRIBUTES: usize = 10;
/// The products of one call for picks, for all its shoppers together.
pub const PICKS_PER_BATCH: usize = 10_000;
pub const PAGE_SIZE: usize = 200;
pub const DEFAULT_PAGE_SIZE: usize = 24;
pub const REPORT_ROWS: usize = 10_000;
pub const PSEUDONYMS_PER_BATCH: usize = 10_000;
pub const MIXCARDS: usize = 100;
pub const ATTRIBUTES_PER_MIXCARD: usize = 5;
pub const RANKED_PRODUCTS: usize = 10_000;
pub const PROFILES_PER_BATCH: usize = 100;

pub const TRAITS: usize = 100;
/// The size of a shopper's traits, as their names and their values in JSON. Every page reads them.
pub const TRAIT_BYTES: usize = 16 << 10;
/// How many lists and objects may lie inside each other in a trait's value.
pub const TRAIT_DEPTH: usize = 4;
pub const TRAITS_PER_AUDIENCE: usize = 10;
pub const VALUES_PER_AUDIENCE_TRAIT: usize = 250;

pub fn at_most(what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(Error::invalid(format!("{what} has {count}, and the limit is {limit}")));
    }
    Ok(())
}

/// Checks a requested page size, and replaces 0 with the default.
pub fn page_size(field: &str, asked: usize) -> Result<usize> {
    at_most(field, asked, PAGE_SIZE).map(|()| if asked == 0 { DEFAULT_PAGE_SIZE } else { asked })
}

pub fn text(field: &str, value: &str, limit: usize) -> Result<()> {
    if value.len() > limit {
        return Err(Error::invalid(format!(
            "{field} is {} bytes long, and the limit is {limit}",
            value.len()
        )));
    }
    Ok(())
}

/// Checks that an id is not blank, and is at most [`ID_BYTES`] long.
pub fn id(field: &str, value: &str) -> Result<()> {
    if value.trim().is_empty() {
        return Err(Error::invalid(format!("{field} is missing")));
    }
    text(field, value, ID_BYTES)
}
