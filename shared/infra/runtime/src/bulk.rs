//! Long work that must not hold up a page.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use vitrine_domain::Result;

use crate::blocking;

/// Work on fewer things is over so soon that it is better not kept waiting.
const MANY: usize = 20_000;
const LONGEST_REST: Duration = Duration::from_secs(600);

/// Like [`blocking`], for work on `size` products or the like. If they are many, it gets only the
/// CPU time that requests leave.
pub async fn bulk<T: Send + 'static>(
    size: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    // Before its first call a process has nobody to give way to, but for others on its machine.
    if size < MANY || crate::pace::calls() == 0 {
        return blocking(work).await;
    }
    // A thread cannot take its priority back, so the pool's own must keep theirs.
    let yielding = move || {
        give_way();
        work()
    };
    blocking(move || {
        std::thread::spawn(yielding).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
    .await
}

/// Like [`bulk`], for work that builds a large value while the last one is in use. Such work takes
/// turns, so that the process needs room for only one.
pub async fn rebuild<T: Send + 'static>(
    size: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static TURN: Mutex<()> = Mutex::const_new(());
    let turn = if size < MANY { None } else { Some(TURN.lock().await) };
    bulk(size, move || {
        let _turn = turn;
        work()
    })
    .await
}

thread_local! {
    pub(crate) static IS_ASIDE: Cell<bool> = const { Cell::new(false) };
}

/// Marks the thread until it is dropped, by a panic too.
struct Aside {
    was: bool,
}

impl Drop for Aside {
    fn drop(&mut self) {
        IS_ASIDE.set(self.was);
    }
}

/// For work that computes for milliseconds between its waits. Meanwhile another thread takes over
/// this one's tasks and sockets.
pub async fn aside<F: Future>(work: F) -> F::Output {
    if Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread {
        return work.await;
    }
    let mut work = pin!(work);
    poll_fn(|context| {
        let _mark = Aside { was: IS_ASIDE.replace(true) };
        block_in_place(|| work.as_mut().poll(context))
    })
    .await
}

/// The pause that keeps repeated work to one part in `parts` of a core. It is bounded, since work
/// that gave way to requests took far longer than it cost.
pub fn rest_after(took: Duration, parts: u32) -> Duration {
    (took * parts).min(LONGEST_REST)
}

/// A merely nice thread would finish its time slice first, which takes longer than several pages.
#[cfg(target_os = "linux")]
fn give_way() {
    use thread_priority::{NormalThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy};

    let (thread, idle) =
        (thread_priority::thread_native_id(), ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Idle));
    if let Err(error) = thread_priority::set_thread_priority_and_policy(thread, ThreadPriority::Min, idle) {
        tracing::debug!(%error, "cannot lower a thread's priority");
    }
}

#[cfg(not(target_os = "linux"))]
fn give_way() {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_one_computes_aside() {
        let (done, wait) = std::sync::mpsc::channel();
        let long = tokio::spawn(aside(async move {
            tokio::spawn(async move { done.send(()) });
            wait.recv_timeout(Duration::from_secs(60))
        }));
        assert_eq!(long.await.unwrap(), Ok(()));
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn only_work_that_is_aside_may_rest() {
        let may_rest = || crate::Pace::if_aside().is_some();
        let nested = async { (aside(async { may_rest() }).await, may_rest()) };
        assert_eq!((may_rest(), aside(nested).await, may_rest()), (false, (true, true), false));
    }

    #[tokio::test]
    async fn only_large_work_gives_way_and_no_other_work_inherits_that() {
        let policy = || {
            let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
            Ok(stat.rsplit_once(") ").unwrap().1.split(' ').nth(38).unwrap().to_owned())
        };
        crate::note_call();
        let (usual, idle) = (policy(), Ok("5".to_owned()));
        assert_eq!([bulk(MANY, policy).await, bulk(MANY - 1, policy).await], [idle, usual]);
    }
}
