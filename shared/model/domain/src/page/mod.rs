//! A request for a home page, and the page.

pub mod criteria;
pub mod cursor;
pub mod diagnosis;
pub mod label;
pub mod landing;
pub mod link;
pub mod list;
pub mod market_band;
pub mod more_like;
pub mod picks;
pub mod related;
pub mod template;
pub mod titles;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::criteria::Criteria;
use self::cursor::Cursor;
use self::list::List;
use crate::catalog::summary::ProductSummary;
use crate::catalog::theme::ThemeKind;
use crate::engagement::experiment::BucketingKey;
use crate::{CardId, Result, ShopId, ShopperId, Time, limits};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PageRequest {
    pub shop: ShopId,
    pub shopper: Option<ShopperId>,
    /// The number of rows. In this field and in `slots`, 0 asks for the default.
    pub carousels: usize,
    pub slots: usize,
    /// The products in the cart, which shape the page but do not appear on it.
    pub cart: Vec<String>,
    /// Recently viewed products, latest first. They count as views that have not arrived as events yet.
    pub latest_views: Vec<String>,
    pub exclude: Vec<String>,
    /// Whether to keep out what the shopper has bought.
    pub exclude_purchased: bool,
    pub criteria: Criteria,
    pub cursor: Cursor,
    pub locale: String,
    pub explain: bool,
    /// Events that bring this page's tokens are not counted.
    pub preview: bool,
    /// The page is for the shop's own people. Its explanations then name rules and other entries of the
    /// merchandising document, and as a preview it may have the layout of a campaign that is not on.
    pub for_staff: bool,
    pub layout: String,
    /// The draw that assigns the page to an experiment's arm. Without one, the page is in no experiment.
    pub bucketing_key: Option<BucketingKey>,
    /// The list that is asked for, which decides the rules and the experiment that apply.
    pub list: List,
    /// The names of the public attributes that each product should carry.
    pub attributes: Vec<String>,
}

impl PageRequest {
    pub fn check(&self) -> Result<()> {
        limits::at_most("carousels", self.carousels, limits::CAROUSELS)?;
        limits::at_most("slots", self.slots, limits::SLOTS)?;
        limits::text("locale", &self.locale, limits::ID_BYTES)?;
        limits::text("layout", &self.layout, limits::ID_BYTES)?;
        self.criteria.check()?;
        self.cursor.check()?;
        limits::at_most("attributes", self.attributes.len(), limits::CARD_ATTRIBUTES)?;
        self.attributes.iter().try_for_each(|name| limits::id("an attribute's name", name))?;
        [("cart", &self.cart), ("latest_views", &self.latest_views), ("exclude", &self.exclude)]
            .into_iter()
            .try_for_each(|(field, ids)| {
                limits::at_most(field, ids.len(), limits::PAGE_CONTEXT_IDS)?;
                ids.iter().try_for_each(|id| limits::text(field, id, limits::ID_BYTES))
            })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub carousels: Vec<Carousel>,
    pub degraded: Vec<Leg>,
    /// Says where the page is not as it was asked for.
    pub warnings: Vec<String>,
    /// It is `None` if there are no further rows.
    pub next: Option<Cursor>,
}

/// Something that a page depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Leg {
    Profile,
    Cards,
    Ranking,
    Stock,
}

