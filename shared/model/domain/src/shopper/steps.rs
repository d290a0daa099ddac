//! Histories as steps to replay, for training and for evaluation alike.

use crate::shopper::event::EventKind;
use crate::shopper::profile::{Entry, History, VISIT};
use crate::time::DAY;
use crate::{ProductKey, Time};

/// One view, one add to cart or one order.
pub struct Step<'a> {
    /// The index of the step's history among those given.
    pub shopper: usize,
    pub before: &'a [Entry],
    pub entries: &'a [Entry],
}

impl Step<'_> {
    pub fn time(&self) -> Time {
        self.entries[0].time
    }

    /// Returns the products that a home page could have led the shopper to. That excludes a reload, and the
    /// cart or the order that follows from a view.
    pub fn wanted(&self) -> impl Iterator<Item = ProductKey> {
        let (reach, span) =
            if self.entries[0].kind == EventKind::View { (1, VISIT) } else { (usize::MAX, DAY) };
        let recent = self
            .before
            .iter()
            .rev()
            .take(reach)
            .take_while(move |entry| self.time().since(entry.time) < span);
        self.entries
            .iter()
            .map(|entry| entry.product)
            .filter(move |product| !recent.clone().any(|entry| entry.product == *product))
    }
}

/// Whether two neighbouring entries are lines of one order.
pub fn same_step(a: &Entry, b: &Entry) -> bool {
    a.time == b.time && a.kind == b.kind && a.kind == EventKind::Purchase
}

/// Splits histories into steps, oldest first.
pub fn steps(histories: &[History]) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    for (shopper, History { entries: all, .. }) in histories.iter().enumerate() {
        let mut done = 0;
        for entries in all.chunk_by(same_step) {
            steps.push(Step { shopper, before: &all[..done], entries });
            done += entries.len();
        }
    }
    steps.sort_by_key(Step::time);
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shopper::event::Origin;

    #[test]
    fn neither_a_reload_nor_the_order_that_follows_a_view_is_wanted() {
        use EventKind::{Purchase, View};
        let done =
            [(0, View, 1), (1, View, 1), (2, View, 2), (3, Purchase, 1), (3, Purchase, 3), (60, View, 3)];
        let entries = done.map(|(minute, kind, product)| Entry {
            time: Time(minute * 60_000),
            kind,
            product: ProductKey(product),
            quantity: 1,
            origin: Origin::Public,
            order: None,
            size: Default::default(),
        });
        let histories = [History::from(entries.to_vec())];
        let wanted: Vec<Vec<u64>> =
            steps(&histories).iter().map(|step| step.wanted().map(|key| key.0).collect()).collect();
        assert_eq!(wanted, [vec![1], vec![], vec![2], vec![3], vec![3]]);
    }

    #[test]
    fn a_second_view_is_wanted_only_on_another_visit() {
        let view = |time| Entry {
            time,
            kind: EventKind::View,
            product: ProductKey(1),
            quantity: 1,
            origin: Origin::Public,
            order: None,
            size: Default::default(),
        };
        let wanted = |pause| {
            Step { shopper: 0, before: &[view(Time(0))], entries: &[view(Time(0) + pause)] }.wanted().count()
        };
        assert_eq!([VISIT * 29 / 30, VISIT * 31 / 30].map(wanted), [0, 1]);
    }
}
