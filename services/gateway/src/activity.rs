//! Tracks what a connection is doing, so that one that is idle or slow to read can be closed.

use std::collections::BTreeSet;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::{Buf, Bytes};
use http::Response;
use hyper::body::{Frame, SizeHint};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};
use tonic::Status;
use tonic::body::Body;

/// While more than this of a listener's replies is unsent, a client has only `SHORT_REPLY_TIMEOUT` to read a new
/// one.
const MAX_UNSENT_BYTES: usize = 128 << 20;
const SHORT_REPLY_TIMEOUT: Duration = Duration::from_secs(1);

/// Marks a response that may stay open and silent for ever. Its connection is closed as idle all the same.
#[derive(Clone)]
pub struct CountsAsIdle;

#[derive(Debug, PartialEq)]
pub enum Timeout {
    Idle,
    SlowReader,
}

#[derive(Clone)]
pub struct Activity(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    reply_timeout: Duration,
    /// Counts the unsent bytes on all of the listener's connections.
    unsent_bytes: Arc<AtomicUsize>,
    deadline_shortened: Notify,
}

struct State {
    calls: usize,
    last_call_ended: Instant,
    /// Holds the deadline and the number of each unsent chunk.
    unsent: BTreeSet<(Instant, u64)>,
    chunks: u64,
}

impl Activity {
    pub fn new(reply_timeout: Duration, unsent_bytes: Arc<AtomicUsize>) -> Self {
        let state = State { calls: 0, last_call_ended: Instant::now(), unsent: BTreeSet::new(), chunks: 0 };
        Self(Arc::new(Shared {
            state: state.into(),
            reply_timeout,
            unsent_bytes,
            deadline_shortened: Notify::new(),
        }))
    }

    pub fn begin_call(&self) -> OpenCall {
        self.0.state.lock().calls += 1;
        OpenCall(self.clone())
    }

    /// Returns once there has been no call for `idle`, or a chunk of a reply is overdue.
    pub async fn timed_out(&self, idle: Duration) -> Timeout {
        loop {
            let now = Instant::now();
            let (idle_since, first_due) = self.0.state.lock().idle_since_and_first_due(now);
            let idle_at = idle_since + idle;
            let slow_at = first_due.unwrap_or(now + self.0.reply_timeout);
            if slow_at <= now {
                return Timeout::SlowReader;
            }
            if idle_at <= now {
                return Timeout::Idle;
            }
            let _ = timeout_at(idle_at.min(slow_at), self.0.deadline_shortened.notified()).await;
        }
    }

    fn track(&self, bytes: Bytes) -> UnsentChunk {
        let Shared { state, reply_timeout, unsent_bytes, deadline_shortened } = &*self.0;
        let size = bytes.len();
        let is_over_limit = unsent_bytes.fetch_add(size, Relaxed) > MAX_UNSENT_BYTES;
        let allowed = if is_over_limit { SHORT_REPLY_TIMEOUT.min(*reply_timeout) } else { *reply_timeout };
        let mut state = state.lock();
        state.chunks += 1;
        let entry = (Instant::now() + allowed, state.chunks);
        state.unsent.insert(entry);
        if is_over_limit {
            deadline_shortened.notify_one();
        }
        UnsentChunk { bytes, size, entry, activity: self.clone() }
    }
}

impl State {
    /// Returns the time since which the connection has been idle (`now` if it is busy), and the deadline of its
    /// first unsent chunk.
    fn idle_since_and_first_due(&self, now: Instant) -> (Instant, Option<Instant>) {
        match self.unsent.first() {
            Some((due, _)) => (now, Some(*due)),
            None if self.calls > 0 => (now, None),
            None => (self.last_call_ended, None),
        }
    }
}

pub struct OpenCall(Activity);

impl OpenCall {
    /// The call lasts until the reply's last chunk has been made.
    pub fn reply(self, response: Response<Body>) -> Response<Reply> {
        let activity = self.0.clone();
        let call = response.extensions().get::<CountsAsIdle>().is_none().then_some(self);
        response.map(|body| Reply { body, activity, _call: call })
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let mut state = self.0.0.state.lock();
        state.calls -= 1;
        state.last_call_ended = Instant::now();
    }
}

pub struct Reply {
    body: Body,
    activity: Activity,
    _call: Option<OpenCall>,
}

impl hyper::body::Body for Reply {
    type Data = UnsentChunk;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<UnsentChunk>, Status>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        frame.map_ok(|frame| frame.map_data(|bytes| self.activity.track(bytes)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A chunk of a reply. hyper holds it until both TCP and HTTP/2's flow control have let it go out.
pub struct UnsentChunk {
    bytes: Bytes,
    size: usize,
    entry: (Instant, u64),
    activity: Activity,
}

impl Buf for UnsentChunk {
    fn remaining(&self) -> usize {
        self.bytes.remaining()
    }

    fn chunk(&self) -> &[u8] {
        self.bytes.chunk()
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
    }
}

impl Drop for UnsentChunk {
    fn drop(&mut self) {
        self.activity.0.state.lock().unsent.remove(&self.entry);
        self.activity.0.unsent_bytes.fetch_sub(self.size, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::time::{HOUR, MINUTE};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn while_too_much_is_unsent_a_new_reply_waits_only_briefly() {
        let unsent_bytes = Arc::default();
        let connection = || Activity::new(MINUTE, Arc::clone(&unsent_bytes));
        let time_out = async || {
            let activity = connection();
            let started = Instant::now();
            let (timeout, _unsent) =
                tokio::join!(activity.timed_out(HOUR), async { activity.track("page".into()) });
            (timeout, started.elapsed())
        };
        let unread = connection().track(vec![0; MAX_UNSENT_BYTES + 1].into());
        assert_eq!(time_out().await, (Timeout::SlowReader, SHORT_REPLY_TIMEOUT));
        drop(unread);
        assert_eq!(time_out().await, (Timeout::SlowReader, MINUTE));
    }
}
