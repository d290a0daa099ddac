//! One product's related products, in bounded space.

use vitrine_records::{Convert, Result, pb};

const FULL: usize = 192;
const CROWDED: usize = 160;
const AFTER_PRUNING: usize = 80;

/// Weights by the other product's index. One product may come several times: adding them up only
/// when the list is full saves a search for each. If it is still crowded then, its lighter half goes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Related(pub Vec<(u32, f32)>);

impl Convert<Option<pb::Related>> for Related {
    fn to_proto(&self) -> Option<pb::Related> {
        let (products, weights) = self.0.iter().copied().unzip();
        Some(pb::Related { products, weights })
    }

    fn from_proto(proto: Option<pb::Related>) -> Result<Self> {
        let pb::Related { products, weights } = proto.unwrap_or_default();
        Ok(Self(products.iter().copied().zip(weights.iter().copied()).collect()))
    }
}

impl Related {
    pub fn add(&mut self, other: u32, weight: f32) {
        if self.0.len() == FULL {
            sum_repeats(&mut self.0);
            if self.0.len() >= CROWDED {
                self.0.select_nth_unstable_by(AFTER_PRUNING, |a, b| b.1.total_cmp(&a.1));
                self.0.truncate(AFTER_PRUNING);
            }
        }
        reserve_one(&mut self.0);
        self.0.push((other, weight));
    }

    /// Takes back what [`Self::add`] has added, as far as the list still holds it.
    pub fn subtract(&mut self, other: u32, weight: f32) {
        let left =
            self.0.extract_if(.., |(known, _)| *known == other).map(|(_, it)| it).sum::<f32>() - weight;
        // Rounding leaves a trace of a weight that is wholly gone.
        if left > weight / 1_000.0 {
            self.0.push((other, left));
        }
    }

    pub fn scale(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|(_, weight)| *weight *= factor);
    }
}

/// Drops the weakest relations of all the lists, until a tenth of `limit` is free.
pub fn keep_strongest(mut lists: Vec<&mut Related>, limit: usize) {
    // The upper half of a float keeps its order.
    let bin = |weight: f32| (weight.to_bits() >> 16) as usize;
    let mut by_bin = vec![0; 1 << 16];
    for Related(list) in &mut lists {
        sum_repeats(list);
        list.iter().for_each(|(_, weight)| by_bin[bin(*weight)] += 1);
    }
    let mut kept = 0;
    let first_too_many = by_bin.iter().rposition(|count| {
        kept += count;
        kept > limit / 10 * 9
    });
    let Some(weakest) = first_too_many else { return };
    // That bin may hold most of them, and so keeps as many as there is room for.
    let mut room = limit / 10 * 9 - (kept - by_bin[weakest]);
    for Related(list) in lists {
        list.retain(|(_, weight)| {
            let fits = bin(*weight) == weakest && room > 0;
            room -= usize::from(fits);
            fits || bin(*weight) > weakest
        });
        // `shrink_to_fit` leaves a block where it is unless it halves.
        *list = list.clone();
    }
}

pub fn sum_repeats<K: Ord + Copy>(weights: &mut Vec<(K, f32)>) {
    weights.sort_unstable_by_key(|(key, _)| *key);
    weights.dedup_by(|later, kept| {
        kept.1 += if later.0 == kept.0 { later.1 } else { 0.0 };
        later.0 == kept.0
    });
}

/// Reserves room for one more element. With millions of short lists, doubling would leave a third of their
/// memory empty.
pub fn reserve_one<T>(list: &mut Vec<T>) {
    if list.len() == list.capacity() {
        list.reserve_exact(4 + list.len() / 4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weakest_of_all_lists_go_and_only_as_many_as_must() {
        let mut lists =
            [vec![(1, 0.5), (2, 9.0), (1, 0.5), (3, 0.1)], (0..16).map(|other| (other, 0.8)).collect()]
                .map(Related);
        keep_strongest(lists.iter_mut().collect(), 30);
        assert_eq!(lists.each_ref().map(|list| list.0.len()), [3, 16]);
        keep_strongest(lists.iter_mut().collect(), 10);
        assert_eq!((&lists[0].0[..], lists[1].0.len()), (&[(1, 1.0), (2, 9.0)][..], 7));
    }

    #[test]
    fn a_strong_relation_outlasts_any_number_of_chance_ones() {
        let mut related = Related::default();
        related.add(0, 1.0);
        related.add(0, 1.0);
        (1..10_000).for_each(|other| related.add(other, 1.0));
        assert!(related.0.len() <= FULL && related.0.contains(&(0, 2.0)));
    }
}
