//! Which URLs are a collector's.

use url::Url;
use vitrine_domain::catalog::collect::CollectorSettings;
use vitrine_fetch::FetchSettings;
use wildmatch::WildMatch;

use crate::settings::listed_url;

pub struct Scope {
    paths: Vec<WildMatch>,
    parameters: Vec<String>,
}

impl Scope {
    pub fn new(settings: &CollectorSettings) -> Self {
        let paths = settings.paths.iter().map(|path| WildMatch::new(path)).collect();
        Self { paths, parameters: settings.query_parameters.clone() }
    }

    pub fn of_sitemap(&self, fetch: &FetchSettings, text: &str) -> Option<Url> {
        let is_own =
            |url: &Url| self.paths.is_empty() || self.paths.iter().any(|path| path.matches(url.path()));
        listed_url(fetch, text).ok().filter(is_own)
    }

    /// Returns a reported URL if it is in scope, without any part that could identify the shopper.
    pub fn of_reported(&self, fetch: &FetchSettings, text: &str) -> Option<Url> {
        let mut url = self.of_sitemap(fetch, text)?;
        url.set_username("").and(url.set_password(None)).ok()?;
        let is_kept = |pair: &&str| self.parameters.iter().any(|name| pair.split('=').next() == Some(name));
        let query = url.query().unwrap_or_default().split('&').filter(is_kept).collect::<Vec<_>>().join("&");
        url.set_query((!query.is_empty()).then_some(&query));
        // Some servers put a session in the path, as `;jsessionid=`.
        if let Some(path) = url.path().split_once(';').map(|(path, _)| path.to_owned()) {
            url.set_path(&path);
        }
        Some(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reported_url_is_kept_only_within_the_scope_and_without_private_parts() {
        let scope =
            Scope::new(&CollectorSettings { paths: vec!["/p/*".into()], ..CollectorSettings::default() });
        let fetch = FetchSettings { hosts: vec!["shop.example".into()], ..FetchSettings::default() };
        let kept = |url| scope.of_reported(&fetch, url).map(String::from);
        assert_eq!(
            kept("https://me:secret@SHOP.example/p/kettle;jsessionid=1?email=a@b.example&id=7#top").unwrap(),
            "https://shop.example/p/kettle?id=7"
        );
        for url in ["https://shop.example/p/../account", "https://other.example/p/a", "file:///p/a", "/p/a"] {
            assert_eq!(kept(url), None, "{url}");
        }
    }
}
