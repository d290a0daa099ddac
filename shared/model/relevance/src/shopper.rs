//! A shopper's history, summed up by product.

use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::catalog::size::Size;
use vitrine_domain::shopper::affinity::Strength;
use vitrine_domain::shopper::declared::Declared;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::Entry;
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Time, keep_best};

const MOST_INTERACTIONS: usize = 120;
/// Each later look multiplies the attention on a product by this.
const ATTENTION_DECAY: f32 = 0.6;
const ATTENTION_HALF_LIFE: Duration = days(2);
const HABIT_HALF_LIFE: Duration = days(90);

/// What the shopper has done with one product. A look is a view or an add to cart.
#[derive(Debug, Clone, Copy, Default)]
pub struct Interaction {
    pub key: ProductKey,
    pub strength: Strength,
    /// The product's share of the shopper's looks, in which the last few count most.
    pub attention: f32,
    /// The share of the shopper's orders that held the product, in which recent ones count most.
    pub habit: f32,
    pub looks: u16,
    pub carts: u16,
    pub orders: u16,
    /// How many other products the shopper has looked at since this one.
    pub looks_since: u16,
    /// How many orders the shopper has placed since the last that held this product.
    pub orders_since: u16,
    pub last_at: Time,
    pub last_bought_at: Time,
    pub first_bought_at: Time,
    /// The size that was bought last.
    pub size: Size,
    /// Whether the shopper has looked at the product and not bought it since.
    pub undecided: bool,
}

impl Interaction {
    pub fn viewed(&self) -> bool {
        self.looks > self.carts
    }

    /// Returns how much the product says about the shopper.
    pub fn weight(&self) -> f32 {
        self.attention + self.habit
    }
}

#[derive(Debug)]
pub struct Shopper {
    /// There is one for each product, and the strongest is first.
    pub interactions: Vec<Interaction>,
    pub now: Time,
    pub last_at: Option<Time>,
    /// How many different products the shopper has looked at.
    pub looked_at: u16,
    pub looks: u16,
    pub orders: u16,
    /// What the shopper's traits say. Training goes without it.
    pub declared: Declared,
}

/// The lines of one order share their time, and so their weights are worked out once.
#[derive(Clone, Copy)]
struct Order {
    time: Time,
    weight: f32,
    strength: Strength,
}

impl Shopper {
    pub fn new(latest_first: impl Iterator<Item = Entry>, now: Time) -> Self {
        let expected = latest_first.size_hint().0;
        let mut shopper = Self {
            interactions: Vec::with_capacity(expected),
            now,
            last_at: None,
            looked_at: 0,
            looks: 0,
            orders: 0,
            declared: Declared::default(),
        };
        let mut indices: HashMap<ProductKey, usize> = HashMap::with_capacity(expected);
        let mut recency = 1.0;
        let mut total_attention = 0.0;
        let mut total_habit = 0.0;
        let mut last_order: Option<Order> = None;
        for entry in latest_first {
            let is_purchase = entry.kind == EventKind::Purchase;
            shopper.last_at.get_or_insert(entry.time);
            let index = *indices.entry(entry.product).or_insert_with(|| {
                shopper.interactions.push(Interaction {
                    key: entry.product,
                    undecided: !is_purchase,
                    last_at: entry.time,
                    ..Interaction::default()
                });
                shopper.interactions.len() - 1
            });
            let interaction = &mut shopper.interactions[index];
            if is_purchase {
                let order = last_order.filter(|order| order.time == entry.time).unwrap_or_else(|| {
                    let weight = entry.time.decay(now, HABIT_HALF_LIFE);
                    total_habit += weight;
                    shopper.orders += 1;
                    Order { time: entry.time, weight, strength: Strength::of(&entry, now) }
                });
                last_order = Some(order);
                if interaction.orders == 0 {
                    interaction.last_bought_at = entry.time;
                    interaction.size = entry.size;
                    interaction.orders_since = shopper.orders - 1;
                }
                interaction.orders += 1;
                interaction.habit += order.weight;
                interaction.first_bought_at = entry.time;
                interaction.strength.add(order.strength);
            } else {
                if interaction.looks == 0 {
                    interaction.looks_since = shopper.looked_at;
                    shopper.looked_at += 1;
                }
                let weight = recency * (0.3 + 0.7 * entry.time.decay(now, ATTENTION_HALF_LIFE));
                recency = (recency * ATTENTION_DECAY).max(1e-4);
                total_attention += weight;
                shopper.looks += 1;
                interaction.attention += weight;
                interaction.looks += 1;
                interaction.carts += u16::from(entry.kind == EventKind::AddToCart);
                interaction.strength.add(Strength::of(&entry, now));
            }
        }
        // The constants keep one faint look or one old order from getting the whole share.
        for interaction in &mut shopper.interactions {
            interaction.attention /= total_attention + 0.1;
            interaction.habit /= total_habit + 0.5;
        }
        keep_best(&mut shopper.interactions, MOST_INTERACTIONS, |a, b| {
            b.weight().total_cmp(&a.weight()).then(a.key.cmp(&b.key))
        });
        shopper
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vitrine_domain::shopper::event::Origin;

    #[test]
    fn attention_fades_with_each_later_look_and_habit_is_a_share_of_orders() {
        let now = Time(1_800_000_000_000);
        let entry = |kind, id, age| Entry {
            time: now - age,
            kind,
            product: ProductKey::of(id),
            quantity: 1,
            origin: Origin::Public,
            order: None,
            size: Default::default(),
        };
        let latest_first = [
            entry(EventKind::View, "hat", Duration::ZERO),
            entry(EventKind::View, "tea", Duration::ZERO),
            entry(EventKind::Purchase, "tea", Duration::ZERO),
            entry(EventKind::Purchase, "mug", Duration::ZERO),
            entry(EventKind::Purchase, "tea", HABIT_HALF_LIFE),
        ];
        let shopper = Shopper::new(latest_first.into_iter(), now);
        let figures: Vec<_> =
            shopper.interactions.iter().map(|t| (t.attention, t.habit, t.looks_since, t.undecided)).collect();
        assert_eq!(figures, [(0.6 / 1.7, 0.75, 1, true), (1.0 / 1.7, 0.0, 0, true), (0.0, 0.5, 0, false)]);
        assert_eq!((shopper.looks, shopper.orders), (2, 2));
    }
}
