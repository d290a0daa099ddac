//! A product's price: what its markup states, checked against what the page shows.

mod number;
mod shown;

use std::collections::HashSet;

use vitrine_domain::{Amount, Currency};
use vitrine_notation::currency;

use crate::Extracted;
use crate::layout::best;
use crate::markup::{Thing, Value};
use crate::page::OPEN_GRAPH_PRICES;
use crate::stock::{OutOfStock, is_add_to_cart};
use crate::subject::Subject;
pub use number::Number;
use shown::ShownPrice;

pub use shown::{MAX_NUMBERS, is_price_name};

const OPEN_GRAPH_REGULAR: [&str; 3] =
    ["product:original_price:amount", "og:price:standard_amount", "product:price:amount"];
/// The most bytes of text between a price and the former price that it replaces.
const MAX_FORMER_PRICE_GAP: usize = 60;
#[derive(Default)]
pub struct Prices {
    current: Option<Amount>,
    regular: Option<Amount>,
    currency: Option<Currency>,
}

impl Prices {
    pub fn fill(self, item: &mut Extracted) {
        let regular = self.regular.filter(|&regular| self.current.is_some_and(|current| current < regular));
        item.price = regular.or(self.current);
        item.sale_price = regular.and(self.current);
        item.currency = self.currency;
    }
}

/// Returns whether the page's markup or an order button shows that something is for sale.
pub fn is_offered(subject: &Subject) -> bool {
    let mut elements = subject.page.elements.iter().zip(&subject.layout.placements);
    subject.offers.iter().any(|offer| offer.text("price").is_some())
        || subject.page.meta(&OPEN_GRAPH_PRICES).is_some()
        || elements.any(|(element, placement)| !placement.is_aside && is_add_to_cart(&element.names))
}

pub fn read(subject: &Subject, out_of_stock: &OutOfStock) -> Prices {
    let page = subject.page;
    let offers = with_specifications(subject, out_of_stock);
    let open_graph = page.meta(&["product:price:currency", "og:price:currency"]);
    let currency_of = |offer: &Thing| offer.text("pricecurrency").and_then(currency::named);
    let currency =
        offers.iter().find_map(|offer| currency_of(offer)).or_else(|| currency::named(open_graph?));
    let shown = shown::all(subject, currency);
    let amounts: HashSet<_> = shown.iter().map(|price| price.amount).collect();
    let read = |value: &Value| match value {
        Value::Shown(text) => Number::first(text)?.as_shown(currency),
        _ => Number::first(value.text()?)?.as_stated(currency, |amount| amounts.contains(&amount)),
    };
    let meta = |name: &&str| read(&Value::Stated(page.meta(&[name])?.into()));

    let in_currency =
        offers.into_iter().filter(|offer| currency_of(offer).is_none_or(|own| Some(own) == currency));
    let (lists, offers): (Vec<&Thing>, Vec<_>) = in_currency.partition(|offer| is_list_price(offer));
    let stated = offers
        .iter()
        .filter_map(|offer| offer.values("price").chain(offer.values("lowprice")).find_map(read));
    let stated: Vec<_> = stated.chain(OPEN_GRAPH_PRICES.iter().filter_map(meta)).collect();
    let (current, seen) = reconcile(&stated, &shown);
    let is_on_sale = page.meta(&OPEN_GRAPH_PRICES[..1]).is_some();
    let regular = (lists.iter().find_map(|list| list.values("price").find_map(read)))
        .or_else(|| OPEN_GRAPH_REGULAR[..if is_on_sale { 3 } else { 2 }].iter().find_map(meta))
        .or_else(|| former_beside(seen?, &shown));
    Prices { current, regular, currency: current.and(currency.or_else(|| seen?.currency)) }
}

/// Returns the offers, with those that can be ordered first, followed by their price specifications.
fn with_specifications<'a>(subject: &Subject<'a>, out_of_stock: &OutOfStock) -> Vec<&'a Thing<'a>> {
    let mut offers = subject.offers.clone();
    offers.sort_by_cached_key(|offer| {
        offer.text("availability").is_some_and(|value| out_of_stock.is_in(value))
    });
    let mut specifications = subject.children(&offers, "pricespecification");
    // A price per kilogram is not what the shopper pays.
    specifications
        .retain(|it| it.values("referencequantity").next().is_none() || it.text("pricetype").is_some());
    [offers, specifications].concat()
}

fn is_list_price(offer: &Thing) -> bool {
    offer.text("pricetype").is_some_and(|kind| pattern!("(?i)list|strikethrough|msrp|srp").is_match(kind))
}

/// Returns the price to pay, and where the page shows it.
fn reconcile<'a>(stated: &[Amount], shown: &'a [ShownPrice]) -> (Option<Amount>, Option<&'a ShownPrice>) {
    let current = || shown.iter().filter(|price| !price.is_former);
    let all: HashSet<_> = stated.iter().collect();
    let confirmed = current().filter(|price| all.contains(&price.amount));
    let confirmed =
        best(confirmed.map(|price| (price, price.score + if price.amount == stated[0] { 1.0 } else { 0.0 })));
    let likeliest = best(current().filter(|price| price.is_credible()).map(|price| (price, price.score)));
    // Markup often lags behind a sale, and states the price that the page has struck out.
    let is_reduction =
        |price: &&ShownPrice| former_beside(price, shown).is_some_and(|former| all.contains(&former));
    let seen = likeliest.filter(|price| stated.is_empty() || is_reduction(price)).or(confirmed);
    (seen.map(|price| price.amount).or(stated.first().copied()), seen)
}

fn former_beside(price: &ShownPrice, shown: &[ShownPrice]) -> Option<Amount> {
    let higher = shown.iter().filter(|other| other.is_former && other.amount > price.amount);
    let gaps = higher.map(|former| (former.position.abs_diff(price.position), former.amount));
    gaps.min().filter(|&(gap, _)| gap <= MAX_FORMER_PRICE_GAP).map(|(_, amount)| amount)
}
