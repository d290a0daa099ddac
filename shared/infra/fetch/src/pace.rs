//! Limits the rate of requests to each host, and honours `Retry-After`.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reqwest::{StatusCode, header};
use tokio::time::{Instant, sleep_until};

use crate::FetchError;

/// The pause after a 429 that has no `Retry-After`.
const USUAL_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3_600);

/// Tracks the hosts that cannot be sent a request right now. The others are dropped as the map fills.
#[derive(Default)]
pub struct Pace(Mutex<HashMap<String, Host>>);

struct Host {
    next_turn: Instant,
    paused_until: Instant,
}

impl Pace {
    pub async fn turn(&self, host: &str, per_second: f64) -> Result<(), FetchError> {
        self.refuse_if_paused(host)?;
        let turn = self.with(host, |host, now| {
            let turn = host.next_turn.max(now);
            host.next_turn = turn + Duration::from_secs_f64(per_second.recip());
            turn
        });
        sleep_until(turn).await;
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
        let (mut hosts, now) = (self.0.lock(), Instant::now());
        if hosts.len() == hosts.capacity() {
            hosts.retain(|_, host| host.next_turn.max(host.paused_until) > now);
        }
        work(hosts.entry(host.into()).or_insert(Host { next_turn: now, paused_until: now }), now)
    }
}

pub fn pause_asked(answer: &reqwest::Response) -> Option<Duration> {
    let status = answer.status();
    if !status.is_client_error() && !status.is_server_error() {
        return None;
    }
    let text = |name| answer.headers().get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    let in_seconds = text(header::RETRY_AFTER).and_then(|text| text.parse().ok()).map(Duration::from_secs);
    // A date is on the server's clock, which may not be ours.
    let now = date(header::DATE).unwrap_or_else(SystemTime::now);
    let by_date = date(header::RETRY_AFTER).map(|end| end.duration_since(now).unwrap_or_default());
    let usual = (status == StatusCode::TOO_MANY_REQUESTS).then_some(USUAL_PAUSE);
    in_seconds.or(by_date).or(usual).map(|pause| pause.min(LONGEST_PAUSE))
}
