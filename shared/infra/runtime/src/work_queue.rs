//! Tracks which shops need work, and when. A shop that is not on a work queue costs nothing.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use vitrine_domain::{Result, ShopId, Time};

use crate::changes::{ChangeLog, Cursor};

/// Work on a shop may take a thread, so work on many must not start all at once.
pub const SHOPS_AT_ONCE: usize = 8;

#[derive(Default)]
pub struct WorkQueue(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    times: HashMap<ShopId, Time>,
    in_order: BTreeSet<(Time, ShopId)>,
    followed: Vec<(Arc<ChangeLog>, Cursor)>,
}

impl WorkQueue {
    /// A shop is due whenever one of the logs notes a change to it.
    pub fn following(logs: impl IntoIterator<Item = Arc<ChangeLog>>) -> Self {
        let followed = logs.into_iter().map(|log| (log, Cursor::default())).collect();
        Self(Mutex::new(Entries { followed, ..Entries::default() }))
    }

    pub fn add(&self, shop: &ShopId) {
        self.add_at(shop, Time(0));
    }

    /// A shop keeps only its earliest time, so each visit must name the next.
    pub fn add_at(&self, shop: &ShopId, time: Time) {
        self.0.lock().add(shop, time);
    }

    /// Visits the shops that are due. One whose visit fails is due again, and holds up no other.
    pub async fn run_due<F: Future<Output = Result<()>>>(
        &self,
        concurrency: usize,
        visit: impl Fn(ShopId) -> F,
    ) -> Result<()> {
        let due = self.0.lock().take_due(Time::now());
        let visits = stream::iter(due).map(|shop| {
            let visit = visit(shop.clone());
            async move { visit.await.inspect_err(|_| self.add(&shop)) }
        });
        visits.buffer_unordered(concurrency).collect::<Vec<_>>().await.into_iter().collect()
    }
}

impl Entries {
    fn add(&mut self, shop: &ShopId, time: Time) {
        if self.times.get(shop).is_some_and(|earlier| *earlier <= time) {
            return;
        }
        if let Some(later) = self.times.insert(shop.clone(), time) {
            self.in_order.remove(&(later, shop.clone()));
        }
        self.in_order.insert((time, shop.clone()));
    }

    fn take_due(&mut self, now: Time) -> Vec<ShopId> {
        let mut changed = Vec::new();
        for (log, cursor) in &mut self.followed {
            let changes = log.since(*cursor);
            *cursor = changes.cursor;
            changed.extend(changes.versions);
        }
        changed.iter().for_each(|(shop, _)| self.add(shop, now));
        let mut due = Vec::new();
        while self.in_order.first().is_some_and(|(time, _)| *time <= now)
            && let Some((_, shop)) = self.in_order.pop_first()
        {
            self.times.remove(&shop);
            due.push(shop);
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::Error;

    use super::*;

    fn shop(name: &str) -> ShopId {
        name.parse().unwrap()
    }

    #[test]
    fn a_shop_is_due_once_at_its_earliest_time_or_when_it_changes() {
        let log = Arc::new(ChangeLog::default());
        let work_queue = WorkQueue::following([log.clone()]);
        let due = |now| work_queue.0.lock().take_due(Time(now));
        for time in [30, 20, 40] {
            work_queue.add_at(&shop("uk"), Time(time));
        }
        log.note(&shop("de"), 1);
        assert_eq!([due(19), due(20), due(50)], [vec![shop("de")], vec![shop("uk")], vec![]]);
    }

    #[tokio::test]
    async fn only_a_failed_visit_is_repeated() {
        let work_queue = WorkQueue::default();
        work_queue.add(&shop("de"));
        work_queue.add(&shop("uk"));
        let visit = async |visited| if visited == shop("de") { Err(Error::unavailable("")) } else { Ok(()) };
        assert!(work_queue.run_due(1, visit).await.is_err());
        assert_eq!(work_queue.0.lock().take_due(Time::now()), [shop("de")]);
    }
}
