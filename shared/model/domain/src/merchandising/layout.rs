//! Layouts, their banners, and the campaigns that schedule them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::rule::{Audience, Timing};
use crate::engagement::Minute;
use crate::page::RowKind;
use crate::page::criteria::ProductFilter;
use crate::{CardId, InterestId, locale};

/// The layout of requests that name none.
pub const HOME: &str = "home";
/// The built-in layout that has only rows of collection cards.
pub const COLLECTIONS: &str = "collections";
const ROWS_OF_COLLECTIONS: usize = 5;

pub fn or_home(layout: &str) -> &str {
    if layout.is_empty() { HOME } else { layout }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub id: String,
    pub name: String,
    pub rows: Vec<LayoutRow>,
    /// The number of cards in each row, or 0 for the default.
    pub slots: u32,
}

impl Layout {
    /// Finds a layout that every shop has, unless it saves its own under that id.
    pub fn built_in(id: &str) -> Option<&'static Self> {
        static OF_CARDS: LazyLock<Layout> = LazyLock::new(|| {
            let row = LayoutRow { source: Source::Kind(RowKind::Collections), ..LayoutRow::default() };
            Layout { id: COLLECTIONS.into(), rows: vec![row; ROWS_OF_COLLECTIONS], ..Layout::default() }
        });
        (id == COLLECTIONS).then(|| &*OF_CARDS)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LayoutRow {
    pub source: Source,
    /// A title that replaces the row's default one.
    pub title: Localised,
    pub filter: Option<ProductFilter>,
}

impl LayoutRow {
    /// A filter alone is enough to fix a row.
    pub fn is_automatic(&self) -> bool {
        self.source == Source::Automatic && self.filter.is_none()
    }
}

/// What fills a row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Source {
    #[default]
    Automatic,
    Kind(RowKind),
    Collection(String),
    Mixcard(String),
    Banners(Vec<String>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Localised {
    pub default_text: String,
    pub by_locale: BTreeMap<String, String>,
}

impl Localised {
    /// Returns the text for a locale. `de-AT` falls back on `de`, and then on the default text.
    pub fn in_locale(&self, wanted: &str) -> &str {
        let of = |wanted| self.by_locale.iter().find(|(tag, _)| locale::is_same(tag, wanted));
        of(wanted).or_else(|| of(locale::language(wanted))).map_or(&self.default_text, |(_, text)| text)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Banner {
    pub id: String,
    pub title: Localised,
    pub text: Localised,
    pub url: String,
    pub image_url: String,
    pub timing: Timing,
    pub audience: Audience,
}

impl Banner {
    /// Returns the id that the banner's impressions and clicks are counted under. It cannot collide with a
    /// theme's card, since no slug has a slash.
    pub fn card_id(&self) -> CardId {
        CardId::new(&format!("banner/{}", self.id), InterestId::EVERYTHING)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Campaign {
    pub id: String,
    pub name: String,
    pub start: Option<Minute>,
    pub end: Option<Minute>,
    /// The layout to show in place of `replaces`, or an empty string.
    pub layout: String,
    pub replaces: String,
    pub paused: bool,
    /// It is for all markets if this is empty. An empty name is the shop's own market.
    pub markets: Vec<String>,
}
