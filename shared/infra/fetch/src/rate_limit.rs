//! Limits the rate of requests to each host, and honours `Retry-After`.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reqwest::{StatusCode, header};
use tokio::time::{Instant, sleep_until};

use crate::FetchError;

/// The pause after a 429 that has no `Retry-After`.
const DEFAULT_PAUSE: Duration = Duration::from_secs(10);
const MAX_PAUSE: Duration = Duration::from_secs(24 * 3_600);

/// Tracks the hosts that cannot be sent a request right now. The others are dropped as the map fills.
#[derive(Default)]
pub struct RateLimiter(Mutex<HashMap<String, Host>>);

struct Host {
    next_slot: Instant,
    paused_until: Instant,
}

impl RateLimiter {
    pub async fn acquire(&self, host: &str, per_second: f64) -> Result<(), FetchError> {
        self.refuse_if_paused(host)?;
        let slot = self.with(host, |host, now| {
            let slot = host.next_slot.max(now);
            host.next_slot = slot + Duration::from_secs_f64(per_second.recip());
            slot
        });
        sleep_until(slot).await;
        self.refuse_if_paused(host)
    }

    pub fn pause(&self, host: &str, pause: Duration) {
        self.with(host, |host, now| host.paused_until = host.paused_until.max(now + pause));
    }

    fn refuse_if_paused(&self, host: &str) -> Result<(), FetchError> {
        let left = self.with(host, |host, now| host.paused_until.saturating_duration_since(now));
        if left.is_zero() { Ok(()) } else { Err(FetchError::Paused { host: host.into(), left }) }
    }

    fn with<T>(&self, host: &str, work: impl FnOnce(&mut Host, Instant) -> T) -> T {
        let mut hosts = self.0.lock();
        let now = Instant::now();
        if hosts.len() == hosts.capacity() {
            hosts.retain(|_, host| host.next_slot.max(host.paused_until) > now);
        }
        work(hosts.entry(host.into()).or_insert(Host { next_slot: now, paused_until: now }), now)
    }
}

pub fn retry_after(response: &reqwest::Response) -> Option<Duration> {
    let status = response.status();
    if !status.is_client_error() && !status.is_server_error() {
        return None;
    }
    let text = |name| response.headers().get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    let in_seconds = text(header::RETRY_AFTER).and_then(|text| text.parse().ok()).map(Duration::from_secs);
    // A date is on the server's clock, which may not be ours.
    let now = date(header::DATE).unwrap_or_else(SystemTime::now);
    let by_date = date(header::RETRY_AFTER).map(|end| end.duration_since(now).unwrap_or_default());
    let default = (status == StatusCode::TOO_MANY_REQUESTS).then_some(DEFAULT_PAUSE);
    in_seconds.or(by_date).or(default).map(|pause| pause.min(MAX_PAUSE))
}
