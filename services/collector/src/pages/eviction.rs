//! Making room in a store that is nearly full.

use std::time::Duration;

use vitrine_domain::{Time, keep_best};

/// Returns the number of items above which a store evicts.
pub fn high_water(capacity: usize) -> usize {
    capacity * 95 / 100
}

/// Returns the indexes of the items to evict, given each item's views and the time it was first collected.
pub fn choose(items: &[(u64, Time)], capacity: usize, min_age: Duration, now: Time) -> Vec<usize> {
    if items.len() <= high_water(capacity) {
        return Vec::new();
    }
    let mut old: Vec<usize> = (0..items.len()).filter(|at| now.since(items[*at].1) >= min_age).collect();
    // At least one item goes, or a very small store could never make room.
    keep_best(&mut old, (items.len() / 20).max(1), |a, b| items[*a].cmp(&items[*b]));
    old
}

#[cfg(test)]
mod tests {
    use vitrine_domain::time::days;

    use super::*;

    #[test]
    fn past_95_percent_a_twentieth_goes_the_least_viewed_among_the_old() {
        let now = Time(0) + days(8);
        // Each item has as many views as its index, and every third is young.
        let items: Vec<_> =
            (0..96).map(|at| (at, if at % 3 == 0 { now - days(6) } else { Time(0) })).collect();
        assert_eq!(choose(&items, 100, days(7), now), [1, 2, 4, 5]);
        assert!(choose(&items[..95], 100, days(7), now).is_empty());
        assert!(choose(&items, 100, days(9), now).is_empty());
    }
}
