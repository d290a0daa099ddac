//! Reads a request's body within the memory budget.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, stream};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Body as _, Frame};
use tonic::body::Body;
use vitrine_domain::{Error, ErrorKind, Result};

use super::memory::{Budget, Lease};

const BLOCK_BYTES: usize = 32 << 10;
/// A client that sends a large body again as soon as it is refused would otherwise keep a thread busy reading.
const PAUSE_BEFORE_REFUSAL: Duration = Duration::from_millis(250);

/// A body in memory. Frames are copied, since a small one can keep the whole of a connection's buffer alive. Blocks
/// of one size are never moved, and the allocator can reuse them.
#[derive(Default)]
struct Blocks {
    full: Vec<Vec<u8>>,
    last: Vec<u8>,
}

impl Blocks {
    fn push(&mut self, mut data: &[u8]) {
        while !data.is_empty() {
            if self.last.len() == BLOCK_BYTES {
                self.full.push(std::mem::replace(&mut self.last, Vec::with_capacity(BLOCK_BYTES)));
            }
            let (part, rest) = data.split_at(data.len().min(BLOCK_BYTES - self.last.len()));
            self.last.reserve_exact((self.last.len() + part.len()).next_power_of_two() - self.last.len());
            self.last.extend_from_slice(part);
            data = rest;
        }
    }

    fn bytes(&self) -> usize {
        self.full.len() * BLOCK_BYTES + self.last.len()
    }

    fn capacity(&self) -> usize {
        self.full.len() * BLOCK_BYTES + self.last.capacity()
    }

    fn into_body(self) -> Body {
        let blocks = self.full.into_iter().chain([self.last]);
        let frames = blocks.map(|block| Ok::<_, Infallible>(Frame::data(Bytes::from(block))));
        Body::new(StreamBody::new(stream::iter(frames)))
    }
}

/// Returns the body in memory, and its size. Reading stops just past `limit`, so that the body's decoder refuses it.
pub async fn read(
    body: Body,
    limit: usize,
    budget: Option<&Arc<Budget>>,
    head_bytes: usize,
) -> Result<(Body, usize)> {
    if body.is_end_stream() {
        return Ok((body, 0));
    }
    let mut blocks = Blocks::default();
    let lease = budget.map(|budget| budget.lease_for_request(head_bytes));
    let outcome = fill(&mut blocks, body, limit, lease).await;
    let bytes = blocks.bytes();
    if bytes > BLOCK_BYTES && outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Overloaded) {
        blocks = Blocks::default();
        tokio::time::sleep(PAUSE_BEFORE_REFUSAL).await;
    }
    outcome.map(|()| (blocks.into_body(), bytes))
}

async fn fill(blocks: &mut Blocks, mut body: Body, limit: usize, mut lease: Option<Lease>) -> Result<()> {
    let without_body = lease.as_ref().map_or(0, Lease::bytes);
    while blocks.bytes() <= limit && !body.is_end_stream() {
        let frame = match &mut lease {
            Some(lease) => {
                if lease.bytes() < without_body + blocks.capacity() {
                    lease.resize(without_body + blocks.capacity());
                }
                lease.unless_evicted(body.frame()).await?
            }
            None => body.frame().await,
        };
        let Some(frame) = frame else { break };
        let frame =
            frame.map_err(|error| Error::invalid(format!("cannot read the body: {}", error.message())))?;
        blocks.push(&frame.into_data().unwrap_or_default());
        if blocks.bytes() > BLOCK_BYTES {
            // A fast sender's next frame is always ready, and this thread also answers pages.
            tokio::task::yield_now().await;
        }
    }
    Ok(())
}

/// Makes a reply break off if its lease is evicted.
pub fn until_evicted(reply: Body, lease: Lease) -> Body {
    if reply.is_end_stream() {
        return reply;
    }
    Body::new(StreamBody::new(BodyStream::new(reply).take_until(lease)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_is_the_same_however_it_was_framed() {
        let sent: Vec<u8> = (0..3 * BLOCK_BYTES + 7).map(|nth| (nth % 251) as u8).collect();
        for frame_bytes in [1, 1_000, BLOCK_BYTES, sent.len()] {
            let mut blocks = Blocks::default();
            sent.chunks(frame_bytes).for_each(|frame| blocks.push(frame));
            assert_eq!((blocks.bytes(), blocks.capacity()), (sent.len(), 4 * BLOCK_BYTES));
            assert_eq!(blocks.into_body().collect().await.unwrap().to_bytes(), sent);
        }
    }
}
