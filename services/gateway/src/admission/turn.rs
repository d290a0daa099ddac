//! The costly calls of a source run one at a time, with a cooldown between them while others are served pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

/// A cooldown is this many times as long as the call before it, which leaves a source a fiftieth of a core.
const COOLDOWN_FACTOR: u32 = 49;
/// The cooldown has a limit, because a very long call was mostly waiting.
const MAX_COOLDOWN: Duration = Duration::from_secs(3);

pub struct Turns {
    /// Limits the costly calls of all sources together, since a decoded message can take a hundred times its size.
    permits: Arc<Semaphore>,
    pages: Arc<AtomicU64>,
}

/// A source's calls queue for this lock, which holds the end of the source's cooldown.
#[derive(Default)]
pub struct Queue(Arc<Mutex<Option<Instant>>>);

/// A source's right to run one costly call. It ends when its last clone is dropped.
#[derive(Clone)]
pub struct Turn(Arc<parking_lot::Mutex<Option<Running>>>);

struct Running {
    cooldown_ends_at: OwnedMutexGuard<Option<Instant>>,
    _permit: OwnedSemaphorePermit,
    began_at: Instant,
    pages: Arc<AtomicU64>,
    pages_before: u64,
    skips_cooldown: bool,
}

impl Default for Turns {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { permits: Arc::new(Semaphore::new((cores / 2).max(2))), pages: Arc::default() }
    }
}

impl Turns {
    pub fn count_page(&self) {
        self.pages.fetch_add(1, Relaxed);
    }

    pub async fn take(&self, queue: &Queue) -> Turn {
        let cooldown_ends_at = queue.0.clone().lock_owned().await;
        // Pages during the cooldown count too, since a short call may well fall between two of them.
        let pages_before = self.pages.load(Relaxed);
        if let Some(end) = cooldown_ends_at.filter(|end| *end > Instant::now()) {
            sleep_until(end).await;
        }
        let running = Running {
            cooldown_ends_at,
            _permit: self.permits.clone().acquire_owned().await.expect("nothing closes it"),
            began_at: Instant::now(),
            pages: self.pages.clone(),
            pages_before,
            skips_cooldown: false,
        };
        Turn(Arc::new(Some(running).into()))
    }
}

impl Turn {
    pub fn release_without_cooldown(&self) {
        if let Some(mut running) = self.0.lock().take() {
            running.skips_cooldown = true;
        }
    }
}

/// The cooldown applies also when the caller has hung up, or hanging up would avoid it.
impl Drop for Running {
    fn drop(&mut self) {
        let needs_cooldown = !self.skips_cooldown && self.pages.load(Relaxed) != self.pages_before;
        let cooldown = (self.began_at.elapsed() * COOLDOWN_FACTOR).min(MAX_COOLDOWN);
        *self.cooldown_ends_at = needs_cooldown.then(|| Instant::now() + cooldown);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::time::sleep;

    use super::*;

    const WORK: Duration = Duration::from_millis(20);

    #[tokio::test(start_paused = true)]
    async fn a_source_waits_for_its_own_call_and_not_for_anothers() {
        let turns = Turns::default();
        let one = Queue::default();
        let other = Queue::default();
        let turn = turns.take(&one).await;
        assert!(turns.take(&one).now_or_never().is_none());
        assert!(turns.take(&other).now_or_never().is_some());
        drop(turn);
        assert!(turns.take(&one).now_or_never().is_some());
    }

    #[tokio::test(start_paused = true)]
    async fn a_source_cools_down_only_while_pages_are_served_and_only_if_it_has_no_key() {
        let turns = Turns::default();
        let cooldown = async |has_pages: bool, has_key: bool| {
            let queue = Queue::default();
            let turn = turns.take(&queue).await;
            sleep(WORK).await;
            has_pages.then(|| turns.count_page());
            has_key.then(|| turn.release_without_cooldown());
            drop(turn);
            let ended_at = Instant::now();
            turns.take(&queue).await;
            ended_at.elapsed()
        };
        assert_eq!(cooldown(true, false).await, COOLDOWN_FACTOR * WORK);
        assert_eq!([cooldown(false, false).await, cooldown(true, true).await], [Duration::ZERO; 2]);
    }
}
