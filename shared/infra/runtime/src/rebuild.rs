//! Long work that is repeated: harvests, training and snapshots of signals.

use std::time::Duration;

use tokio::sync::Mutex;
use vitrine_domain::Result;

use crate::blocking;

/// A rebuild of fewer products is over so soon that it does not wait for a turn.
const LARGE_REBUILD_SIZE: usize = 20_000;
const MAX_PAUSE: Duration = Duration::from_secs(600);

/// Like [`blocking`], for work that builds a value of `size` products while the last one is in use. Large
/// rebuilds take turns, so that the process needs room for only one.
pub async fn rebuild<T: Send + 'static>(
    size: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static TURN: Mutex<()> = Mutex::const_new(());
    let turn = if size < LARGE_REBUILD_SIZE { None } else { Some(TURN.lock().await) };
    blocking(move || {
        let _turn = turn;
        work()
    })
    .await
}

/// Returns the pause that keeps repeated work to one part in `parts` of a core. It is bounded, since work on a
/// saturated machine takes far longer than it costs.
pub fn pause_after(took: Duration, parts: u32) -> Duration {
    (took * parts).min(MAX_PAUSE)
}
