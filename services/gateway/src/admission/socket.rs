//! Counts what a connection has read and not yet passed on, such as unfinished headers.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};

use futures::FutureExt;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf, Take};

use super::memory::{Budget, Lease, evicted};

/// The largest size of a request's headers.
pub const HEADER_BYTES: u32 = 64 << 10;
/// hyper doubles a connection's buffer whenever a read fills its first 8 KiB, and keeps it while the client stalls.
const READ_BYTES: u64 = (8 << 10) - 1;
/// A backlog up to this size is part of what any connection costs.
const UNMETERED_BYTES: usize = 16 << 10;

/// The bytes read since the connection last gave a request, or a part of a body.
#[derive(Clone, Default)]
pub struct Backlog(Arc<AtomicUsize>);

impl Backlog {
    /// Resets the count, and returns whether the backlog had made the connection's buffer grow.
    pub fn clear(&self) -> bool {
        self.0.swap(0, Relaxed) > UNMETERED_BYTES
    }
}

pub struct Metered<S> {
    stream: Take<S>,
    backlog: Backlog,
    /// Without a budget, the stream is not metered.
    budget: Option<Arc<Budget>>,
    lease: Option<Lease>,
}

impl<S: AsyncRead + Unpin> Metered<S> {
    pub fn new(stream: S, backlog: Backlog, budget: Option<Arc<Budget>>) -> Self {
        Self { stream: stream.take(u64::MAX), backlog, budget, lease: None }
    }

    fn writer(self: Pin<&mut Self>) -> Pin<&mut S> {
        Pin::new(self.get_mut().stream.get_mut())
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Metered<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { stream, backlog, budget, lease } = self.get_mut();
        let Some(budget) = budget else { return Pin::new(stream).poll_read(context, buffer) };
        let unread = backlog.0.load(Relaxed);
        if unread > UNMETERED_BYTES {
            let lease = lease.get_or_insert_with(|| budget.lease(0));
            // Buffers grow by doubling. Anything beyond the longest headers is a refused body, which is discarded.
            lease.resize(2 * unread.min(HEADER_BYTES as usize));
            if lease.poll_unpin(context).is_ready() {
                return Poll::Ready(Err(io::Error::other(evicted())));
            }
        } else {
            *lease = None;
        }
        stream.set_limit(READ_BYTES);
        let polled = Pin::new(&mut *stream).poll_read(context, buffer);
        backlog.0.fetch_add((READ_BYTES - stream.limit()) as usize, Relaxed);
        polled
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Metered<S> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.writer().poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.writer().poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.get_ref().is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.writer().poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.writer().poll_shutdown(context)
    }
}
