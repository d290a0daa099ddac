//! Adds credentials to a request, unless they would cross a network in the clear.

use std::collections::BTreeMap;
use std::net::IpAddr;

use reqwest::header::{HeaderName, HeaderValue};
use url::Url;
use vitrine_domain::{Error, Result};
use vitrine_runtime::{ReadSecret, Secret};

use crate::Request;

/// Fails unless credentials may be sent to this URL.
pub fn check_encrypted(url: &Url) -> Result<()> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    if url.scheme() == "http" && !is_local {
        Err(Error::invalid("credentials need an https URL"))
    } else {
        Ok(())
    }
}

impl Request {
    pub fn with_basic_auth(self, user: String, password: String) -> Result<Self> {
        check_encrypted(&self.url).map(|()| Self { basic_auth: Some((user, password)), ..self })
    }

    /// Reads the secrets of a `headers` setting.
    pub fn with_headers(mut self, headers: &BTreeMap<String, Secret>) -> Result<Self> {
        for (name, secret) in headers {
            check_encrypted(&self.url)?;
            let setting = format!("headers.{name}");
            let header =
                name.parse::<HeaderName>().ok().zip(secret.read(&setting)?.parse::<HeaderValue>().ok());
            let (name, mut value) =
                header.ok_or_else(|| Error::invalid(format!("{setting} is not a header")))?;
            value.set_sensitive(true);
            self.headers.insert(name, value);
        }
        Ok(self)
    }
}
