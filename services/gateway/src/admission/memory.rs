//! One budget for the memory of requests that are unfinished or waiting.
//!
//! Nothing waits for room, since those who hold it may never finish. The largest holder is evicted instead, so a
//! small request gets through whatever the others do.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::channel::oneshot;
use http::HeaderMap;
use parking_lot::Mutex;
use vitrine_domain::{Error, ErrorKind, Result};

/// A request's task and stream take about this much, however little it has sent.
const REQUEST_OVERHEAD: usize = 16 << 10;
/// A header map takes this much for each header, besides its text.
const HEADER_OVERHEAD: usize = 128;
/// Up to this size only age counts, or requests that have sent nothing would evict every real one.
const SMALL_BYTES: usize = 48 << 10;

pub struct Budget {
    limit: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    used: usize,
    lease_count: u64,
    /// The last holder is the next to be evicted. Dropping its sender tells it so.
    holders: BTreeMap<EvictionOrder, oneshot::Sender<()>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EvictionOrder {
    size_class: usize,
    /// Within a size class, the older lease is evicted first.
    number: Reverse<u64>,
    bytes: usize,
}

impl EvictionOrder {
    fn new(bytes: usize, number: Reverse<u64>) -> Self {
        Self { size_class: bytes.max(SMALL_BYTES), number, bytes }
    }
}

/// A share of the budget. As a future, it completes once it has been evicted.
pub struct Lease {
    budget: Arc<Budget>,
    order: EvictionOrder,
    eviction: oneshot::Receiver<()>,
}

pub fn size_of_headers(headers: &HeaderMap) -> usize {
    headers.iter().map(|(name, value)| HEADER_OVERHEAD + name.as_str().len() + value.len()).sum()
}

pub fn evicted() -> Error {
    metrics::counter!("vitrine_requests_evicted_total").increment(1);
    let why = "the server has no memory left for requests that are unfinished or waiting; try again later";
    Error::new(ErrorKind::Overloaded, why)
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, state: Mutex::default() })
    }

    pub fn lease(self: &Arc<Self>, bytes: usize) -> Lease {
        let (sender, eviction) = oneshot::channel();
        let mut state = self.state.lock();
        state.lease_count += 1;
        let order = EvictionOrder::new(bytes, Reverse(state.lease_count));
        state.insert(order, sender, self.limit);
        Lease { budget: self.clone(), order, eviction }
    }

    pub fn lease_for_request(self: &Arc<Self>, bytes: usize) -> Lease {
        self.lease(REQUEST_OVERHEAD + bytes)
    }
}

impl State {
    fn insert(&mut self, order: EvictionOrder, sender: oneshot::Sender<()>, limit: usize) {
        self.holders.insert(order, sender);
        self.used += order.bytes;
        while self.used > limit
            && let Some((largest, _)) = self.holders.pop_last()
        {
            self.used -= largest.bytes;
        }
    }

    fn remove(&mut self, order: EvictionOrder) -> Option<oneshot::Sender<()>> {
        self.holders.remove(&order).inspect(|_| self.used -= order.bytes)
    }
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.order.bytes
    }

    pub fn resize(&mut self, bytes: usize) {
        let mut state = self.budget.state.lock();
        if let Some(sender) = state.remove(self.order) {
            self.order = EvictionOrder::new(bytes, self.order.number);
            state.insert(self.order, sender, self.budget.limit);
        }
    }

    /// Runs `work`, and gives it up if the lease is evicted first.
    pub async fn unless_evicted<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self => Err(evicted()),
            outcome = work => Ok(outcome),
        }
    }
}

impl Future for Lease {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.eviction.poll_unpin(context).map(drop)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.state.lock().remove(self.order);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_evicted<const N: usize>(leases: [&mut Lease; N]) -> [bool; N] {
        leases.map(|lease| lease.now_or_never().is_some())
    }

    #[test]
    fn the_largest_and_then_the_oldest_makes_room() {
        let budget = Budget::new(100 * SMALL_BYTES);
        let [mut small, mut old, mut new] = [10, 45, 45].map(|size| budget.lease(size * SMALL_BYTES));
        assert_eq!(are_evicted([&mut small, &mut old, &mut new]), [false; 3]);

        let mut growing = budget.lease(1);
        assert_eq!(are_evicted([&mut small, &mut old, &mut new, &mut growing]), [false, true, false, false]);

        growing.resize(46 * SMALL_BYTES);
        old.resize(1);
        assert_eq!(are_evicted([&mut small, &mut old, &mut new, &mut growing]), [false, true, false, true]);

        drop((old, new, growing));
        assert_eq!(budget.state.lock().used, 10 * SMALL_BYTES);
    }

    #[test]
    fn among_small_holders_only_age_counts() {
        let budget = Budget::new(100);
        let [mut old, mut new] = [10, 95].map(|bytes| budget.lease(bytes));
        assert_eq!(are_evicted([&mut old, &mut new]), [true, false]);
    }
}
