//! What a caller without a key may cost.
//!
//! | Cost | Bounded by |
//! |---|---|
//! | Memory | One budget for all requests that wait (`memory`), in `socket` and in `body` |
//! | CPU | The costly calls of a source take turns (`turn`) |
//! | Disk | Each source's `quota` of events |

mod body;
mod memory;
mod one_address;
pub mod ordinary;
mod origin;
mod proxies;
mod quota;
mod socket;
mod turn;

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;

use http::header::CONTENT_ENCODING;
use http::{HeaderValue, Request, Response};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tokio::time::Instant;
use tonic::body::Body;
use vitrine_domain::shopper::source::Source;
use vitrine_domain::{Error, ErrorKind, Result, ShopId};
use vitrine_runtime::background;
use vitrine_telemetry::Span;

pub use self::memory::Budget;
pub use self::one_address::OneAddress;
use self::origin::{Origins, foreign_origin};
use self::proxies::Proxies;
use self::quota::{Quota, Usage};
pub use self::socket::{Backlog, HEADER_BYTES, Metered};
use self::turn::{Queue, Turn, Turns};
use crate::auth::Caller;
use crate::settings::Settings;

/// A larger request takes longer to decode than a page takes to compose.
const COSTLY_BYTES: usize = 16 << 10;
/// Past this many sources, the one that has been quiet the longest is forgotten, which only resets its limits.
const MAX_SOURCES: u64 = 20_000;

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

pub struct Admission {
    pub memory: Arc<Budget>,
    origins: Origins,
    pub proxies: Proxies,
    pub one_address: OneAddress,
    sources: Cache<Source, Arc<SourceState>>,
    quota: Quota,
    turns: Turns,
}

#[derive(Default)]
struct SourceState {
    usage: Usage,
    queue: Queue,
}

/// A caller of the storefront who has shown no key.
#[derive(Clone, Copy)]
pub struct Anonymous {
    pub source: Source,
    /// The address is a trusted proxy's own, so no client was named.
    pub is_proxy: bool,
}

/// What admission knows of one call.
#[derive(Clone, Default)]
pub struct Ticket {
    pub anonymous: Option<Anonymous>,
    /// The site of a script that calls without a key, unless it is the storefront's own.
    origin: Option<HeaderValue>,
    header_bytes: usize,
    /// The size of the query and the body together.
    pub message_bytes: usize,
    /// It is set while a costly request is answered.
    pub turn: Option<Turn>,
}

