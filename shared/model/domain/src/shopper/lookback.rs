//! What a shopper's history says about their next action.

use crate::shopper::event::{EventKind, Origin};
use crate::shopper::fact::{Fact, FactLine, MAX_PRECEDING, Novelty, Preceding};
use crate::shopper::profile::Entry;
use crate::time::DAY;
use crate::{ProductKey, Time};

/// A product seen this often in a day is related to nothing more, so that a script cannot tie two
/// products together.
const RELATED_VIEWS_A_DAY: usize = 3;

/// Compares calendar days rather than spans of 24 hours, so that the order of arrival changes no count.
fn same_day(a: Time, b: Time) -> bool {
    let day = |time: Time| time.0.div_euclid(DAY.as_millis() as i64);
    day(a) == day(b)
}

pub fn novelty(entries: &[Entry], kind: EventKind, time: Time, product: ProductKey) -> Novelty {
    let mut earlier =
        entries.iter().filter(|entry| entry.product == product && entry.kind == kind).peekable();
    if earlier.peek().is_none() {
        return Novelty::First;
    }
    if earlier.any(|entry| same_day(entry.time, time)) { Novelty::SameDay } else { Novelty::Again }
}

/// Returns the products looked at in the day before a view or a cart, since its own product was last looked
/// at.
pub fn preceding(entries: &[Entry], fact: &Fact) -> Preceding {
    let ([line], EventKind::View | EventKind::AddToCart) = (fact.lines.as_slice(), fact.kind) else {
        return Preceding::new();
    };
    let before = &entries[..entries.partition_point(|entry| entry.time <= fact.time)];
    let recent =
        before.iter().rev().take_while(|entry| fact.time.since(entry.time) <= DAY).map(|entry| entry.product);
    let mut products = Preceding::new();
    if recent.clone().filter(|product| *product == line.product).count() < RELATED_VIEWS_A_DAY {
        for product in recent.take_while(|product| *product != line.product) {
            if products.len() < MAX_PRECEDING && !products.contains(&product) {
                products.push(product);
            }
        }
    }
    products
}

/// Rebuilds an action's fact, as far as its entries in a history allow.
pub fn replayed_fact(before: &[Entry], action: &[Entry]) -> Option<Fact> {
    let Entry { time, kind, .. } = *action.first()?;
    let line = |entry: &Entry| FactLine {
        product: entry.product,
        units: entry.quantity,
        novelty: novelty(before, kind, time, entry.product),
    };
    let lines = action.iter().map(line).collect();
    let fact = Fact { lines, ..Fact::new(kind, time, Origin::Import) };
    Some(Fact { preceded_by: preceding(before, &fact), ..fact })
}
