//! What a connection is doing, so that one that is idle or slow to read can be closed.

use std::collections::BTreeSet;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::{Buf, Bytes};
use http::Response;
use hyper::body::{Frame, SizeHint};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use tonic::Status;
use tonic::body::Body;

/// Marks a response that may stay open and silent for ever, and so does not keep its connection.
#[derive(Clone)]
pub struct Standby;

pub enum Lapse {
    Idle,
    SlowReader,
}

#[derive(Clone)]
pub struct Activity(Arc<Mutex<State>>);

struct State {
    calls: usize,
    last_call_ended: Instant,
    /// When each unsent chunk was made, and its number.
    unsent: BTreeSet<(Instant, u64)>,
    chunks: u64,
}

impl Activity {
    pub fn new() -> Self {
        let state = State { calls: 0, last_call_ended: Instant::now(), unsent: BTreeSet::new(), chunks: 0 };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn begin_call(&self) -> OpenCall {
        self.0.lock().calls += 1;
        OpenCall(self.clone())
    }

    /// Returns once there has been no call for `idle`, or a chunk of a reply has waited for `reply`.
    pub async fn lapse(&self, idle: Duration, reply: Duration) -> Lapse {
        loop {
            let now = Instant::now();
            let (idle_since, oldest_unsent) = self.0.lock().waits(now);
            let (idle_at, slow_at) = (idle_since + idle, oldest_unsent + reply);
            if slow_at <= now {
                return Lapse::SlowReader;
            }
            if idle_at <= now {
                return Lapse::Idle;
            }
            sleep_until(idle_at.min(slow_at)).await;
        }
    }

    fn track(&self, bytes: Bytes) -> Unsent {
        let mut state = self.0.lock();
        state.chunks += 1;
        let entry = (Instant::now(), state.chunks);
        state.unsent.insert(entry);
        Unsent { bytes, entry, activity: self.clone() }
    }
}

impl State {
    /// Since when the connection has been idle, and a reply has waited. `now` stands for neither.
    fn waits(&self, now: Instant) -> (Instant, Instant) {
        match self.unsent.first() {
            Some((oldest, _)) => (now, *oldest),
            None if self.calls > 0 => (now, now),
            None => (self.last_call_ended, now),
        }
    }
}

pub struct OpenCall(Activity);

impl OpenCall {
    /// The call lasts until the reply's last chunk has been made.
    pub fn reply(self, response: Response<Body>) -> Response<Reply> {
        let activity = self.0.clone();
        let call = response.extensions().get::<Standby>().is_none().then_some(self);
        response.map(|body| Reply { body, activity, _call: call })
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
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
    type Data = Unsent;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Unsent>, Status>>> {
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

/// hyper holds it until both TCP and HTTP/2's flow control have let it go out.
pub struct Unsent {
    bytes: Bytes,
    entry: (Instant, u64),
    activity: Activity,
}

impl Buf for Unsent {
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

impl Drop for Unsent {
    fn drop(&mut self) {
        self.activity.0.lock().unsent.remove(&self.entry);
    }
}
