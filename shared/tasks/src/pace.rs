//! Long work that rests while calls are being answered.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// Each is about as long as a page takes.
const BURST: Duration = Duration::from_micros(200);
const REST: Duration = Duration::from_micros(300);

static CALLS: AtomicU64 = AtomicU64::new(0);

/// Tells paced work that somebody is waiting for this process.
pub fn note_call() {
    CALLS.fetch_add(1, Ordering::Relaxed);
}

/// Unlike a low priority, it is safe for work that takes locks which pages need. With no calls, it
/// never rests. It blocks, so it must not run on the threads that serve requests.
pub struct Pace {
    /// At the end of the last rest.
    calls: Cell<u64>,
    since: Cell<Instant>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { calls: CALLS.load(Ordering::Relaxed).into(), since: Instant::now().into() }
    }
}

impl Pace {
    /// For between small steps, while no such lock is held.
    #[inline]
    pub fn step(&self) {
        if self.is_due(CALLS.load(Ordering::Relaxed), Instant::now) {
            std::thread::sleep(REST);
            self.calls.set(CALLS.load(Ordering::Relaxed));
            self.since.set(Instant::now());
        }
    }

    #[inline]
    fn is_due(&self, calls: u64, now: impl Fn() -> Instant) -> bool {
        calls != self.calls.get() && now() >= self.since.get() + BURST
    }
}

/// Takes a [`Pace::step`] before each item.
pub fn paced<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    let pace = Pace::default();
    items.into_iter().inspect(move |_| pace.step())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_rests_only_after_a_call_and_a_whole_burst() {
        let start = Instant::now();
        let pace = Pace { calls: 7.into(), since: start.into() };
        let cases = [(7, 1_000 * BURST), (8, BURST / 2), (8, BURST)];
        assert_eq!(cases.map(|(calls, worked)| pace.is_due(calls, || start + worked)), [false, false, true]);
    }
}
