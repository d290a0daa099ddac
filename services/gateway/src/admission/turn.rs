//! The costly calls of a source run one at a time, and rest while others are served pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

/// A rest is this many times as long as the call before it, which leaves a source a tenth of a core.
const REST_FACTOR: u32 = 9;
/// A call that took longer was mostly waiting.
const LONGEST_REST: Duration = Duration::from_secs(3);

pub struct Turns {
    /// For all sources together, since a decoded message can take a hundred times its size.
    places: Arc<Semaphore>,
    pages: Arc<AtomicU64>,
}

/// Holds the end of the source's rest.
#[derive(Default)]
pub struct Queue(Arc<Mutex<Option<Instant>>>);

/// It ends when its last clone is dropped.
#[derive(Clone)]
pub struct Turn(Arc<parking_lot::Mutex<Option<Running>>>);

struct Running {
    rest_ends_at: OwnedMutexGuard<Option<Instant>>,
    _place: OwnedSemaphorePermit,
    began_at: Instant,
    pages: Arc<AtomicU64>,
    pages_before: u64,
    is_waived: bool,
}

impl Default for Turns {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { places: Arc::new(Semaphore::new((cores / 2).max(2))), pages: Arc::default() }
    }
}

impl Turns {
    pub fn note_page(&self) {
        self.pages.fetch_add(1, Relaxed);
    }

    pub async fn take(&self, queue: &Queue) -> Turn {
        let rest_ends_at = queue.0.clone().lock_owned().await;
        // Pages during the rest count too, since a short call may well fall between two of them.
        let pages_before = self.pages.load(Relaxed);
        if let Some(end) = rest_ends_at.filter(|end| *end > Instant::now()) {
            sleep_until(end).await;
        }
        let running = Running {
            rest_ends_at,
            _place: self.places.clone().acquire_owned().await.expect("nothing closes it"),
            began_at: Instant::now(),
            pages: self.pages.clone(),
            pages_before,
            is_waived: false,
        };
        Turn(Arc::new(Some(running).into()))
    }
}

impl Turn {
    /// Ends it now, and with no rest.
    pub fn waive(&self) {
        if let Some(mut running) = self.0.lock().take() {
            running.is_waived = true;
        }
    }
}

/// It rests also when the caller has hung up, or that would be a way round.
impl Drop for Running {
    fn drop(&mut self) {
        let rests = !self.is_waived && self.pages.load(Relaxed) != self.pages_before;
        let rest = (self.began_at.elapsed() * REST_FACTOR).min(LONGEST_REST);
        *self.rest_ends_at = rests.then(|| Instant::now() + rest);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::time::sleep;

    use super::*;

    const WORK: Duration = Duration::from_millis(100);

    #[tokio::test(start_paused = true)]
    async fn a_source_waits_for_its_own_call_and_not_for_anothers() {
        let (turns, one, other) = (Turns::default(), Queue::default(), Queue::default());
        let turn = turns.take(&one).await;
        assert!(turns.take(&one).now_or_never().is_none());
        assert!(turns.take(&other).now_or_never().is_some());
        drop(turn);
        assert!(turns.take(&one).now_or_never().is_some());
    }

    #[tokio::test(start_paused = true)]
    async fn a_source_rests_only_for_the_sake_of_pages_and_only_if_it_has_no_key() {
        let turns = Turns::default();
        let rest = async |has_pages: bool, has_key: bool| {
            let queue = Queue::default();
            let turn = turns.take(&queue).await;
            sleep(WORK).await;
            has_pages.then(|| turns.note_page());
            has_key.then(|| turn.waive());
            drop(turn);
            let ended_at = Instant::now();
            turns.take(&queue).await;
            ended_at.elapsed()
        };
        assert_eq!(rest(true, false).await, REST_FACTOR * WORK);
        assert_eq!([rest(false, false).await, rest(true, true).await], [Duration::ZERO; 2]);
    }
}
