//! One shop's count of the pages that this composer has served.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::Mutex;
use vitrine_domain::Result;
use vitrine_domain::engagement::Day;
use vitrine_domain::shopper::fact::PageCount;

pub struct PageCounter {
    reporter: u64,
    /// The pages since the last report began. Pages touch only this.
    recent: AtomicU64,
    totals: Mutex<Totals>,
}

#[derive(Default)]
struct Totals {
    days: BTreeMap<Day, u64>,
    is_unreported: bool,
}

impl Default for PageCounter {
    fn default() -> Self {
        Self { reporter: rand::random(), recent: AtomicU64::default(), totals: Mutex::default() }
    }
}

impl PageCounter {
    /// Counts a page, and returns whether it is the first since the last report began.
    pub fn add_page(&self) -> bool {
        self.recent.fetch_add(1, Relaxed) == 0
    }

    /// Puts the recent pages on `today`, and sends the running totals unless they have all arrived already.
    pub async fn report<F: Future<Output = Result<()>>>(
        &self,
        today: Day,
        send: impl FnOnce(Vec<PageCount>) -> F,
    ) -> Result<()> {
        let mut totals = self.totals.lock().await;
        let recent = self.recent.swap(0, Relaxed);
        if recent > 0 {
            *totals.days.entry(today).or_default() += recent;
            totals.is_unreported = true;
        }
        if totals.is_unreported {
            let count = |(&day, &pages)| PageCount { day, reporter: self.reporter, pages };
            let counts = totals.days.iter().map(count).collect();
            send(counts).await?;
            totals.is_unreported = false;
            // Yesterday's total stays, since a report that began before midnight may still add to it.
            totals.days.retain(|day, _| day.0 >= today.0 - 1);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::Error;

    use super::*;

    /// Returns the days and totals that a report sends.
    async fn sent(counter: &PageCounter, today: i32, outcome: Result<()>) -> Vec<(i32, u64)> {
        let mut sent = Vec::new();
        let send = |counts: Vec<PageCount>| {
            sent.extend(counts.iter().map(|count| (count.day.0, count.pages)));
            std::future::ready(outcome)
        };
        let _ = counter.report(Day(today), send).await;
        sent
    }

    #[tokio::test]
    async fn totals_are_sent_until_they_arrive_and_keep_their_day() {
        let counter = PageCounter::default();
        assert!(counter.add_page() && !counter.add_page());
        assert_eq!(sent(&counter, 1, Ok(())).await, [(1, 2)]);
        assert!(sent(&counter, 1, Ok(())).await.is_empty());
        assert!(counter.add_page());
        assert_eq!(sent(&counter, 1, Err(Error::unavailable("no answer"))).await, [(1, 3)]);
        assert_eq!(sent(&counter, 3, Ok(())).await, [(1, 3)]);
        counter.add_page();
        assert_eq!(sent(&counter, 3, Ok(())).await, [(3, 1)]);
    }
}
