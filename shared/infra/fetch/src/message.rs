//! The request and response types.

use std::time::Duration;

use reqwest::header::{self, HeaderMap};
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::rate_limit::retry_after;

/// A GET request. It has no `Debug`, since it holds credentials.
#[derive(Clone)]
pub struct Request {
    pub url: Url,
    /// Like `basic_auth`, these headers go only to the URL's own origin, and
    /// never follow a redirect elsewhere.
    pub headers: HeaderMap,
    /// A user and a password.
    pub basic_auth: Option<(String, String)>,
    /// The validators of an earlier response, so that an unchanged resource is answered with 304.
    pub validators: Validators,
    /// The limit on the body's size after decompression.
    pub max_bytes: u64,
    /// The time allowed for the whole exchange, not counting waits for the host's rate limit.
    pub timeout: Duration,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

pub struct Response<Body> {
    /// The final URL, after redirects.
    pub url: Url,
    pub status: StatusCode,
    /// The whole `Content-Type` header, with any charset.
    pub content_type: Option<String>,
    pub validators: Validators,
    /// For this long, requests to the host give [`crate::FetchError::Paused`].
    pub retry_after: Option<Duration>,
    pub body: Body,
}

impl Request {
    /// Creates a request with limits that suit a web page: 8 MiB and 30 seconds.
    pub fn new(url: Url) -> Self {
        Self {
            url,
            headers: HeaderMap::new(),
            basic_auth: None,
            validators: Validators::default(),
            max_bytes: 8 << 20,
            timeout: Duration::from_secs(30),
        }
    }

    pub(crate) fn build(&self, client: &Client, url: Url, with_credentials: bool) -> RequestBuilder {
        let mut call = client.get(url).header(header::ACCEPT_ENCODING, "gzip");
        let Validators { etag, last_modified } = &self.validators;
        for (name, value) in [(header::IF_NONE_MATCH, etag), (header::IF_MODIFIED_SINCE, last_modified)] {
            if let Some(value) = value {
                call = call.header(name, value);
            }
        }
        if !with_credentials {
            return call;
        }
        if let Some((user, password)) = &self.basic_auth {
            call = call.basic_auth(user, Some(password));
        }
        call.headers(self.headers.clone())
    }
}

impl Validators {
    pub fn modified(&self) -> Option<std::time::SystemTime> {
        httpdate::parse_http_date(self.last_modified.as_ref()?).ok()
    }
}

impl Response<()> {
    pub(crate) fn head_of(response: &reqwest::Response) -> Self {
        let text = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        Self {
            url: response.url().clone(),
            status: response.status(),
            content_type: text(header::CONTENT_TYPE),
            validators: Validators { etag: text(header::ETAG), last_modified: text(header::LAST_MODIFIED) },
            retry_after: retry_after(response),
            body: (),
        }
    }

    pub(crate) fn with_body<Body>(self, body: Body) -> Response<Body> {
        let Self { url, status, content_type, validators, retry_after, body: () } = self;
        Response { url, status, content_type, validators, retry_after, body }
    }
}
