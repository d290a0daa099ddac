//! Finds the product or article on a page of HTML. Nothing here does I/O.
//!
//! [`decode`] makes text of a response, [`Extractor::extract`] reads what the page holds, and
//! [`Extractor::check`] says whether that is enough for an item.

/// A regular expression, compiled at its first use.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&[$($part),+].concat()).expect("a valid pattern"));
        &*PATTERN
    }};
}

mod describe;
mod identity;
mod item;
mod layout;
mod links;
mod markup;
mod overrides;
mod page;
mod parse;
mod price;
mod rules;
mod stock;
mod subject;
#[cfg(test)]
mod tests;
mod text;
mod tiles;

use url::Url;
use vitrine_domain::{Error, Result, limits};

pub use item::{Extracted, suggests_not_found};
pub use parse::{PAGE_BYTES, decode};
pub use rules::Rules;
pub use vitrine_domain::catalog::collect::ItemType;

use overrides::Overrides;
use page::Page;
use stock::OutOfStock;
use subject::Subject;

/// [`Rules`], checked and compiled once for any number of pages.
#[derive(Debug)]
pub struct Extractor {
    rules: Rules,
    overrides: Overrides,
    out_of_stock: OutOfStock,
}

impl Extractor {
    pub fn new(rules: Rules) -> Result<Self> {
        rules.check()?;
        Ok(Self {
            overrides: Overrides::new(&rules.selectors)?,
            out_of_stock: OutOfStock::new(&rules.out_of_stock_words)?,
            rules,
        })
    }

    /// Extracts whatever the page at `url` holds, however little. It fails only on a malformed URL or a page
    /// past a limit. It takes milliseconds of CPU, so async callers run it on a blocking thread.
    pub fn extract(&self, html: &str, url: &str) -> Result<Extracted> {
        limits::text("the URL", url, limits::URL_BYTES)?;
        let url =
            Url::parse(url).map_err(|error| Error::invalid(format!("{url:?} is not a URL: {error}")))?;
        let document = parse::document(html)?;
        let page = Page::new(&document);
        let things = markup::read(&page);
        let subject = Subject::find(&page, &things, url, self.rules.item_type);

        let mut item = describe::item(&subject);
        if item.item_type != Some(ItemType::Article) {
            price::read(&subject, &self.out_of_stock).fill(&mut item);
        }
        self.overrides.apply(&subject, &self.out_of_stock, &mut item);
        if item.item_type.is_none()
            && (item.price.is_some()
                || price::is_offered(&subject)
                || identity::names_a_product(&subject)
                || stock::has_sold_out_notice(&subject, &self.out_of_stock))
        {
            item.item_type = Some(ItemType::Product);
        }
        match item.item_type {
            Some(ItemType::Product) => {
                item.in_stock = item.in_stock.or_else(|| Some(stock::read(&subject, &self.out_of_stock)));
            }
            Some(ItemType::Article) if item.id.is_empty() => item.id = identity::of_article(&subject),
            _ => {}
        }
        Ok(item)
    }

    /// Refuses an item that a collector must not keep, with every reason.
    pub fn check(&self, item: &Extracted) -> Result<()> {
        let reasons = self.rules.problems(item);
        if reasons.is_empty() { Ok(()) } else { Err(Error::invalid(reasons.join("; "))) }
    }
}
