//! Finds other products' tiles by their shape, so that their heading may say anything in any language.
//!
//! A tile is a small element with a link to another page, and then a price. It stands beside others like it, or
//! under a heading of its own. If its price comes first it needs that heading or a twin right beside it, since a link
//! after a price is often about that price.

use std::collections::HashMap;
use std::ops::Range;

use url::Url;

use crate::layout::{LABEL_BYTES, Layout};
use crate::links::Links;
use crate::page::Page;
use crate::price::{MAX_NUMBERS, Number, is_price_name};

const TILE_BYTES: usize = 600;
/// How far above its link a tile may start, and how far above the tile its list or its heading may be.
const LEVELS: usize = 5;
const MAX_LINKS: usize = 5_000;

pub fn mark_as_asides(page: &Page, links: &Links, layout: &mut Layout) {
    let Some(headline) = layout.headline else { return };
    let prices = price_positions(page);
    let candidates = page.tagged("a").filter(|(at, _)| !layout.placements[*at].is_aside).take(MAX_LINKS);
    let (mut price_first, tiles): (Vec<Tile>, Vec<Tile>) = candidates
        .filter_map(|(at, link)| {
            let (element, price) = tile_around(page, at, headline, &prices)?;
            let href = link.attr("href")?;
            let url = links.resolve(href).filter(|url| !links.is_own(url) && links.image(href).is_none())?;
            Some(Tile { element, link: at, price, url })
        })
        .partition(|tile| tile.price < page.elements[tile.link].span.start);

    // Tiles are alike if they have the same tag and class, and the same ancestor as many levels up.
    let kinds = |tile: usize| {
        upwards(page, tile).enumerate().skip(1).map(move |ancestor| (ancestor, style(page, tile)))
    };
    let mut lists: HashMap<_, (&Tile, bool)> = HashMap::new();
    for tile in &tiles {
        for kind in kinds(tile.element) {
            let (first, has_several) = lists.entry(kind).or_insert((tile, false));
            *has_several |= first.element != tile.element && first.url != tile.url;
        }
    }
    let headings = headings_after(page, headline);
    let others = tiles
        .iter()
        .map(|tile| tile.element)
        .filter(|&tile| kinds(tile).any(|kind| lists[&kind].1) || is_under_heading(page, tile, &headings));

    price_first.retain(|tile| may_be_another_product(page, links, tile, headline));
    price_first.dedup_by_key(|tile| tile.element);
    let twins = price_first.windows(2).filter(|pair| are_twins(page, &pair[0], &pair[1], &headings));
    let headed = price_first.iter().filter(|tile| is_under_heading(page, tile.element, &headings));
    for tile in others.chain(twins.flatten().chain(headed).map(|tile| tile.element)) {
        if !layout.placements[tile].is_aside {
            let subtree = page.elements[tile].subtree.clone();
            layout.placements[subtree].iter_mut().for_each(|placement| placement.is_aside = true);
        }
    }
}

/// An element with a link and a price, which may show another product.
struct Tile {
    element: usize,
    link: usize,
    /// Where in the page's text its first price is.
    price: usize,
    url: Url,
}

/// Returns an element's tag and its first class.
fn style<'a>(page: &'a Page, at: usize) -> (&'a str, Option<&'a str>) {
    let element = &page.elements[at];
    (element.tag(), element.attr("class").and_then(|it| it.split_whitespace().next()))
}

/// Rules out a price right after the headline, and a link to another site or to the details of an offer.
fn may_be_another_product(page: &Page, links: &Links, tile: &Tile, headline: usize) -> bool {
    let details = pattern!(
        r"(?i)(^|[^a-z])(brands?|manufacturers?|vendors?|sellers?|reviews?|ratings?|shipping|delivery|tax|vat",
        r"|financing|finance|marken?|hersteller|bewertungen|versand[a-z]*|marques?|avis|livraison)($|[^a-z])",
    );
    let between = page.elements[headline].span.end..page.elements[tile.element].span.start;
    [&links.own, &links.fetched].iter().any(|own| own.host_str() == tile.url.host_str())
        && !details.is_match(tile.url.path())
        && !is_blank(page, between)
}

/// Whether two tiles are built alike, lead to different pages, and follow each other under the same heading.
fn are_twins(page: &Page, first: &Tile, second: &Tile, headings: &[usize]) -> bool {
    let build = |tile: &Tile| {
        let parent = page.elements[tile.element].parent.unwrap_or_default();
        [parent, tile.element, tile.link, page.owner(tile.price)].map(|at| style(page, at))
    };
    let headings_before = |element: usize| headings.partition_point(|at| *at < element);
    let earlier = &page.elements[first.element];
    let gap = page.elements[second.element].span.start.checked_sub(earlier.span.end);
    first.url != second.url
        && gap.is_some_and(|gap| gap < LABEL_BYTES)
        && headings_before(earlier.subtree.end) == headings_before(second.element)
        && build(first) == build(second)
}

/// Returns where in the page's text the prices are, in order.
fn price_positions(page: &Page) -> Vec<usize> {
    let is_named = |number: &Number| {
        let labels = page.self_and_ancestors(page.owner(number.position)).take(2);
        labels.filter(|it| it.span.len() < LABEL_BYTES).any(|it| is_price_name(&it.names))
    };
    let numbers = Number::all(&page.text).take(MAX_NUMBERS);
    numbers
        .filter(|number| is_named(number) || number.unit().is_some())
        .map(|number| number.position)
        .collect()
}

fn upwards(page: &Page, at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(at), |at| page.elements[*at].parent).take(LEVELS)
}

/// Returns the smallest element that has the link and a price, and where its first price is.
fn tile_around(page: &Page, link: usize, headline: usize, prices: &[usize]) -> Option<(usize, usize)> {
    let first_price = |at: usize| {
        let span = &page.elements[at].span;
        prices
            .get(prices.partition_point(|price| *price < span.start))
            .copied()
            .filter(|price| *price < span.end)
    };
    let (tile, price) = upwards(page, link).find_map(|at| Some((at, first_price(at)?)))?;
    let element = &page.elements[tile];
    let is_tile = element.span.len() < TILE_BYTES && !element.subtree.contains(&headline);
    is_tile.then_some((tile, price))
}

fn headings_after(page: &Page, headline: usize) -> Vec<usize> {
    let after = page.elements[headline].subtree.end..page.elements.len();
    after.filter(|at| matches!(page.elements[*at].tag(), "h2" | "h3" | "h4")).collect()
}

/// Whether the tile is the first thing under a heading.
fn is_under_heading(page: &Page, tile: usize, headings: &[usize]) -> bool {
    let Some(&heading) = headings[..headings.partition_point(|at| *at < tile)].last() else { return false };
    is_blank(page, page.elements[heading].span.end..page.elements[tile].span.start)
}

fn is_blank(page: &Page, span: Range<usize>) -> bool {
    page.text.get(span).is_some_and(|text| text.len() < LABEL_BYTES && text.trim().is_empty())
}
