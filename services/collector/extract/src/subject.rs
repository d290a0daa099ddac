//! Picks the page's own item from all that its markup describes.

use crate::ItemType;
use crate::layout::{Layout, best};
use crate::links::Links;
use crate::markup::{Thing, Value};
use crate::page::{OPEN_GRAPH_PRICES, Page};
use crate::text::Words;
use crate::tiles;

const PRODUCTS: [&str; 9] = [
    "product",
    "productgroup",
    "productmodel",
    "individualproduct",
    "someproducts",
    "book",
    "vehicle",
    "car",
    "softwareapplication",
];
const ARTICLES: [&str; 7] = [
    "article",
    "newsarticle",
    "blogposting",
    "techarticle",
    "scholarlyarticle",
    "reportagenewsarticle",
    "liveblogposting",
];
const OFFERS: [&str; 2] = ["offer", "aggregateoffer"];
/// A thing held under one of these is another item, or a part of one.
const RELATIONS: [&str; 8] = [
    "isrelatedto",
    "issimilarto",
    "isaccessoryorsparepartfor",
    "isconsumablefor",
    "itemlistelement",
    "hasvariant",
    "isvariantof",
    "itemreviewed",
];
/// The most things of one type that are compared.
const CANDIDATES: usize = 1_000;
/// The most descriptions of one item that are merged.
const DESCRIPTIONS: usize = 8;

pub struct Subject<'a> {
    pub page: &'a Page<'a>,
    pub layout: Layout,
    pub links: Links,
    pub things: &'a [Thing<'a>],
    pub item_type: Option<ItemType>,
    /// The things that describe the item, the best first.
    pub own: Vec<&'a Thing<'a>>,
    pub offers: Vec<&'a Thing<'a>>,
}

