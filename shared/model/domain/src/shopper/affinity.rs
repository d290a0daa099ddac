//! The affinity model: from a shopper's history to scored interests.
//!
//! Interests are worked out when they are read. They thus follow a product that changes category,
//! and events that arrived before their product.

use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};

use crate::shopper::profile::Entry;
use crate::time::days;
use crate::{InterestId, Time, keep_best};

const RECENT_HALF_LIFE: Duration = Duration::from_secs(3 * 3_600);
const HISTORICAL_HALF_LIFE: Duration = days(60);
const RECENT_WEIGHT: f32 = 4.0;
/// What each further facet or category level multiplies a score by.
const NARROWNESS: f32 = 1.5;
/// The most interests that a profile has.
pub const MAX_INTERESTS: usize = 100;

/// Decayed sums of a shopper's actions, on two time scales.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Strength {
    pub recent: f32,
    pub historical: f32,
}

impl Strength {
    #[inline]
    pub fn of(entry: &Entry, now: Time) -> Self {
        let intent = entry.kind.intent();
        Self {
            recent: intent * entry.time.decay(now, RECENT_HALF_LIFE),
            historical: intent * entry.time.decay(now, HISTORICAL_HALF_LIFE),
        }
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.recent += other.recent;
        self.historical += other.historical;
    }

    pub fn total(self) -> f32 {
        RECENT_WEIGHT * self.recent + self.historical
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Affinity {
    pub interest: InterestId,
    pub strength: Strength,
    pub score: f32,
}

/// Returns the `limit` best interests of some products, best first.
///
/// A broad interest collects the strength of all its narrow ones. The square root keeps it from always coming
/// before them.
pub fn affinities<I: IntoIterator<Item = InterestId>>(
    products: impl Iterator<Item = (Strength, I)>,
    limit: usize,
) -> Vec<Affinity> {
    let mut sums: HashMap<InterestId, Strength> = HashMap::with_capacity(100);
    for (strength, interests) in products {
        for interest in interests {
            sums.entry(interest).or_default().add(strength);
        }
    }
    let by_depth: [f32; 8] = std::array::from_fn(|depth| NARROWNESS.powi(depth as i32 - 1));
    let scored = |(interest, strength): (InterestId, Strength)| Affinity {
        interest,
        strength,
        score: strength.total().sqrt() * by_depth[interest.depth()],
    };
    let mut affinities: Vec<Affinity> = sums.into_iter().map(scored).collect();
    keep_best(&mut affinities, limit, |a, b| b.score.total_cmp(&a.score).then(a.interest.cmp(&b.interest)));
    affinities
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ProductKey;
    use crate::shopper::event::EventKind;
    use crate::shopper::event::Origin;

    const NOW: Time = Time(1_800_000_000_000);

    fn strength(kind: EventKind, age: Duration) -> Strength {
        Strength::of(
            &Entry {
                time: NOW - age,
                kind,
                product: ProductKey(1),
                quantity: 1,
                origin: Origin::Public,
                order: None,
                size: Default::default(),
            },
            NOW,
        )
    }

    #[test]
    fn strength_halves_on_each_scale() {
        assert_eq!(strength(EventKind::AddToCart, RECENT_HALF_LIFE).recent, 1.0);
        assert_eq!(strength(EventKind::Purchase, days(60)), Strength { recent: 0.0, historical: 1.5 });
    }

    #[test]
    fn recent_and_narrow_come_before_old_and_broad() {
        let [shoes, red_shoes, hats] =
            [(8, 1), (16, 2), (24, 1)].map(|(hash, depth)| InterestId::new(hash, depth));
        let products = [
            (strength(EventKind::Purchase, days(60)), vec![hats]),
            (strength(EventKind::View, Duration::ZERO), vec![shoes, red_shoes]),
        ];
        let scores: Vec<_> =
            affinities(products.into_iter(), 9).iter().map(|a| (a.interest, a.score)).collect();
        assert_eq!(scores, [(red_shoes, 5f32.sqrt() * 1.5), (shoes, 5f32.sqrt()), (hats, 1.5f32.sqrt())]);
    }
}
