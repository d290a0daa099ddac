//! Fetching one page, and reading its item.

use mime::Mime;
use url::Url;
use vitrine_domain::{Error, Result};
use vitrine_extract::{Extracted, Extractor, PAGE_BYTES, decode};
use vitrine_fetch::{FetchError, Request, Response, StatusCode};

use super::collector::PageCollector;

pub enum Download {
    /// The page's item, and its URL after redirects.
    Item(Box<Extracted>, Url),
    Gone(String),
    Refused(String),
    /// The page is refused, and it also says that the product with this id cannot be ordered.
    SoldOut {
        id: String,
        reason: String,
    },
    Failed {
        reason: String,
        is_transient: bool,
    },
    /// The host has asked for a pause, so nothing was sent.
    Postponed(String),
}

pub async fn page(collector: &PageCollector, url: Url) -> Download {
    let request =
        Request { max_bytes: PAGE_BYTES as u64, timeout: collector.settings.timeout, ..Request::new(url) };
    let response = match collector.dependencies.fetcher.get(&collector.fetch, &request).await {
        Ok(response) => response,
        Err(error @ FetchError::Paused { .. }) => return Download::Postponed(error.to_string()),
        Err(error) => {
            return Download::Failed { is_transient: error.is_transient(), reason: error.to_string() };
        }
    };
    let status = response.status;
    let reason = format!("the page answers {}", response.status);
    if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) {
        return Download::Gone(reason);
    }
    if !status.is_success() {
        let is_busy = matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
        return Download::Failed { reason, is_transient: is_busy || status.is_server_error() };
    }
    let extractor = collector.extractor.clone();
    let mut url = response.url.clone();
    url.set_fragment(None);
    // A page that makes the parser panic must cost only itself.
    match vitrine_runtime::background::handle()
        .spawn_blocking(move || read(&extractor, &response))
        .await
        .map_err(Error::internal)
        .flatten()
    {
        Ok(item) => match collector.extractor.check(&item) {
            Ok(()) => Download::Item(item.into(), url),
            Err(error) if item.in_stock == Some(false) => {
                Download::SoldOut { id: item.id, reason: error.message }
            }
            Err(error) => Download::Refused(error.message),
        },
        Err(error) => Download::Refused(error.message),
    }
}

fn read(extractor: &Extractor, response: &Response<Vec<u8>>) -> Result<Extracted> {
    let media: Option<Mime> = response.content_type.as_deref().and_then(|header| header.parse().ok());
    if let Some(other) = media.as_ref().filter(|media| !media.subtype().as_str().contains("html")) {
        return Err(Error::invalid(format!("the page is {:.100}, not HTML", other.essence_str())));
    }
    let charset = media.as_ref().and_then(|media| media.get_param(mime::CHARSET));
    let html = decode(&response.body, charset.as_ref().map(|name| name.as_str()));
    extractor.extract(&html, response.url.as_str())
}
