//! A server's second runtime, which keeps all other work away from the threads that answer pages.
//!
//! On Linux its threads have a low priority and leave one processor alone. The priority decides who runs when
//! the machine is saturated. The spare processor keeps the tail short, since the scheduler lets a busy thread of
//! any priority finish its time slice. The priority is the lowest only during a `separation`, which ends
//! if that starves them, since they hold locks and apply stock updates.
//!
//! A process that has not called [`start`] runs everything on its one runtime.

#[cfg(target_os = "linux")]
mod confinement;
#[cfg(target_os = "linux")]
mod separation;

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::{JoinError, JoinHandle};
use tokio_util::task::AbortOnDropHandle;
use vitrine_domain::{Error, Result};

/// Spare threads take turns at the little work of an idle process, so a longer life would keep a burst's for good.
pub const SPARE_THREAD_LIFE: Duration = Duration::from_secs(2);
/// A large request computes on a worker, so there must be more of them than a small machine has processors.
const FEWEST_WORKERS: usize = 4;

static RUNTIMES: OnceLock<Runtimes> = OnceLock::new();

struct Runtimes {
    foreground: Handle,
    background: Handle,
}

/// Call it once, before any task is spawned. The caller shuts the new runtime down.
pub fn start(foreground: &Runtime) -> io::Result<Runtime> {
    let background = build()?;
    let runtimes =
        Runtimes { foreground: foreground.handle().clone(), background: background.handle().clone() };
    RUNTIMES.set(runtimes).map_err(|_| io::Error::other("the background runtime has been started before"))?;
    #[cfg(target_os = "linux")]
    separation::start(foreground.metrics())?;
    Ok(background)
}

fn build() -> io::Result<Runtime> {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    let mut builder = Builder::new_multi_thread();
    builder.enable_all().thread_name("background");
    builder.worker_threads(processors.max(FEWEST_WORKERS)).thread_keep_alive(SPARE_THREAD_LIFE);
    #[cfg(target_os = "linux")]
    builder.on_thread_start(confinement::on_thread_start());
    builder.build()
}

pub fn handle() -> Handle {
    RUNTIMES.get().map_or_else(Handle::current, |runtimes| runtimes.background.clone())
}

/// A socket is served by the runtime that opened it, so those that pages wait for are opened on this one.
pub fn foreground() -> Handle {
    RUNTIMES.get().map_or_else(Handle::current, |runtimes| runtimes.foreground.clone())
}

/// The task goes on to its end, even if nobody waits for it.
pub fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    handle().spawn(work)
}

/// Runs a future that computes for milliseconds between its waits. It is cancelled with its caller.
pub async fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T> {
    AbortOnDropHandle::new(spawn(work)).await.map_err(failure)
}

/// Runs slow synchronous work. A panic in it is the caller's.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    handle().spawn_blocking(work).await.map_err(failure)?
}

fn failure(error: JoinError) -> Error {
    match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(_) => Error::unavailable("the process is stopping"),
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[cfg(target_os = "linux")]
    #[test]
    fn background_threads_and_theirs_have_a_low_priority_and_spare_one_processor() {
        let limits = || {
            let niceness = rustix::process::getpriority_process(Some(rustix::thread::gettid())).unwrap();
            (niceness, rustix::thread::sched_getaffinity(None).unwrap().count())
        };
        let (niceness, processors) = limits();
        let runtime = build().unwrap();
        let of_worker = runtime.block_on(runtime.spawn(async move { limits() })).unwrap();
        let of_child = runtime.spawn_blocking(move || std::thread::spawn(limits).join().unwrap());
        let of_child = runtime.block_on(of_child).unwrap();

        assert_eq!(of_worker, of_child);
        assert_eq!(of_worker.1, (processors - 1).max(1));
        assert_eq!(of_worker.0, (niceness.max(0) + 10).min(19));
        assert_eq!(limits(), (niceness, processors));
    }

    #[tokio::test]
    async fn work_is_cancelled_with_its_caller() {
        let (sender, receiver) = tokio::sync::oneshot::channel::<()>();
        let endless = async move {
            let _held = sender;
            std::future::pending::<()>().await
        };
        assert!(run(endless).now_or_never().is_none());
        assert!(receiver.await.is_err());
    }
}
