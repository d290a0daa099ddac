//! The prices that a page shows, each scored by how much it looks like the product's own.

use vitrine_domain::{Amount, Currency};

use super::number::Number;
use crate::layout::LABEL_BYTES;
use crate::subject::Subject;

/// The lowest credible score, which is that of a bare price some thousands of bytes from the headline.
const MIN_SCORE: f32 = -11.0;

/// The most numbers that are looked at.
pub const MAX_NUMBERS: usize = 100_000;

pub struct ShownPrice {
    pub amount: Amount,
    pub currency: Option<Currency>,
    pub position: usize,
    pub is_former: bool,
    pub score: f32,
}

impl ShownPrice {
    pub fn is_credible(&self) -> bool {
        self.score >= MIN_SCORE
    }
}

pub fn all(subject: &Subject, currency: Option<Currency>) -> Vec<ShownPrice> {
    Number::all(&subject.page.text)
        .take(MAX_NUMBERS)
        .filter_map(|number| score_number(subject, number, currency))
        .collect()
}

pub fn is_price_name(names: &str) -> bool {
    pattern!("pric|prix|preis|pre[cç]io|preco|prezzo|prijs|cena").is_match(names)
}

fn score_number(subject: &Subject, number: Number, currency: Option<Currency>) -> Option<ShownPrice> {
    let Subject { page, layout, .. } = subject;
    let at = page.owner(number.position);
    let placement = layout.placements[at];
    if placement.is_aside || number.is_percentage() {
        return None;
    }
    let labels = || page.self_and_ancestors(at).take(4).filter(|element| element.span.len() < LABEL_BYTES);
    let is_named = |names: &regex::Regex| labels().any(|element| names.is_match(&element.names));
    let is_called_price = labels().any(|element| is_price_name(&element.names));
    let is_in_currency = currency.is_some_and(|currency| number.is_written_in(currency));
    let has_unit = is_in_currency || number.unit().is_some();
    let stands_alone = page.elements[at].span.len() < 40 && !page.text_of(at).contains(char::is_alphabetic);
    let own_currency = if is_in_currency { currency } else { number.currency() };
    let is_foreign = own_currency.zip(currency).is_some_and(|(own, stated)| own != stated);
    if is_foreign || !(has_unit || (is_called_price && stands_alone)) {
        return None;
    }
    let signs = [
        (is_called_price, 2.5),
        (has_unit, 1.5),
        (is_named(pattern!("current|final|special|sale|sell|now|new|our|actual")), 1.0),
        (is_named(pattern!("ship|deliver|saving|install?ment|financ|monthly|per[-_]?unit")), -3.0),
        (is_about_something_else(number), -4.0),
        (page.elements[at].span.len() >= LABEL_BYTES, -2.0),
        (placement.is_hidden, -3.0),
        (placement.is_link, -3.0),
    ];
    let score: f32 = signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
    Some(ShownPrice {
        amount: number.as_shown(currency)?,
        currency: own_currency,
        position: number.position,
        is_former: placement.is_former
            || pattern!(r"(?i)(^|[^\pL])(was|rrp|msrp|uvp|statt|list price|antes)[^\pL0-9]{0,8}$")
                .is_match(number.before),
        score: score - 1.5 - layout.remoteness(page, at),
    })
}

/// Returns whether the number is a saving, a threshold, a delivery charge, an instalment or a unit price.
fn is_about_something_else(number: Number) -> bool {
    let before = pattern!(
        r"(?i)((^|[^\pL])(save|saving|over|above|spend|shipping|delivery|postage|versand|livraison|env[ií]o)[^\pL0-9]{0,8}",
        r"|[-−+]\p{Sc}?|[0-9] ?x ?\p{Sc}? ?)$",
    );
    let after = pattern!(
        r"(?i)^ ?(\p{Sc}|[a-z]{3})? ?(/ ?[0-9]* ?(k?g|m?l|m|mo|month)([^a-z]|$)|off([^a-z]|$)|(per|a) month|shipping|delivery)"
    );
    before.is_match(number.before) || after.is_match(number.after)
}
