//! The addresses on a page.

use url::Url;
use vitrine_domain::limits;

use crate::page::Page;

pub struct Links {
    pub fetched: Url,
    /// The page's canonical address if that is another page of the same site, or else the fetched one.
    pub own: Url,
    base: Url,
}

impl Links {
    pub fn new(page: &Page, fetched: Url) -> Self {
        let base = page.tagged("base").find_map(|(_, base)| fetched.join(base.attr("href")?).ok());
        let base =
            base.filter(|base| base.as_str().len() <= limits::URL_BYTES).unwrap_or_else(|| fetched.clone());
        let mut links = Self { base, own: fetched.clone(), fetched };
        let canonical = page.tagged("link").find(|(_, link)| link.attr("rel") == Some("canonical"));
        let stated = [canonical.and_then(|(_, link)| link.attr("href")), page.meta(&["og:url"])];
        let is_usable =
            |url: &Url| site(url) == site(&links.fetched) && (url.path() != "/" || url.query().is_some());
        if let Some(url) = stated.into_iter().flatten().filter_map(|link| links.resolve(link)).find(is_usable)
        {
            links.own = url;
        }
        links.own.set_fragment(None);
        links
    }

    /// Makes a link absolute. Returns `None` unless it is an http(s) URL.
    pub fn resolve(&self, link: &str) -> Option<Url> {
        let link = Some(link).filter(|link| link.len() <= limits::URL_BYTES && !link.trim().is_empty())?;
        self.base.join(link).ok().filter(|url| is_web(url) && url.as_str().len() <= limits::URL_BYTES)
    }

    pub fn image(&self, link: &str) -> Option<String> {
        let looks_like_image = pattern!(r"(?i)\.(jpe?g|gif|png|bmp|webp|avif)($|[?#&/;:!@])");
        let url = self.resolve(link)?;
        looks_like_image.is_match(&url[url::Position::BeforePath..]).then(|| url.into())
    }

    /// Returns whether a link leads to this page. Either may have parameters that the other lacks.
    pub fn is_own(&self, link: &Url) -> bool {
        let is_within = |few: &Url, many: &Url| {
            few.query_pairs().take(16).all(|pair| many.query_pairs().any(|other| other == pair))
        };
        [&self.own, &self.fetched].into_iter().any(|own| {
            own.path().trim_end_matches('/') == link.path().trim_end_matches('/')
                && (is_within(own, link) || is_within(link, own))
        })
    }
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn site(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}
