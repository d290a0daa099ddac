//! The steps of starting and stopping that one process and a member of a mesh share.

use std::time::Duration;

use anyhow::Result;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vitrine_gateway::Readiness;
use vitrine_runtime::Tasks;

use crate::config::Config;

const PURGE_PERIOD: Duration = Duration::from_millis(200);
/// Memory that has been free for this long is returned by whichever thread allocates next, which may hold up a page.
const PURGE_DELAY_MILLIS: std::ffi::c_long = 5_000;

/// Turns huge pages off, and returns freed memory in the background. Huge pages suit the catalogue and the counts,
/// which are loaded by now and stay. Rebuilt values leave holes, which the kernel would fill with memory, and
/// clearing each new huge page delays requests. The holes should go back to the system before the next rebuild adds
/// to them.
pub fn tune_memory_for_serving(tasks: &Tasks) {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MILLIS);
    tasks.spawn(async {
        loop {
            tokio::time::sleep(PURGE_PERIOD).await;
            mimalloc::collect(true);
        }
    });
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::thread::disable_transparent_huge_pages(true) {
        tracing::debug!(%error, "cannot turn huge pages off");
    }
}

/// Gives load balancers time to notice that the server is not ready, and only then stops its listeners.
pub async fn drain(config: &Config, readiness: &watch::Sender<Readiness>, shutdown: &CancellationToken) {
    if readiness.send_if_modified(|readiness| std::mem::take(&mut readiness.is_serving)) {
        tracing::info!("draining");
        tokio::time::sleep(config.server.drain_pause).await;
    }
    shutdown.cancel();
}

#[cfg(unix)]
pub async fn stop_signal() -> Result<()> {
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        interrupt = tokio::signal::ctrl_c() => Ok(interrupt?),
    }
}

#[cfg(not(unix))]
pub async fn stop_signal() -> Result<()> {
    Ok(tokio::signal::ctrl_c().await?)
}
