//! Long work that rests while calls are being answered.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// Each is about as long as a page takes.
const BURST: Duration = Duration::from_micros(200);
const REST: Duration = Duration::from_micros(300);
/// After a call, work rests so many times. The next may be waiting for this very processor, unseen.
const RESTS_AFTER_A_CALL: u8 = 8;

static CALLS: AtomicU64 = AtomicU64::new(0);

/// Tells paced work that somebody is waiting for this process.
pub fn note_call() {
    CALLS.fetch_add(1, Ordering::Relaxed);
}

pub(crate) fn calls() -> u64 {
    CALLS.load(Ordering::Relaxed)
}

/// Unlike a low priority, it is safe for work that takes locks which pages need. With no calls, it
/// never rests. It blocks, so it must not run on the threads that serve requests.
pub struct Pace {
    since: Cell<Instant>,
}

thread_local! {
    /// The calls seen so far, and the rests still owed. They outlast a `Pace`, since work has many short loops.
    static DEBT: Cell<(u64, u8)> = Cell::new((calls(), 0));
}

impl Default for Pace {
    fn default() -> Self {
        Self { since: Instant::now().into() }
    }
}

impl Pace {
    /// For code that short calls share with those that run [`aside`](crate::aside).
    pub fn if_aside() -> Option<Self> {
        crate::bulk::IS_ASIDE.get().then(Self::default)
    }

    /// For between small steps, while no such lock is held.
    #[inline]
    pub fn step(&self) {
        if self.is_due(calls(), Instant::now) {
            std::thread::sleep(REST);
            self.since.set(Instant::now());
        }
    }

    #[inline]
    fn is_due(&self, calls: u64, now: impl Fn() -> Instant) -> bool {
        let (seen, owed) = DEBT.get();
        let owed = if calls == seen { owed } else { RESTS_AFTER_A_CALL };
        let is_due = owed > 0 && now() >= self.since.get() + BURST;
        DEBT.set((calls, owed - u8::from(is_due)));
        is_due
    }
}

/// Takes a [`Pace::step`] before each item.
pub fn paced<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    let pace = Pace::default();
    items.into_iter().inspect(move |_| pace.step())
}

/// The same, with [`Pace::if_aside`].
pub fn paced_if_aside<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    let pace = Pace::if_aside();
    items.into_iter().inspect(move |_| pace.iter().for_each(Pace::step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_rests_only_after_a_whole_burst_and_for_a_while_after_a_call() {
        let pace = Pace::default();
        DEBT.set((7, 0));
        let rests =
            |calls, worked| (0..100).filter(|_| pace.is_due(calls, || pace.since.get() + worked)).count();
        assert_eq!(
            [rests(7, 1_000 * BURST), rests(8, BURST / 2), rests(8, BURST), rests(8, BURST)],
            [0, 0, 8, 0]
        );
    }
}
