//! One shop's counts behind a lock of their own. Facts queue while it is held, so the log's follower goes on
//! with the other shops.

use parking_lot::Mutex;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_engagement::Settings;
use vitrine_log::Decoded;

use crate::counts::Counts;

/// Past this many queued facts, which take about 200 MB, the follower waits for the shop.
const MAX_QUEUED_FACTS: usize = 500_000;

#[derive(Default)]
pub struct ShopCounts {
    counts: Mutex<Counts>,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    batches: Vec<Batch>,
    facts: usize,
}

/// One shop's share of some whole records of the log, with all that it takes to count them.
pub struct Batch {
    pub records: Vec<Decoded<FactRecord>>,
    pub catalog: ShopCatalog,
    pub settings: Settings,
}

impl ShopCounts {
    pub fn enqueue(&self, batch: Batch) {
        let mut queue = self.queue.lock();
        queue.facts += batch.records.iter().map(|record| record.value.facts.len()).sum::<usize>();
        queue.batches.push(batch);
    }

    /// Counts the queued facts, or leaves them to whoever holds the lock or takes it next.
    pub fn count_unless_busy(&self) {
        let is_full = self.queue.lock().facts > MAX_QUEUED_FACTS;
        if let Some(mut counts) = if is_full { Some(self.counts.lock()) } else { self.counts.try_lock() } {
            self.count_queued(&mut counts);
        }
    }

    /// Runs `work` on counts that hold every fact queued so far. It may wait long, so call it off the async threads.
    pub fn with<T>(&self, work: impl FnOnce(&mut Counts) -> T) -> T {
        let mut counts = self.counts.lock();
        self.count_queued(&mut counts);
        let result = work(&mut counts);
        // What has queued meanwhile would otherwise take the follower's time, which all shops share.
        self.count_queued(&mut counts);
        result
    }

    fn count_queued(&self, counts: &mut Counts) {
        let Queue { batches, .. } = std::mem::take(&mut *self.queue.lock());
        batches.into_iter().for_each(|batch| batch.add_to(counts));
    }
}

impl Batch {
    fn add_to(self, counts: &mut Counts) {
        // A snapshot may hold a shop's counts from later than its own place in the log.
        let counted = counts.position.clone();
        for Decoded { partition, offset, value } in self.records {
            if offset < counted.get(partition) {
                continue;
            }
            counts.position.advance(partition, offset + 1);
            counts.add_all(&value.facts, &self.catalog);
            value.facts.iter().for_each(|fact| counts.engagement.add(&fact.increments, &self.settings));
            if !value.pages_served.is_empty() {
                counts.pages_served.add(&value.pages_served);
            }
        }
    }
}
