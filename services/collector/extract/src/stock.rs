//! Whether a product can be ordered.

use regex::Regex;
use vitrine_domain::{Error, Result};

use crate::layout::best;
use crate::page::Page;
use crate::subject::Subject;
use crate::text::head;

#[rustfmt::skip]
const WORDS: [&str; 25] = [
    "out of stock", "sold out", "oos", "discontinued",
    "ausverkauft", "nicht auf lager", "nicht vorrätig", "nicht lieferbar", "épuisé", "rupture de stock",
    "agotado", "sin stock", "esaurito", "esgotado", "uitverkocht", "niet op voorraad", "slutsåld", "udsolgt",
    "utsolgt", "wyprzedane", "brak w magazynie", "нет в наличии", "売り切れ", "在庫切れ", "품절",
];
const NOTICE_BYTES: usize = 300;
/// A notice further than this from the headline is about something else.
const MAX_REMOTENESS: f32 = 11.0;

/// The words that mean "out of stock" in an availability value.
#[derive(Debug)]
pub struct OutOfStock(Regex);

impl OutOfStock {
    pub fn new(extra: &[String]) -> Result<Self> {
        let phrases = WORDS.into_iter().chain(extra.iter().map(String::as_str)).map(|phrase| {
            let words: Vec<_> =
                pattern!(r"[^\s_-]+").find_iter(phrase).map(|word| regex::escape(word.as_str())).collect();
            if words.is_empty() {
                Err(Error::invalid("an out-of-stock word is blank"))
            } else {
                Ok(words.join(r"[\s_-]*"))
            }
        });
        let phrases = phrases.collect::<Result<Vec<_>>>()?.join("|");
        let pattern = Regex::new(&format!(r"(?i)(^|[^\pL\pN])({phrases})($|[^\pL\pN])"));
        pattern.map(Self).map_err(|_| Error::invalid("there are too many out-of-stock words"))
    }

    fn is_most_of(&self, text: &str) -> bool {
        self.0.find(text).is_some_and(|words| words.len() + 4 >= text.len())
    }

    pub fn is_in(&self, availability: &str) -> bool {
        self.0.is_match(head(availability, 1_000))
    }
}

/// Returns whether the product is in stock. It is while any of its offers is, and when the page does not say.
pub fn read(subject: &Subject, out_of_stock: &OutOfStock) -> bool {
    let mut values: Vec<_> = subject.offers.iter().filter_map(|offer| offer.text("availability")).collect();
    if values.is_empty() {
        values.extend(subject.page.meta(&["product:availability", "og:availability"]));
    }
    if values.is_empty() {
        return by_nearest_notice(subject, out_of_stock).unwrap_or(true);
    }
    values.iter().any(|value| !out_of_stock.is_in(value))
}

/// Returns whether a notice under the headline says that the page's item is sold out.
pub fn has_sold_out_notice(subject: &Subject, out_of_stock: &OutOfStock) -> bool {
    subject.layout.headline.is_some() && by_nearest_notice(subject, out_of_stock) == Some(false)
}

fn by_nearest_notice(subject: &Subject, out_of_stock: &OutOfStock) -> Option<bool> {
    let Subject { page, layout, .. } = subject;
    let is_visible = |&at: &usize| !layout.placements[at].is_aside && !layout.placements[at].is_hidden;
    let notices = (0..page.elements.len()).filter(is_visible).filter_map(|at| {
        let (in_stock, weight) = notice(page, at, out_of_stock).filter(|_| !is_of_a_variant(page, at))?;
        Some((in_stock, weight - layout.remoteness(page, at)))
    });
    best(notices.filter(|&(_, score)| -score < MAX_REMOTENESS))
}

/// Returns whether an element says that the product is in stock, and with what weight.
fn notice(page: &Page, at: usize, out_of_stock: &OutOfStock) -> Option<(bool, f32)> {
    let element = &page.elements[at];
    let text = page.value_of(at);
    if !(1..NOTICE_BYTES).contains(&text.len()) {
        return None;
    }
    let is_button = matches!(element.tag(), "button" | "input");
    let is_named = pattern!("stock|availab|sold[-_]?out").is_match(&element.names);
    // Any other element is a notice only if it holds little but the words.
    let is_notice = is_named || is_button || text.len() <= 14 || out_of_stock.is_most_of(text);
    // A class such as `out-of-stock` says the same in every language.
    if is_notice && (out_of_stock.is_in(text) || (is_named && out_of_stock.is_in(&element.names))) {
        return Some((false, if is_named || is_button { 2.0 } else { 0.0 }));
    }
    // Themes keep a "sold out" badge that only their style sheet hides, so a working button outweighs it.
    if is_button
        && element.attr("disabled").is_none()
        && (is_add_to_cart(text) || is_add_to_cart(&element.names))
    {
        return Some((true, 5.0));
    }
    (is_notice && pattern!(r"(?i)^in stock").is_match(text)).then_some((true, 2.0))
}

pub fn is_add_to_cart(text: &str) -> bool {
    pattern!(r"(?i)add[-_ ]?to[-_ ]?(cart|bag|basket)").is_match(text)
}

fn is_of_a_variant(page: &Page, at: usize) -> bool {
    let names = pattern!("swatch|(^|[ _])sizes?($|[ _-])");
    page.self_and_ancestors(at)
        .take(4)
        .any(|it| matches!(it.tag(), "select" | "label") || names.is_match(&it.names))
}
