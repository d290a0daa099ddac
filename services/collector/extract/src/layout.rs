//! Which parts of a page are about its own item, judged from its headline outwards.

use crate::page::{Element, Page};
use crate::text::Words;

/// A longer element is a section, whatever its class says about prices.
pub const LABEL_BYTES: usize = 120;

pub struct Layout {
    /// The element that names the item.
    pub headline: Option<usize>,
    /// The placements, parallel to the page's elements.
    pub placements: Vec<Placement>,
}

#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// Whether the element is in navigation, a basket, or a list of other items.
    pub is_aside: bool,
    pub is_hidden: bool,
    /// Whether the element is struck out, or named as a former price.
    pub is_former: bool,
    pub is_link: bool,
    /// The bytes of text in the smallest element that holds both this one and the headline.
    pub distance: usize,
}

impl Layout {
    pub fn new(page: &Page) -> Self {
        let headline = headline(page);
        let mut placements: Vec<Placement> = Vec::with_capacity(page.elements.len());
        // This records, for each parent, whether a heading among its children has announced other items.
        let mut follows_aside_heading = vec![false; page.elements.len()];
        for (index, element) in page.elements.iter().enumerate() {
            let parent = element.parent.unwrap_or_default();
            let mut placement = placements.get(parent).copied().unwrap_or_default();
            if element.subtree.contains(&headline.unwrap_or_default()) || element.tag() == "body" {
                placement.distance = element.span.len();
            } else {
                follows_aside_heading[parent] |=
                    announces_others(page, index) && headline.is_none_or(|at| at < index);
                placement.is_aside |= follows_aside_heading[parent] || is_aside(element);
                placement.is_hidden |= is_hidden(element);
                placement.is_former |= is_former(element);
                placement.is_link |= element.tag() == "a" && element.attr("href").is_some_and(leads_away);
            }
            placements.push(placement);
        }
        Self { headline, placements }
    }

    /// Returns how remote an element is from the headline: one more for each doubling of the text between
    /// them.
    pub fn remoteness(&self, page: &Page, index: usize) -> f32 {
        let from = self.headline.map_or(0, |headline| page.elements[headline].span.end);
        let to = page.elements[index].span.start;
        // What comes before the headline is seldom about it.
        let gap = if to < from { 3 * (from - to) } else { to - from };
        ((gap + 30) as f32).log2() * 0.6 + ((self.placements[index].distance + 30) as f32).log2() * 0.4
    }
}

/// Returns the heading that is most like the page's title.
fn headline(page: &Page) -> Option<usize> {
    let titles = [page.meta(&["og:title"]).unwrap_or_default(), page.title()].map(Words::of);
    let scored = page.elements.iter().enumerate().filter_map(|(index, element)| {
        let rank = match element.tag() {
            _ if element.span.len() > 600 || page.text_of(index).is_empty() => return None,
            "h1" => 0.45,
            "h2" | "h3" => 0.1,
            _ if element.attr("itemprop") == Some("name") => 0.0,
            _ if element.names.contains("title") || element.names.contains("name") => 0.0,
            _ => return None,
        };
        let words = Words::of(page.text_of(index));
        let similarity = titles.iter().map(|title| title.similarity(&words)).fold(0.0, f32::max);
        let is_elsewhere =
            page.self_and_ancestors(index).take(6).any(|it| is_hidden(it) || it.names.contains("crumb"));
        Some((index, rank + similarity - if is_elsewhere { 0.3 } else { 0.0 }))
    });
    best(scored.filter(|&(_, score)| score >= 0.4))
}

/// Returns the first item with the highest score.
pub fn best<T>(scored: impl Iterator<Item = (T, f32)>) -> Option<T> {
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(best, _)| best)
}

fn is_aside(element: &Element) -> bool {
    let names = pattern!(
        r"related|recommend|up-?sell|cross[-_]?sell|similar|recently|suggest|sponsor|also[-_]?(like|bought|view)",
        r"|carousel|mini[-_]?(cart|basket|bag)|(cart|basket)[-_]drawer|(site|page)[-_]footer|cookie",
    );
    matches!(element.tag(), "nav" | "footer") || names.is_match(&element.names)
}

fn announces_others(page: &Page, index: usize) -> bool {
    let phrases = pattern!(
        r"(?i)^(you (may|might) also|(customers|people) (also|who)|frequently bought|recently viewed",
        r"|(related|similar|recommended) (products|items|articles|posts)|recommended for you)",
    );
    let element = &page.elements[index];
    matches!(element.tag(), "h2" | "h3" | "h4")
        && element.span.len() < LABEL_BYTES
        && phrases.is_match(page.text_of(index))
}

fn is_hidden(element: &Element) -> bool {
    element.attr("hidden").is_some()
        || has_style(element, "display:none")
        || element.names.split(' ').any(|name| matches!(name, "hidden" | "hide"))
}

fn is_former(element: &Element) -> bool {
    let names = pattern!(
        r"strike|line-?through|crossed|compare[-_]*(at|price)|(^|[^a-z])(old|was|rrp|msrp)($|[^a-z])",
        r"|(old|was|list|original|previous|before)[-_]*price|price[-_]*(old|was|origin|before|compare)",
    );
    let is_struck = matches!(element.tag(), "s" | "del" | "strike");
    element.span.len() < LABEL_BYTES
        && (is_struck || has_style(element, "line-through") || names.is_match(&element.names))
}

fn has_style(element: &Element, rule: &str) -> bool {
    element.attr("style").is_some_and(|style| crate::text::head(style, 400).replace(' ', "").contains(rule))
}

fn leads_away(href: &str) -> bool {
    !href.is_empty() && !href.starts_with('#') && !href.starts_with("javascript:")
}
