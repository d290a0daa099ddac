//! A shopper's history, summed up by product.

use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::affinity::Strength;
use vitrine_domain::event::EventKind;
use vitrine_domain::profile::Entry;
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Time, keep_best};

const TRACES: usize = 120;
/// What each later look leaves of the attention on a product.
const FADING: f32 = 0.6;
const ATTENTION_HALF_LIFE: Duration = days(2);
const HABIT_HALF_LIFE: Duration = days(90);

/// What the shopper has done with one product. A look is a view or an add to cart.
#[derive(Debug, Clone, Copy, Default)]
pub struct Interaction {
    pub key: ProductKey,
    pub strength: Strength,
    /// Its share of the shopper's looks, mostly of the last few.
    pub attention: f32,
    /// The share of the shopper's orders that held it, mostly of recent ones.
    pub habit: f32,
    pub looks: u16,
    pub carts: u16,
    pub orders: u16,
    /// How many other products the shopper has looked at since, and how many orders placed.
    pub looks_since: u16,
    pub orders_since: u16,
    pub last_at: Time,
    pub last_bought_at: Time,
    pub first_bought_at: Time,
    /// Looked at, and not bought since.
    pub undecided: bool,
}

impl Interaction {
    pub fn viewed(&self) -> bool {
        self.looks > self.carts
    }
}

#[derive(Debug)]
pub struct Shopper {
    /// The strongest first.
    pub traces: Vec<Interaction>,
    pub now: Time,
    pub last_at: Option<Time>,
    /// How many different products the shopper has looked at, and in how many looks.
    pub looked_at: u16,
    pub looks: u16,
    pub orders: u16,
}

impl Shopper {
    pub fn new(latest_first: impl Iterator<Item = Entry>, now: Time) -> Self {
        let expected = latest_first.size_hint().0;
        let mut shopper = Self {
            traces: Vec::with_capacity(expected),
            now,
            last_at: None,
            looked_at: 0,
            looks: 0,
            orders: 0,
        };
        let mut places: HashMap<ProductKey, usize> = HashMap::with_capacity(expected);
        let (mut look, mut attention, mut habits) = (1.0, 0.0, 0.0);
        // The lines of one order share their time and so their weights.
        let mut order: Option<(Time, f32, Strength)> = None;
        for entry in latest_first {
            let is_purchase = entry.kind == EventKind::Purchase;
            shopper.last_at.get_or_insert(entry.time);
            let place = *places.entry(entry.product).or_insert_with(|| {
                shopper.traces.push(Interaction {
                    key: entry.product,
                    undecided: !is_purchase,
                    last_at: entry.time,
                    ..Interaction::default()
                });
                shopper.traces.len() - 1
            });
            let trace = &mut shopper.traces[place];
            if is_purchase {
                let (_, weight, strength) =
                    *order.insert(order.filter(|(time, ..)| *time == entry.time).unwrap_or_else(|| {
                        let weight = entry.time.decay(now, HABIT_HALF_LIFE);
                        (habits, shopper.orders) = (habits + weight, shopper.orders + 1);
                        (entry.time, weight, Strength::of(&entry, now))
                    }));
                if trace.orders == 0 {
                    (trace.last_bought_at, trace.orders_since) = (entry.time, shopper.orders - 1);
                }
                (trace.orders, trace.habit, trace.first_bought_at) =
                    (trace.orders + 1, trace.habit + weight, entry.time);
                trace.strength.add(strength);
            } else {
                if trace.looks == 0 {
                    (trace.looks_since, shopper.looked_at) = (shopper.looked_at, shopper.looked_at + 1);
                }
                let weight = look * (0.3 + 0.7 * entry.time.decay(now, ATTENTION_HALF_LIFE));
                (trace.attention, attention, look) =
                    (trace.attention + weight, attention + weight, (look * FADING).max(1e-4));
                (trace.looks, shopper.looks) = (trace.looks + 1, shopper.looks + 1);
                trace.carts += u16::from(entry.kind == EventKind::AddToCart);
                trace.strength.add(Strength::of(&entry, now));
            }
        }
        // One faint look or one old order is not the whole of a shopper.
        for trace in &mut shopper.traces {
            trace.attention /= attention + 0.1;
            trace.habit /= habits + 0.5;
        }
        let weight = |trace: &Interaction| trace.attention + trace.habit;
        keep_best(&mut shopper.traces, TRACES, |a, b| {
            weight(b).total_cmp(&weight(a)).then(a.key.cmp(&b.key))
        });
        shopper
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attention_fades_with_each_later_look_and_habit_is_a_share_of_orders() {
        let now = Time(1_800_000_000_000);
        let entry = |kind, id, age| Entry { time: now - age, kind, product: ProductKey::of(id), quantity: 1 };
        let latest_first = [
            entry(EventKind::View, "hat", Duration::ZERO),
            entry(EventKind::View, "tea", Duration::ZERO),
            entry(EventKind::Purchase, "tea", Duration::ZERO),
            entry(EventKind::Purchase, "mug", Duration::ZERO),
            entry(EventKind::Purchase, "tea", HABIT_HALF_LIFE),
        ];
        let shopper = Shopper::new(latest_first.into_iter(), now);
        let figures: Vec<_> =
            shopper.traces.iter().map(|t| (t.attention, t.habit, t.looks_since, t.undecided)).collect();
        assert_eq!(figures, [(0.6 / 1.7, 0.75, 1, true), (1.0 / 1.7, 0.0, 0, true), (0.0, 0.5, 0, false)]);
        assert_eq!((shopper.looks, shopper.orders), (2, 2));
    }
}
