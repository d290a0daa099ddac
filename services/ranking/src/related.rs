//! One product's related products, in bounded space.

use serde::{Deserialize, Serialize};

const FULL: usize = 160;
const AFTER_PRUNING: usize = 80;

/// Weights by the other product's index. When the list is full its lighter half goes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Related(pub Vec<(u32, f32)>);

impl Related {
    pub fn add(&mut self, other: u32, weight: f32) {
        if let Some((_, sum)) = self.0.iter_mut().find(|(known, _)| *known == other) {
            *sum += weight;
            return;
        }
        if self.0.len() == FULL {
            vitrine_domain::keep_best(&mut self.0, AFTER_PRUNING, |a, b| b.1.total_cmp(&a.1));
        }
        self.0.push((other, weight));
    }

    pub fn scale(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|(_, weight)| *weight *= factor);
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
