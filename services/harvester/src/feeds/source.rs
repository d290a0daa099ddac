//! Checks a feed's settings, and resolves them into a source of files.

use std::path::PathBuf;
use std::time::Duration;

use vitrine_api::feeds::UPLOADS;
use vitrine_domain::{Error, Result};
use vitrine_fetch::{FetchSettings, Url};
use vitrine_runtime::ReadSecret;

use super::options::parse_options;
use super::settings::FeedSettings;
use super::sftp::Login;
use super::web;

const NAME_BYTES: usize = 64;

/// Where a feed's files come from, with its secrets resolved. Each run resolves them again.
pub enum Source {
    Folder(PathBuf),
    Sftp(Box<Login>),
    Web(Box<vitrine_fetch::Request>),
}

pub fn is_url(source: &str) -> bool {
    source.contains("://")
}

impl FeedSettings {
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=NAME_BYTES).contains(&name.len()) || name == UPLOADS {
            let rule =
                format!("a feed's name is up to {NAME_BYTES} letters, digits, - and _, and not {UPLOADS}");
            return Err(Error::invalid(rule));
        }
        if self.every < Duration::from_secs(1) {
            return Err(Error::invalid("every must be 1s or more"));
        }
        if self.files.contains('/') {
            return Err(Error::invalid("files is a wildcard for names; the folder goes in source"));
        }
        parse_options(self.kind, &self.options).and(self.source()).map(drop)
    }

    pub(super) fn source(&self) -> Result<Source> {
        let text = self.source.read("source")?;
        if !is_url(&text) {
            return Ok(Source::Folder(text.into()));
        }
        let url =
            Url::parse(&text).map_err(|error| Error::invalid(format!("source is not a URL: {error}")))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid("source must not name a user; set username and password instead"));
        }
        match url.scheme() {
            "sftp" => Ok(Source::Sftp(Login::new(url, self)?.into())),
            "https" | "http" => Ok(Source::Web(web::request(url, self)?.into())),
            _ => Err(Error::invalid("source must be a folder, or an https, http or sftp URL")),
        }
    }
}

impl Source {
    pub fn check_host(&self, shop: &FetchSettings) -> Result<()> {
        match self {
            Self::Folder(_) => Ok(()),
            Self::Sftp(login) => login.check_host(shop).map_err(Error::invalid),
            Self::Web(request) => vitrine_fetch::check(shop, &request.url).map_err(Error::invalid),
        }
    }

    pub fn without_secrets(&self) -> String {
        let url = match self {
            Self::Folder(path) => return path.display().to_string(),
            Self::Sftp(login) => &login.url,
            Self::Web(request) => &request.url,
        };
        format!("{}://{}", url.scheme(), url.authority())
    }
}