impl<'a> Subject<'a> {
    /// Finds the page's item. `wanted` decides if the page describes both a product and an article as its
    /// own.
    pub fn find(
        page: &'a Page<'a>,
        things: &'a [Thing<'a>],
        url: url::Url,
        wanted: Option<ItemType>,
    ) -> Self {
        let mut layout = Layout::new(page);
        let links = Links::new(page, url);
        tiles::mark_as_asides(page, &links, &mut layout);
        let mut subject =
            Self { page, layout, links, things, item_type: None, own: Vec::new(), offers: Vec::new() };
        let central = subject.central_things();
        let products = subject.descriptions(&central, &PRODUCTS);
        let articles = subject.descriptions(&central, &ARTICLES);
        subject.item_type = match (products.first(), articles.first()) {
            (Some(product), Some(article)) if article.1 > product.1 + 0.3 => Some(ItemType::Article),
            (Some(_), Some(_)) => wanted.or(Some(ItemType::Product)),
            (Some(_), None) => Some(ItemType::Product),
            (None, Some(_)) => Some(ItemType::Article),
            (None, None) => type_by_open_graph(page),
        };
        let own = if subject.item_type == Some(ItemType::Article) { articles } else { products };
        subject.own = own.into_iter().map(|(thing, _)| thing).collect();
        // Templates often put an item's properties outside its scope, or give it a vague type.
        let is_loose = |thing: &&Thing| {
            thing
                .element
                .is_some_and(|at| (at == 0 && thing.types.is_empty()) || thing.is(&["webpage", "itempage"]))
        };
        subject.own.extend(central.iter().copied().filter(is_loose).take(DESCRIPTIONS));
        subject.mark_other_products_as_asides(&central);
        subject.offers = subject.find_offers(&central);
        subject
    }

    /// Marks other products' tiles as asides, so that what they show is not taken for the item's.
    fn mark_other_products_as_asides(&mut self, central: &[&Thing]) {
        for thing in central.iter().filter(|thing| thing.is(&PRODUCTS)) {
            let Some(at) = thing.element.filter(|&at| !self.layout.placements[at].is_aside) else { continue };
            let tile = self.page.elements[at].subtree.clone();
            if !self.is_own(thing) && self.layout.headline.is_some_and(|headline| !tile.contains(&headline)) {
                self.layout.placements[tile].iter_mut().for_each(|placement| placement.is_aside = true);
            }
        }
    }

    fn is_own(&self, thing: &Thing) -> bool {
        self.own.iter().any(|own| std::ptr::eq(*own, thing))
    }

    /// Returns the things that are neither in an aside nor marked as related to the item.
    fn central_things(&self) -> Vec<&'a Thing<'a>> {
        let mut is_other: Vec<bool> = Vec::with_capacity(self.things.len());
        for thing in self.things {
            let is_related = thing
                .parent
                .as_ref()
                .is_some_and(|(at, how)| is_other[*at] || RELATIONS.contains(&how.as_str()));
            is_other.push(is_related || thing.element.is_some_and(|at| self.layout.placements[at].is_aside));
        }
        self.things.iter().zip(is_other).filter(|(_, is_other)| !is_other).map(|(thing, _)| thing).collect()
    }

    /// Returns the thing of these types that best fits the page, then those that describe the same item.
    fn descriptions(&self, central: &[&'a Thing<'a>], types: &[&str]) -> Vec<(&'a Thing<'a>, f32)> {
        let headline = self.layout.headline.map_or("", |at| self.page.text_of(at));
        let titles =
            [headline, self.page.meta(&["og:title"]).unwrap_or_default(), self.page.title()].map(Words::of);
        let typed = central.iter().filter(|thing| thing.is(types)).take(CANDIDATES);
        let scored: Vec<_> = typed.map(|&thing| (thing, self.fit(thing, &titles))).collect();
        // If there are several, one must show that it is the page's, since a listing has no item of its own.
        let is_alone = scored.iter().all(|(thing, _)| name(thing) == name(scored[0].0));
        let least = if is_alone { 0.0 } else { 0.5 };
        let Some(first) = best(scored.iter().filter(|it| it.1 >= least).map(|&it| (it, it.1))) else {
            return Vec::new();
        };
        let first_name = Words::of(name(first.0));
        let is_same = |&(thing, fit): &(&Thing, f32)| {
            let agrees = name(thing).is_empty()
                || name(first.0).is_empty()
                || Words::of(name(thing)).similarity(&first_name) > 0.9;
            !std::ptr::eq(thing, first.0) && fit >= 0.0 && agrees
        };
        std::iter::once(first).chain(scored.into_iter().filter(is_same)).take(DESCRIPTIONS).collect()
    }

    fn fit(&self, thing: &Thing, titles: &[Words]) -> f32 {
        let words = Words::of(name(thing));
        let similarity = titles.iter().map(|title| title.similarity(&words)).fold(0.0, f32::max);
        let by_link = match thing.text("url").and_then(|link| self.links.resolve(link)) {
            Some(link) if self.links.is_own(&link) => 0.5,
            Some(_) => -0.4,
            None => 0.0,
        };
        let holds_headline = thing
            .element
            .zip(self.layout.headline)
            .is_some_and(|(at, headline)| self.page.elements[at].subtree.contains(&headline));
        // JSON-LD is written for the page as a whole, while every tile of a list may carry microdata.
        let by_place = if holds_headline || thing.element.is_none() { 0.25 } else { 0.0 };
        // A thing whose name shares no word with the page's titles yields to any other source.
        let is_unrelated =
            similarity == 0.0 && !name(thing).is_empty() && self.layout.headline.is_some() && !holds_headline;
        let yields =
            is_unrelated && (thing.element.is_some() || self.page.meta(&OPEN_GRAPH_PRICES).is_some());
        similarity + by_link + by_place - if yields { 0.3 } else { 0.0 }
    }

    fn find_offers(&self, central: &[&'a Thing<'a>]) -> Vec<&'a Thing<'a>> {
        let variants = self.children(&self.own, "hasvariant");
        let mut offers = self.children(&[&self.own[..], &variants].concat(), "offers");
        offers.extend(self.children(&offers, "offers"));
        if offers.is_empty() {
            // Falls back on an offer that lacks its link to the item, or belongs to an item of another type.
            let is_free = |offer: &&Thing| {
                let parent = offer.parent.as_ref().map(|(at, _)| &self.things[*at]);
                offer.is(&OFFERS) && parent.is_none_or(|parent| !parent.is(&PRODUCTS) || self.is_own(parent))
            };
            offers.extend(central.iter().copied().find(is_free));
        }
        offers.extend(&self.own);
        offers.retain(|offer| offer.element.is_none_or(|at| !self.layout.placements[at].is_aside));
        offers
    }

    /// Returns the things under a property of `parents`, each once, however many references lead to it.
    pub fn children(&self, parents: &[&'a Thing<'a>], property: &str) -> Vec<&'a Thing<'a>> {
        let mut seen = std::collections::HashSet::new();
        let children = parents.iter().flat_map(|parent| parent.children(property));
        children.filter(|&index| seen.insert(index)).map(|index| &self.things[index]).collect()
    }

    /// Returns the item's values of a property. For a value that is a thing, `inner` lists the properties to
    /// read.
    pub fn texts(
        &self,
        property: &'static str,
        inner: &'static [&'static str],
    ) -> impl Iterator<Item = &'a str> {
        self.own.iter().flat_map(move |&thing| thing.values(property).take(16)).filter_map(
            |value| match value {
                Value::Thing(index) => inner.iter().find_map(|property| self.things[*index].text(property)),
                _ => value.text(),
            },
        )
    }

    pub fn text(&self, property: &'static str) -> Option<&'a str> {
        self.texts(property, &["name"]).next()
    }
}

fn name<'a>(thing: &'a Thing) -> &'a str {
    crate::text::head(thing.text("headline").or_else(|| thing.text("name")).unwrap_or_default(), 400)
}

/// Returns the type that OpenGraph gives. Many sites call every page an `article`, so an article needs a
/// date.
fn type_by_open_graph(page: &Page) -> Option<ItemType> {
    let stated = page.meta(&["og:type"]).unwrap_or_default().to_ascii_lowercase();
    if stated.contains("product") {
        return Some(ItemType::Product);
    }
    page.meta(&["article:published_time"])
        .filter(|_| page.meta(&OPEN_GRAPH_PRICES).is_none())
        .map(|_| ItemType::Article)
}
