//! What each shop can set for itself.

pub mod access;
mod facets;
pub mod hosts;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::facets::FacetSettings;
use crate::Result;
use crate::catalog::collect::CollectorSettings;
use crate::catalog::landing;
use crate::catalog::poll::PollerSettings;
use crate::engagement::Calendar;
use crate::page::titles::{Templates, Titles};
use crate::shop::hosts::FetchSettings;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShopSettings {
    /// The template of a collection card's landing URL.
    pub landing_url: String,
    /// The locale of requests that name none, or one without titles.
    pub locale: String,
    /// The IANA name of the time zone that decides where the days of engagement reports end.
    pub time_zone: String,
    pub record_engagement: bool,
    pub facets: FacetSettings,
    pub fetch: FetchSettings,
    /// Edited title templates, by locale.
    pub titles: BTreeMap<String, Templates>,
    pub collectors: BTreeMap<String, CollectorSettings>,
    pub poller: Option<PollerSettings>,
}

impl Default for ShopSettings {
    fn default() -> Self {
        Self {
            landing_url: "/collections/{theme}/{interest}?card={id}".into(),
            locale: "en".into(),
            time_zone: "UTC".into(),
            record_engagement: true,
            facets: FacetSettings::default(),
            fetch: FetchSettings::default(),
            titles: BTreeMap::new(),
            collectors: BTreeMap::new(),
            poller: None,
        }
    }
}

impl ShopSettings {
    pub fn check(&self) -> Result<()> {
        Calendar::of(&self.time_zone)?;
        self.fetch.check()?;
        landing::check("landing_url", &self.landing_url)
    }

    /// Returns the title templates for a locale. `de-AT` falls back on `de`, and then on the shop's own
    /// locale.
    pub fn titles(&self, locale: &str) -> Titles<'_> {
        let spelling = |tag: &str| tag.replace('_', "-").to_ascii_lowercase();
        let edits = |wanted: &str| self.titles.iter().find(|(tag, _)| spelling(tag) == spelling(wanted));
        let chain = [locale, &self.locale]
            .into_iter()
            .flat_map(|tag| [tag, tag.split(['-', '_']).next().unwrap_or(tag)]);
        Titles(chain.filter_map(edits).map(|(_, templates)| templates).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::titles::Template;

    #[test]
    fn titles_fall_back_from_region_to_language_to_the_shop_to_english() {
        let edit = |template, text: &str| Templates::from([(template, text.into())]);
        let settings = ShopSettings {
            locale: "fr".into(),
            titles: BTreeMap::from([
                ("de-at".into(), edit(Template::Deals, "Aktionen")),
                ("de".into(), edit(Template::NewIn, "Neu in {}")),
                ("fr".into(), edit(Template::BuyAgain, "Racheter")),
            ]),
            ..ShopSettings::default()
        };
        let titles = settings.titles("de_AT");
        let filled = [Template::Deals, Template::NewIn, Template::BuyAgain, Template::Trending];
        assert_eq!(
            filled.map(|t| titles.fill(t, "{}")),
            ["Aktionen", "Neu in {}", "Racheter", "Trending now"]
        );
    }

    #[test]
    fn a_misspelt_placeholder_is_named() {
        let settings = ShopSettings { landing_url: "/c/{categroy}".into(), ..ShopSettings::default() };
        assert!(settings.check().unwrap_err().message.contains("{categroy}"));
        assert_eq!(ShopSettings::default().check(), Ok(()));
    }
}
