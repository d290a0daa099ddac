//! Checking a shop's collectors and poller before they are used.

use std::time::Duration;

use url::Url;
use vitrine_domain::catalog::collect::CollectorSettings;
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::poll::PollerSettings;
use vitrine_domain::catalog::theme::Theme;
use vitrine_domain::ids::check_slug;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::time::days;
use vitrine_domain::{CardId, Error, Result, limits};
use vitrine_extract::{Extractor, Rules};
use vitrine_fetch::FetchSettings;

const MAX_ITEMS: usize = 10_000_000;
const MAX_URLS: usize = 100_000;
const LONGEST_WAIT: Duration = days(365);

pub fn check(shop: &ShopSettings) -> Result<()> {
    for (name, collector) in &shop.collectors {
        let checked = check_collector(name, collector, &shop.fetch);
        checked.map_err(|error| Error::invalid(format!("collectors.{name}: {error}")))?;
    }
    let poller = shop.poller.iter().try_for_each(|poller| check_poller(poller, &shop.fetch));
    poller.map_err(|error| Error::invalid(format!("poller: {error}")))
}

pub fn extractor(settings: &CollectorSettings) -> Result<Extractor> {
    let CollectorSettings { item_type, selectors, required, out_of_stock_words, .. } = settings.clone();
    Extractor::new(Rules { item_type: Some(item_type), selectors, required, out_of_stock_words })
}

/// Parses a URL, and checks that it may be fetched for the shop.
pub fn listed_url(fetch: &FetchSettings, text: &str) -> Result<Url> {
    limits::text("a URL", text, limits::URL_BYTES)?;
    let mut url =
        Url::parse(text).map_err(|error| Error::invalid(format!("{text:.200?} is not a URL: {error}")))?;
    url.set_fragment(None);
    vitrine_fetch::check(fetch, &url).map_err(Error::invalid).map(|()| url)
}

pub fn check_collector(name: &str, settings: &CollectorSettings, fetch: &FetchSettings) -> Result<()> {
    check_slug("a collector's name", name)?;
    if fetch.hosts.is_empty() {
        return Err(Error::invalid("it needs the shop's site among fetch.hosts"));
    }
    within("capacity", settings.capacity, MAX_ITEMS)?;
    within("batch_size", settings.batch_size, MAX_URLS)?;
    within("queue_size", settings.queue_size, MAX_URLS)?;
    for (name, wait) in [
        ("period", settings.period),
        ("timeout", settings.timeout),
        ("sitemap_period", settings.sitemap_period),
    ] {
        if wait.is_zero() || wait > LONGEST_WAIT {
            return Err(Error::invalid(format!("{name} must be more than 0, and at most a year")));
        }
    }
    if let Some(path) = settings.paths.iter().find(|path| !path.starts_with(['/', '*'])) {
        return Err(Error::invalid(format!("the path {path:?} is not like \"/products/*\"")));
    }
    settings.sitemaps.iter().try_for_each(|url| listed_url(fetch, url).map(drop))?;
    extractor(settings).map(drop)
}

fn check_poller(settings: &PollerSettings, fetch: &FetchSettings) -> Result<()> {
    let slugs = Theme::BUILT_IN.map(|(_, slug)| slug);
    if settings.queries.is_empty() || settings.queries.keys().any(|slug| !slugs.contains(&slug.as_str())) {
        return Err(Error::invalid(format!("queries takes a URL for one or more of {}", slugs.join(", "))));
    }
    for (slug, template) in &settings.queries {
        landing::check(&format!("queries.{slug}"), template)?;
        let url = listed_url(fetch, &landing::url(template, CardId(0), slug, &Interest::EVERYTHING))?;
        if !settings.headers.is_empty() {
            vitrine_fetch::check_encrypted(&url)?;
        }
    }
    within("interests", settings.interests, limits::PAGE_SIZE)?;
    let paths = [&settings.landing_url_path, &settings.count_path, &settings.product_ids_path];
    paths.iter().find(|path| !path.starts_with('/')).map_or(Ok(()), |path| {
        Err(Error::invalid(format!("{path:?} is not a JSON pointer, such as \"/products/*/id\"")))
    })
}

fn within(name: &str, value: usize, most: usize) -> Result<()> {
    let refusal = || Error::invalid(format!("{name} must be from 1 to {most}"));
    (1..=most).contains(&value).then_some(()).ok_or_else(refusal)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mistake_is_named() {
        let search = "https://shop.example/search?q={interest}";
        for (mut settings, expected) in [
            (json!({"collectors": {"a": {"selectors": {"id": "p["}}}}), "collectors.a: the selector for id"),
            (
                json!({"collectors": {"a": {"sitemaps": ["https://b.example/s.xml"]}}}),
                "b.example is not among",
            ),
            (json!({"collectors": {"a": {"paths": ["products"]}}}), "/products/*"),
            (json!({"collectors": {"a": {"period": "0s"}}}), "period must be"),
            (json!({"poller": {"queries": {"sale": search}}}), "one or more of bestsellers"),
            (json!({"poller": {"queries": {"new": "https://shop.example/{colour}"}}}), "unknown placeholder"),
            (json!({"poller": {"queries": {"new": search}, "count_path": "hits.total"}}), "JSON pointer"),
            (
                json!({"poller": {"queries": {"new": "http://shop.example/"}, "headers": {"a": "b"}}}),
                "need an https",
            ),
        ] {
            settings["fetch"] = json!({"hosts": ["shop.example"]});
            let error = check(&serde_json::from_value(settings).unwrap()).unwrap_err();
            assert!(error.message.contains(expected), "{error}");
        }
    }
}
