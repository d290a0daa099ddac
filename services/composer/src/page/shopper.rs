//! A shopper's history and request, summed up by product.

use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::affinity::Strength;
use vitrine_domain::event::EventKind;
use vitrine_domain::page::PageRequest;
use vitrine_domain::profile::{Entry, History};
use vitrine_domain::shelf::Shelf;
use vitrine_domain::signals::Signals;
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Time, keep_best};

const TRACES: usize = 100;
/// How many of the shopper's own products are fetched from beyond the shelf.
const LONG_TAIL: usize = 20;
/// What each later look leaves of the attention on a product.
const FADING: f32 = 0.5;
const ATTENTION_HALF_LIFE: Duration = days(2);
const HABIT_HALF_LIFE: Duration = days(90);

/// What the shopper has done with one product.
#[derive(Debug, Clone, Copy)]
pub struct Trace {
    pub key: ProductKey,
    pub strength: Strength,
    /// Its share of what the shopper has been looking at, mostly of the last few looks.
    pub attention: f32,
    /// The share of the shopper's orders that held it, mostly of recent ones.
    pub habit: f32,
    pub viewed: bool,
    pub bought: bool,
    /// Viewed or carted, and not bought since.
    pub undecided: bool,
    pub in_cart: bool,
}

pub struct Shopper {
    /// The strongest first.
    pub traces: Vec<Trace>,
    pub excluded: Vec<ProductKey>,
}

impl Shopper {
    pub fn new(request: &PageRequest, history: &History, signals: &Signals, clock: Time) -> Self {
        // Time stands still for a shop whose history has ended.
        let now = signals.now.max(history.entries.last().map_or(Time(0), |entry| entry.time));
        let live = |kind, id: &String| Entry {
            time: clock.max(now),
            kind,
            product: ProductKey::of(id),
            quantity: 1,
        };
        let views = request.latest_views.iter().map(|id| live(EventKind::View, id));
        let cart: Vec<Entry> = request.cart.iter().map(|id| live(EventKind::AddToCart, id)).collect();
        let mut traces = traces(
            views.chain(cart.iter().copied()).chain(history.entries.iter().rev().copied()),
            history.entries.len(),
            now,
        );
        for trace in &mut traces {
            trace.in_cart = cart.iter().any(|entry| entry.product == trace.key);
        }
        let weight = |trace: &Trace| trace.attention + trace.habit + 1e-3 * trace.strength.historical;
        keep_best(&mut traces, TRACES, |a, b| weight(b).total_cmp(&weight(a)).then(a.key.cmp(&b.key)));
        Self {
            traces,
            excluded: request.cart.iter().chain(&request.exclude).map(|id| ProductKey::of(id)).collect(),
        }
    }

    /// The products that this page needs and the shelf lacks. They may be variants' ids.
    pub fn beyond(&self, shelf: &Shelf) -> Vec<ProductKey> {
        let own = self.traces.iter().take(LONG_TAIL).map(|trace| trace.key);
        own.chain(self.excluded.iter().copied()).filter(|key| !shelf.by_key.contains_key(key)).collect()
    }
}

fn traces(latest_first: impl Iterator<Item = Entry>, expected: usize, now: Time) -> Vec<Trace> {
    let mut traces: Vec<Trace> = Vec::with_capacity(expected);
    let mut places: HashMap<ProductKey, usize> = HashMap::with_capacity(expected);
    let (mut look, mut looks, mut orders, mut last_order) = (1.0, 0.0, 0.0, None);
    for entry in latest_first {
        let is_purchase = entry.kind == EventKind::Purchase;
        let place = *places.entry(entry.product).or_insert_with(|| {
            let (strength, attention, habit, viewed, bought, in_cart) = Default::default();
            traces.push(Trace {
                key: entry.product,
                undecided: !is_purchase,
                strength,
                attention,
                habit,
                viewed,
                bought,
                in_cart,
            });
            traces.len() - 1
        });
        let trace = &mut traces[place];
        trace.strength.add(Strength::of(&entry, now));
        trace.viewed |= entry.kind == EventKind::View;
        trace.bought |= is_purchase;
        if is_purchase {
            let weight = entry.time.decay(now, HABIT_HALF_LIFE);
            trace.habit += weight;
            orders += if last_order.replace(entry.time) == Some(entry.time) { 0.0 } else { weight };
        } else if look > 1e-4 {
            let weight = look * (0.3 + 0.7 * entry.time.decay(now, ATTENTION_HALF_LIFE));
            trace.attention += weight;
            looks += weight;
            look *= FADING;
        }
    }
    // One faint look or one old order is not the whole of a shopper.
    for trace in &mut traces {
        trace.attention /= looks + 0.1;
        trace.habit /= orders + 0.5;
    }
    traces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attention_halves_with_each_later_look_and_habit_is_a_share_of_orders() {
        let now = Time(1_800_000_000_000);
        let entry = |kind, id, age| Entry { time: now - age, kind, product: ProductKey::of(id), quantity: 1 };
        let latest_first = [
            entry(EventKind::View, "hat", Duration::ZERO),
            entry(EventKind::View, "tea", Duration::ZERO),
            entry(EventKind::Purchase, "tea", Duration::ZERO),
            entry(EventKind::Purchase, "mug", Duration::ZERO),
            entry(EventKind::Purchase, "tea", HABIT_HALF_LIFE),
        ];
        let figures: Vec<_> = traces(latest_first.into_iter(), 0, now)
            .iter()
            .map(|t| (t.attention, t.habit, t.undecided))
            .collect();
        assert_eq!(figures, [(1.0 / 1.6, 0.0, true), (0.5 / 1.6, 0.75, true), (0.0, 0.5, false)]);
    }
}
