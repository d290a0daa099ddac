//! The one HTTP client. It keeps to a shop's listed hosts, with limits on rate, size and time.
//!
//! A URL's query or user can be a credential, so errors name only the host.

mod body;
mod credentials;
mod error;
mod message;
mod rate_limit;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use reqwest::StatusCode;
pub use reqwest::header::{self, HeaderMap};
use tokio::time::{Instant, timeout_at};
pub use url::Url;
pub use vitrine_domain::shop::hosts::FetchSettings;

pub use crate::credentials::check_encrypted;
pub use crate::error::FetchError;
pub use crate::message::{Request, Response, Validators};
use crate::rate_limit::RateLimiter;

const MAX_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("Vitrine/", env!("CARGO_PKG_VERSION"));

/// An HTTP client. Clones share connections and each host's rate limit, so a process should have only one.
#[derive(Clone, Default)]
pub struct Fetcher(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// The client is built at the first request, since that reads the system's certificates.
    client: OnceLock<Result<reqwest::Client, FetchError>>,
    rate_limit: RateLimiter,
}

/// Whether [`Fetcher`] would ask for this URL. It costs no request, so it suits filtering a queue.
pub fn check(shop: &FetchSettings, url: &Url) -> Result<(), FetchError> {
    let default_port = match url.scheme() {
        "http" => 80,
        "https" => 443,
        _ => return Err(FetchError::Refused("the URL is not http or https")),
    };
    let is_listed = |host| shop.lists(host, url.port().unwrap_or(default_port), default_port);
    if url.host_str().is_some_and(is_listed) { Ok(()) } else { Err(FetchError::Unlisted(host_of(url))) }
}

fn host_of(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].into()
}

impl Fetcher {
    /// Waits for the host's rate limit, and fetches the URL. No status is an
    /// error, but only a 2xx body is read.
    pub async fn get(
        &self,
        shop: &FetchSettings,
        request: &Request,
    ) -> Result<Response<Vec<u8>>, FetchError> {
        self.fetch(shop, request, Vec::new()).await
    }

    /// Like [`Self::get`], but it streams the body to `file`.
    pub async fn download(
        &self,
        shop: &FetchSettings,
        request: &Request,
        file: File,
    ) -> Result<Response<File>, FetchError> {
        self.fetch(shop, request, file).await
    }

    async fn fetch<W: Write + Send + 'static>(
        &self,
        shop: &FetchSettings,
        request: &Request,
        sink: W,
    ) -> Result<Response<W>, FetchError> {
        let fetched = async {
            let (response, deadline) = self.follow(shop, request).await?;
            let head = Response::head_of(&response);
            if !head.status.is_success() {
                return Ok(head.with_body(sink));
            }
            let body = timeout_at(deadline, body::read(response, sink, request.max_bytes)).await;
            Ok(head.with_body(body.map_err(|_| FetchError::TimedOut(request.timeout))??))
        };
        let result: Result<Response<W>, FetchError> = fetched.await;
        let outcome = result.as_ref().map_or_else(FetchError::label, |_| "answered");
        metrics::counter!("vitrine_fetches_total", "outcome" => outcome).increment(1);
        result
    }

    /// Follows redirects, and returns the final response with the deadline for reading its body.
    async fn follow(
        &self,
        shop: &FetchSettings,
        request: &Request,
    ) -> Result<(reqwest::Response, Instant), FetchError> {
        let mut url = request.url.clone();
        let mut left = request.timeout;
        let mut is_same_origin = true;
        for _ in 0..=MAX_REDIRECTS {
            check(shop, &url)?;
            let host = host_of(&url);
            self.0.rate_limit.acquire(&host, shop.requests_per_second).await?;
            is_same_origin &= url.origin() == request.url.origin();
            let call = request.build(self.client()?, url.clone(), is_same_origin);
            let deadline = Instant::now() + left;
            let response = timeout_at(deadline, call.send()).await;
            let response = response.map_err(|_| FetchError::TimedOut(request.timeout))??;
            if let Some(pause) = rate_limit::retry_after(&response) {
                self.0.rate_limit.pause(&host, pause);
            }
            let Some(next) = redirect(&url, &response)? else { return Ok((response, deadline)) };
            url = next;
            left = deadline.saturating_duration_since(Instant::now());
        }
        Err(FetchError::Refused("it redirects more than 10 times"))
    }

    fn client(&self) -> Result<&reqwest::Client, FetchError> {
        let client = self.0.client.get_or_init(|| client(Duration::from_secs(120)));
        client.as_ref().map_err(Clone::clone)
    }
}

/// Builds a client that follows no redirect and keeps to no list of hosts. Use it only for an address that the
/// operator has given.
pub fn client(read_timeout: Duration) -> Result<reqwest::Client, FetchError> {
    let builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(read_timeout)
        .user_agent(USER_AGENT);
    Ok(builder.build()?)
}

fn redirect(from: &Url, response: &reqwest::Response) -> Result<Option<Url>, FetchError> {
    if ![301, 302, 303, 307, 308].contains(&response.status().as_u16()) {
        return Ok(None);
    }
    let location = response.headers().get(header::LOCATION);
    let to = location.and_then(|value| from.join(str::from_utf8(value.as_bytes()).ok()?).ok());
    let to = to.ok_or(FetchError::Refused("it redirects to something that is not a URL"))?;
    if from.scheme() == "https" && to.scheme() != "https" {
        return Err(FetchError::Refused("it redirects from https to plain http"));
    }
    Ok(Some(to))
}
