//! The accept loop of every listener.

use std::borrow::Borrow;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub struct Connection {
    pub stream: TcpStream,
    pub peer: SocketAddr,
    /// Polling a token takes its lock, so each connection has its own.
    pub shutdown: CancellationToken,
}

/// Runs what `serve` returns for each connection, or closes it on `None`. At `shutdown` it lets go of the
/// socket and waits for those tasks, so each must bound its own draining.
pub async fn accept<F: Future<Output: Send> + Send + 'static>(
    socket: impl Borrow<TcpListener>,
    shutdown: &CancellationToken,
    mut serve: impl FnMut(Connection) -> Option<F>,
) {
    let connections = TaskTracker::new();
    while let Some(accepted) = shutdown.run_until_cancelled(socket.borrow().accept()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(RETRY_PAUSE).await;
                continue;
            }
        };
        if let Err(error) = stream.set_nodelay(true) {
            tracing::debug!(%error, "cannot set TCP_NODELAY");
        }
        if let Some(task) = serve(Connection { stream, peer, shutdown: shutdown.child_token() }) {
            connections.spawn(task);
        }
    }
    drop(socket);
    connections.close();
    connections.wait().await;
}
