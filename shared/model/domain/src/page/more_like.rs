//! The collection card that leads from one product to those like it.

use crate::catalog::interest::{Facet, Interest};
use crate::catalog::landing;
use crate::catalog::summary::ProductSummary;
use crate::catalog::theme::ThemeKind;
use crate::page::CollectionLink;
use crate::page::template::Template;
use crate::page::titles::Titles;
use crate::text::quoted;
use crate::{CardId, InterestId, ProductKey};

/// Stands in for a theme's slug. No real slug has a space.
const SLUG: &str = "more like";

pub fn id(product: &ProductSummary) -> CardId {
    CardId::new(SLUG, InterestId(ProductKey::of(product.id()).0))
}

/// Returns the product that the card would be about, if it were such a card.
pub fn anchor(card: CardId) -> ProductKey {
    ProductKey(card.interest_under(SLUG).0)
}

/// Returns whether the shop's landing pages can show such a list, which only its card's id describes.
pub fn has_landing_page(landing_url: &str) -> bool {
    landing_url.contains("{id}")
}

/// `product` is in the locale of `titles`.
pub fn link(
    product: &ProductSummary,
    product_count: usize,
    landing_url: &str,
    titles: &Titles,
) -> CollectionLink {
    let name = quoted(product.title());
    let id = id(product);
    CollectionLink {
        id,
        theme: ThemeKind::Range,
        title: titles.fill(Template::MoreLike, &name),
        url: landing::url(landing_url, id, SLUG, &Interest::of([Facet::Word(name.into())])),
        product_count: product_count as u32,
    }
}