impl Admission {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            memory: Budget::new((settings.request_memory_mib.get() as usize) << 20),
            origins: Origins::new(settings)?,
            proxies: Proxies::new(&settings.trusted_proxies)?,
            one_address: OneAddress::default(),
            sources: Cache::builder()
                .max_capacity(MAX_SOURCES)
                .eviction_policy(EvictionPolicy::lru())
                .build(),
            quota: Quota::new(settings),
            turns: Turns::default(),
        })
    }

    pub fn ticket(&self, caller: Caller, request: &Request<Body>, source_key: u64) -> Ticket {
        let peer = request.extensions().get::<Peer>().filter(|_| caller == Caller::Public);
        let client = peer.map(|Peer(peer)| self.proxies.client(*peer, request.headers()));
        let anonymous = client.map(|client| Anonymous {
            source: Source::of(client, source_key),
            is_proxy: self.proxies.is_trusted(client),
        });
        Ticket {
            anonymous,
            origin: anonymous.and_then(|_| foreign_origin(request)),
            header_bytes: memory::size_of_headers(request.headers()),
            message_bytes: request.uri().query().map_or(0, str::len),
            turn: None,
        }
    }

    /// Answers a call that reads its own small messages, and whose reply may stay open for long. The call holds a
    /// lease until its reply ends.
    pub async fn lease_while_open<F: Future<Output = Response<Body>>>(
        &self,
        request: Request<Body>,
        answer: impl FnOnce(Request<Body>) -> F,
    ) -> Result<Response<Body>> {
        let mut lease = self.memory.lease_for_request(memory::size_of_headers(request.headers()));
        let response = lease.unless_evicted(answer(request)).await?;
        Ok(response.map(|reply| body::until_evicted(reply, lease)))
    }

    /// Reads the body into memory, up to just past `limit`, and adds its size to the ticket.
    pub async fn read_body(
        &self,
        ticket: &mut Ticket,
        request: Request<Body>,
        limit: usize,
    ) -> Result<Request<Body>> {
        let (head, unread) = request.into_parts();
        let budget = ticket.anonymous.map(|_| &self.memory);
        let head_bytes = ticket.header_bytes + ticket.message_bytes;
        let (body, body_bytes) = body::read(unread, limit, budget, head_bytes).await?;
        ticket.message_bytes += body_bytes;
        Ok(Request::from_parts(head, body))
    }

    pub fn count_page(&self) {
        self.turns.count_page();
    }

    /// Refuses a script that CORS lets in only for another shop's sake.
    pub fn admit_to_shop(&self, ticket: &Ticket, shop: &ShopId) -> Result<()> {
        match &ticket.origin {
            Some(origin)
                if self.origins.any_shop_allows(origin) && !self.origins.shop_allows(shop, origin) =>
            {
                Err(refused(format!("this Origin is not in the allowed_origins of the shop \"{shop}\"")))
            }
            _ => Ok(()),
        }
    }

    /// Charges events to the quota of the caller's source. `items` has the number of items of each event. The call
    /// is accepted or refused as a whole.
    pub fn admit_events(&self, ticket: &Ticket, items: impl Iterator<Item = usize> + Clone) -> Result<()> {
        let Some(Anonymous { source, .. }) = ticket.anonymous else { return Ok(()) };
        if ticket.origin.as_ref().is_some_and(|origin| !self.origins.any_shop_allows(origin)) {
            return Err(refused(
                "the storefront takes no events from this Origin; add it to allowed_origins",
            ));
        }
        let all_items = items.clone().map(|items| items.max(1)).sum();
        let usage = &self.source_state(source).usage;
        self.quota.charge(usage, all_items, ticket.message_bytes, Instant::now()).inspect_err(|_| {
            metrics::counter!("vitrine_events_dropped_total", "reason" => "source_limit")
                .increment(items.count() as u64);
        })
    }

    fn source_state(&self, source: Source) -> Arc<SourceState> {
        self.sources.get_with(source, Arc::default)
    }

    /// Waits for the turn of the caller's source. A caller with a key needs none, and gets `None`.
    pub async fn take_turn(&self, ticket: &Ticket) -> Result<Option<Turn>> {
        let Some(Anonymous { source, .. }) = ticket.anonymous else { return Ok(None) };
        let mut lease = self.memory.lease_for_request(ticket.header_bytes + ticket.message_bytes);
        lease.unless_evicted(self.turns.take(&self.source_state(source).queue)).await.map(Some)
    }
}

fn refused(why: impl std::fmt::Display) -> Error {
    metrics::counter!("vitrine_callers_refused_total").increment(1);
    Error::new(ErrorKind::PermissionDenied, why)
}

/// Answers on the background runtime, within the call's span.
pub async fn in_background<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T> {
    let span = Span::current();
    background::run(async move { span.around(pin!(work)).await }).await
}

/// Answers in the background. The turn lasts until the work has stopped, which may be after its caller has hung up.
pub async fn in_turn<T: Send + 'static>(
    turn: Option<Turn>,
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    in_background(async move {
        let _turn = turn;
        work.await
    })
    .await
}

impl Ticket {
    pub fn is_anonymous(&self) -> bool {
        self.anonymous.is_some()
    }

    /// Whether the request is large or compressed. Its body must have been read.
    pub fn is_costly(&self, request: &Request<Body>) -> bool {
        self.message_bytes > COSTLY_BYTES || request.headers().contains_key(CONTENT_ENCODING)
    }

    /// Lifts the limits from a call whose key or signature has been found in its body.
    pub fn exempt(&mut self) {
        self.anonymous = None;
        self.origin = None;
        self.turn.take().inspect(Turn::release_without_cooldown);
    }
}
