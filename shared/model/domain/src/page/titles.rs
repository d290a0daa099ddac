//! The words of row and card titles, which a shop can edit and translate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::catalog::theme::{Theme, ThemeKind};

/// A title template. Its one placeholder, `{}`, is a product's title or an interest's label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Template {
    PickedForYou,
    MorePicks,
    KeepShopping,
    BuyAgain,
    BuyMore,
    BecauseYouViewed,
    BoughtWith,
    Popular,
    Collections,
    Articles,
    /// The title of a row whose own title is not true of a product that a rule put there.
    Featured,
    /// Several titles, split by `|`, for rows that promise nothing but stock.
    Fallbacks,
    Bestsellers,
    BestsellersIn,
    Trending,
    TrendingIn,
    Deals,
    DealsIn,
    New,
    NewIn,
    Range,
    RangeIn,
    /// The suffix that follows the name of an offer or a collection.
    CollectionIn,
}

impl Template {
    pub fn english(self) -> &'static str {
        match self {
            Self::PickedForYou => "Picked for you",
            Self::MorePicks => "More for you",
            Self::KeepShopping => "Keep shopping",
            Self::BuyAgain => "Buy again",
            Self::BuyMore => "More from your orders",
            Self::BecauseYouViewed => "Because you viewed {}",
            Self::BoughtWith => "Often bought with {}",
            Self::Popular => "Popular with shoppers",
            Self::Collections => "Collections to explore",
            Self::Articles => "Worth a read",
            Self::Featured => "Featured",
            Self::Fallbacks => concat!(
                "From our range|More to explore|Worth a look|Have you seen these?|Also in store|",
                "Browse some more|Something different|Further finds|While you are here|One more look"
            ),
            Self::Bestsellers => "Bestsellers",
            Self::BestsellersIn => "Bestsellers in {}",
            Self::Trending => "Trending now",
            Self::TrendingIn => "Trending in {}",
            Self::Deals => "Deals",
            Self::DealsIn => "Deals on {}",
            Self::New => "New arrivals",
            Self::NewIn => "New in {}",
            Self::Range => "All products",
            Self::RangeIn => "Explore {}",
            Self::CollectionIn => ": {}",
        }
    }
}

pub type Templates = BTreeMap<Template, String>;

/// The templates for one request: those of its locale, then of each fallback, then English.
#[derive(Debug, Default)]
pub struct Titles<'a>(pub Vec<&'a Templates>);

impl Titles<'_> {
    fn template(&self, template: Template) -> &str {
        self.0.iter().find_map(|edits| edits.get(&template)).map_or(template.english(), String::as_str)
    }

    pub fn fill(&self, template: Template, subject: &str) -> String {
        let text = self.template(template);
        text.split_once("{}").map_or_else(|| text.into(), |(before, after)| [before, subject, after].concat())
    }

    pub fn fallback(&self, nth: usize) -> String {
        self.template(Template::Fallbacks).split('|').cycle().nth(nth).unwrap_or_default().trim().into()
    }

    /// Returns the title of a theme's products within an interest. An empty label means all of them.
    pub fn themed(&self, theme: &Theme, label: &str) -> String {
        let (whole, part) = match theme.kind {
            ThemeKind::Bestseller => (Template::Bestsellers, Template::BestsellersIn),
            ThemeKind::Trending => (Template::Trending, Template::TrendingIn),
            ThemeKind::Discount => (Template::Deals, Template::DealsIn),
            ThemeKind::New => (Template::New, Template::NewIn),
            ThemeKind::Range => (Template::Range, Template::RangeIn),
            ThemeKind::Offer | ThemeKind::Collection if label.is_empty() => return theme.name.clone(),
            ThemeKind::Offer | ThemeKind::Collection => {
                return theme.name.clone() + &self.fill(Template::CollectionIn, label);
            }
        };
        self.fill(if label.is_empty() { whole } else { part }, label)
    }
}