impl Leg {
    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Cards => "cards",
            Self::Ranking => "ranking",
            Self::Stock => "stock",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Carousel {
    pub kind: RowKind,
    pub title: String,
    pub cards: Vec<Card>,
    /// The token is empty in a shop that does not record engagement.
    pub attribution_token: String,
}

macro_rules! row_kinds {
    ($($(#[$doc:meta])* $kind:ident => $name:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum RowKind {
            $($(#[$doc])* $kind,)*
        }

        impl RowKind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Returns the name that contexts use, which the protobuf enums have in capitals.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

// A kind's place in this table gives its number, so a new kind goes at the end.
row_kinds! {
    PickedForYou => "picked_for_you",
    KeepShopping => "keep_shopping",
    BuyAgain => "buy_again",
    BecauseYouViewed => "because_you_viewed",
    BoughtWith => "bought_with",
    Popular => "popular",
    Trending => "trending",
    Bestsellers => "bestsellers",
    Deals => "deals",
    New => "new",
    /// The products of one of the shopper's interests.
    Interest => "interest",
    Collections => "collections",
    Range => "range",
    Mixcard => "mixcard",
    Articles => "articles",
    /// The products of a merchandiser's collection.
    Collection => "collection",
    Banners => "banners",
    /// The products that read like one of the shop's.
    MoreLike => "more_like",
}

impl RowKind {
    /// Returns the kind's number in the public and the stored protobuf enums.
    pub fn number(self) -> i32 {
        self as i32 + 1
    }

    /// Returns the kinds that a layout can fix a row to by their kind alone.
    pub fn fixable() -> impl Iterator<Item = Self> {
        let all = Self::ALL.iter().copied();
        all.filter(|kind| {
            !matches!(
                kind,
                Self::Mixcard | Self::Articles | Self::Collection | Self::Banners | Self::MoreLike
            )
        })
    }

    /// Finds the kind that a context names. A mixcard's row goes by its slug instead.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name && *kind != Self::Mixcard)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub body: CardBody,
    pub explanation: Option<Explanation>,
}

/// What a card shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CardBody {
    Product(Arc<ProductSummary>),
    /// A link to a collection, and the product that represents it.
    Collection(CollectionLink, Arc<ProductSummary>),
    Content(Arc<Content>),
}

impl Card {
    pub fn product(&self) -> Option<&Arc<ProductSummary>> {
        match &self.body {
            CardBody::Product(product) | CardBody::Collection(_, product) => Some(product),
            CardBody::Content(_) => None,
        }
    }

    pub fn product_mut(&mut self) -> Option<&mut Arc<ProductSummary>> {
        match &mut self.body {
            CardBody::Product(product) | CardBody::Collection(_, product) => Some(product),
            CardBody::Content(_) => None,
        }
    }

    pub fn collection(&self) -> Option<&CollectionLink> {
        if let CardBody::Collection(link, _) = &self.body { Some(link) } else { None }
    }
}

/// A card without a product.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub kind: ContentKind,
    /// The id that events give as their `card_id`.
    pub id: CardId,
    pub title: String,
    pub url: String,
    pub image_url: String,
    pub text: String,
    pub published_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ContentKind {
    Article,
    Banner,
}

/// Returns whether a card may link to `url`: an http(s) URL, or a path on the shop's own site.
pub fn is_web_link(url: &str) -> bool {
    let has_scheme = |scheme: &str| {
        let parts = url.split_at_checked(scheme.len());
        parts.is_some_and(|(start, rest)| start.eq_ignore_ascii_case(scheme) && !rest.is_empty())
    };
    // A browser reads `//host` and `/\host` as another site, and passes over tabs and line breaks.
    let is_path = url.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']));
    (is_path || has_scheme("http://") || has_scheme("https://"))
        && url.len() <= limits::URL_BYTES
        && !url.contains(char::is_control)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CollectionLink {
    pub id: CardId,
    pub theme: ThemeKind,
    pub title: String,
    pub url: String,
    pub product_count: u32,
}

/// Why a card is on the page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub reason: String,
    pub score: f32,
    /// Each signal's share of the score, largest first.
    pub signals: Vec<(String, f32)>,
    /// The ids of the rules that pinned, boosted or buried it.
    pub rules: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::is_web_link;

    #[test]
    fn a_link_is_a_web_url_or_a_path() {
        for url in ["/", "/search?q=a:b", "https://shop.example/a b", "HTTP://shop.example"] {
            assert!(is_web_link(url), "{url}");
        }
        for url in
            ["", "javascript:x()", "data:,x", "//a.example", "/\\a.example", "/\t/a.example", "https://"]
        {
            assert!(!is_web_link(url), "{url}");
        }
    }
}
