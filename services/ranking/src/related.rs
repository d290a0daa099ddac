//! One product's related products, in bounded space.

use serde::{Deserialize, Serialize};

const FULL: usize = 192;
const CROWDED: usize = 160;
const AFTER_PRUNING: usize = 80;

/// Weights by the other product's index. One product may come several times: adding them up only
/// when the list is full saves a search for each. If it is still crowded then, its lighter half goes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Related(pub Vec<(u32, f32)>);

impl Related {
    pub fn add(&mut self, other: u32, weight: f32) {
        if self.0.len() == FULL {
            sum_repeats(&mut self.0);
            if self.0.len() >= CROWDED {
                self.0.select_nth_unstable_by(AFTER_PRUNING, |a, b| b.1.total_cmp(&a.1));
                self.0.truncate(AFTER_PRUNING);
            }
        }
        make_room(&mut self.0);
        self.0.push((other, weight));
    }

    pub fn scale(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|(_, weight)| *weight *= factor);
    }
}

pub fn sum_repeats<K: Ord + Copy>(weights: &mut Vec<(K, f32)>) {
    weights.sort_unstable_by_key(|(key, _)| *key);
    weights.dedup_by(|later, kept| {
        kept.1 += if later.0 == kept.0 { later.1 } else { 0.0 };
        later.0 == kept.0
    });
}

/// For one more. With millions of short lists, doubling would leave a third of their memory empty.
pub fn make_room<T>(list: &mut Vec<T>) {
    if list.len() == list.capacity() {
        list.reserve_exact(2 + list.len() / 4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strong_relation_outlasts_any_number_of_chance_ones() {
        let mut related = Related::default();
        related.add(0, 1.0);
        related.add(0, 1.0);
        (1..10_000).for_each(|other| related.add(other, 1.0));
        assert!(related.0.len() <= FULL && related.0.contains(&(0, 2.0)));
    }
}
