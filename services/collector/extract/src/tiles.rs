//! Finds other products' tiles by their shape, so that their heading may say anything in any language.
//!
//! A tile is a small element with a link to another page, and then a price. It stands beside others like it, or
//! under a heading of its own.

use std::collections::HashMap;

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
    let tiles: Vec<(usize, Url)> = candidates
        .filter_map(|(at, link)| {
            let tile = tile_around(page, at, headline, &prices)?;
            let href = link.attr("href")?;
            let url = links.resolve(href).filter(|url| !links.is_own(url) && links.image(href).is_none())?;
            Some((tile, url))
        })
        .collect();

    // Tiles are alike if they have the same tag and class, and the same ancestor as many levels up.
    let kinds = |tile: usize| {
        let element = &page.elements[tile];
        let class = element.attr("class").and_then(|it| it.split_whitespace().next());
        upwards(page, tile).enumerate().skip(1).map(move |ancestor| (ancestor, element.tag(), class))
    };
    let mut lists: HashMap<_, (&(usize, Url), bool)> = HashMap::new();
    for tile in &tiles {
        for kind in kinds(tile.0) {
            let (first, has_several) = lists.entry(kind).or_insert((tile, false));
            *has_several |= first.0 != tile.0 && first.1 != tile.1;
        }
    }
    let headings = headings_after(page, headline);
    for &(tile, _) in &tiles {
        let is_other = kinds(tile).any(|kind| lists[&kind].1) || is_under_heading(page, tile, &headings);
        if is_other && !layout.placements[tile].is_aside {
            let subtree = page.elements[tile].subtree.clone();
            layout.placements[subtree].iter_mut().for_each(|placement| placement.is_aside = true);
        }
    }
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

/// Returns the smallest element that has the link and a price, unless the price comes first: a link after a
/// price is about that price, as one to the delivery charges is.
fn tile_around(page: &Page, link: usize, headline: usize, prices: &[usize]) -> Option<usize> {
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
    (is_tile && price >= page.elements[link].span.start).then_some(tile)
}

fn headings_after(page: &Page, headline: usize) -> Vec<usize> {
    let after = page.elements[headline].subtree.end..page.elements.len();
    after.filter(|at| matches!(page.elements[*at].tag(), "h2" | "h3" | "h4")).collect()
}

/// Whether the tile is the first thing under a heading.
fn is_under_heading(page: &Page, tile: usize, headings: &[usize]) -> bool {
    let Some(&heading) = headings[..headings.partition_point(|at| *at < tile)].last() else { return false };
    let between = page.elements[heading].span.end..page.elements[tile].span.start;
    page.text.get(between).is_some_and(|text| text.len() < LABEL_BYTES && text.trim().is_empty())
}
