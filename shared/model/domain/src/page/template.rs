//! The templates of row and card titles, and their built-in texts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, locale};

macro_rules! templates {
    ($($(#[$doc:meta])* $template:ident => $name:literal,)*) => {
        /// In a template's text, `{}` stands for a product's title or the name of a list.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Template {
            $($(#[$doc])* $template,)*
        }

        impl Template {
            pub const ALL: &[Self] = &[$(Self::$template),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$template => $name,)*
                }
            }
        }
    };
}

templates! {
    PickedForYou => "picked_for_you",
    MorePicks => "more_picks",
    KeepShopping => "keep_shopping",
    BuyAgain => "buy_again",
    BuyMore => "buy_more",
    BecauseYouViewed => "because_you_viewed",
    BoughtWith => "bought_with",
    MoreLike => "more_like",
    Popular => "popular",
    MorePopular => "more_popular",
    Collections => "collections",
    Articles => "articles",
    /// The title of a row whose own title is not true of a product that a rule put there.
    Featured => "featured",
    /// Several titles, split by `|`, for rows that promise nothing but stock.
    Fallbacks => "fallbacks",
    Bestsellers => "bestsellers",
    BestsellersIn => "bestsellers_in",
    BestsellersFrom => "bestsellers_from",
    Trending => "trending",
    TrendingIn => "trending_in",
    TrendingFrom => "trending_from",
    Deals => "deals",
    DealsIn => "deals_in",
    DealsFrom => "deals_from",
    New => "new",
    NewIn => "new_in",
    NewFrom => "new_from",
    Range => "range",
    RangeIn => "range_in",
    RangeFrom => "range_from",
    /// The suffix that follows the name of an offer or a collection.
    CollectionIn => "collection_in",
    /// This and the next seven are the titles of rows of cards.
    CardsIn => "cards_in",
    BecauseYouLike => "because_you_like",
    ByCategory => "by_category",
    ByBrand => "by_brand",
    BestsellerCards => "bestseller_cards",
    TrendingCards => "trending_cards",
    DealCards => "deal_cards",
    NewCards => "new_cards",
    /// This and the rest add one facet to the name of a list.
    ForWomen => "for_women",
    ForMen => "for_men",
    ForChildren => "for_children",
    WithBrand => "with_brand",
    WithColour => "with_colour",
    WithMaterial => "with_material",
    WithAttribute => "with_attribute",
    PriceUnder => "price_under",
    PriceBetween => "price_between",
    Price => "price",
}

pub type Templates = BTreeMap<Template, String>;

/// One language's texts, indexed by template. One that the language lacks is empty.
pub type BuiltIn = [&'static str; Template::ALL.len()];

/// Each file has a line `name=text` for each template. English is first.
const FILES: [(&str, &str); 8] = [
    ("en", include_str!("templates/en.txt")),
    ("de", include_str!("templates/de.txt")),
    ("es", include_str!("templates/es.txt")),
    ("fr", include_str!("templates/fr.txt")),
    ("it", include_str!("templates/it.txt")),
    ("nl", include_str!("templates/nl.txt")),
    ("pt", include_str!("templates/pt.txt")),
    ("ar", include_str!("templates/ar.txt")),
];

static LANGUAGES: LazyLock<[BuiltIn; FILES.len()]> = LazyLock::new(|| FILES.map(|(_, file)| parse(file)));
/// These texts have no words, and so serve a language that a shop has translated for itself.
pub static WORDLESS: LazyLock<BuiltIn> = LazyLock::new(|| parse(include_str!("templates/other.txt")));

fn parse(file: &'static str) -> BuiltIn {
    let text = |name: &str| file.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    std::array::from_fn(|index| text(Template::ALL[index].name()).unwrap_or_default())
}

pub fn languages() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(language, _)| *language)
}

pub fn built_in(tag: &str) -> Option<&'static BuiltIn> {
    Some(&LANGUAGES[languages().position(|language| locale::is_same(language, locale::language(tag)))?])
}

pub fn english() -> &'static BuiltIn {
    &LANGUAGES[0]
}

impl Template {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|template| template.name() == name)
    }

    /// Returns the template whose edit also applies to this one, unless this one has its own.
    pub fn general(self) -> Option<Self> {
        match self {
            Self::BestsellersFrom => Some(Self::BestsellersIn),
            Self::TrendingFrom => Some(Self::TrendingIn),
            Self::DealsFrom => Some(Self::DealsIn),
            Self::NewFrom => Some(Self::NewIn),
            Self::RangeFrom => Some(Self::RangeIn),
            _ => None,
        }
    }

    /// Checks that an edited text has the placeholders of the built-in one, and no others. A title without
    /// them would be the same for different lists.
    pub fn check(self, text: &str) -> Result<()> {
        let expected: Vec<&str> = placeholders(english()[self as usize]).collect();
        if let Some(unknown) = placeholders(text).find(|name| !expected.contains(name)) {
            return Err(Error::invalid(format!("this template has nothing to put in {{{unknown:.40}}}")));
        }
        match expected.iter().find(|name| !placeholders(text).any(|own| own == **name)) {
            Some(missing) => Err(Error::invalid(format!("it needs the placeholder {{{missing}}}"))),
            None => Ok(()),
        }
    }
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// Fills in a template's text in one pass, so that braces in a value stay text.
pub fn fill(text: &str, values: &[(&str, &str)]) -> String {
    let mut filled =
        String::with_capacity(text.len() + values.iter().map(|(_, value)| value.len()).sum::<usize>());
    let mut pieces = text.split('{');
    filled.push_str(pieces.next().unwrap_or_default());
    for piece in pieces {
        let known = values
            .iter()
            .find_map(|(name, value)| Some([*value, piece.strip_prefix(name)?.strip_prefix('}')?]));
        filled.extend(known.unwrap_or(["{", piece]));
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_every_template_with_its_placeholders() {
        for (language, template) in
            languages().flat_map(|it| Template::ALL.iter().map(move |template| (it, template)))
        {
            let text = built_in(language).unwrap()[*template as usize];
            assert!(!text.is_empty() && template.check(text).is_ok(), "{language} {template:?}");
        }
        assert!(Template::DealsIn.check("Deals").is_err() && Template::Deals.check("Deals on {}").is_err());
    }

    #[test]
    fn braces_in_a_value_stay_text() {
        assert_eq!(fill("{} in {value} {x", &[("", "{value}"), ("value", "{}")]), "{value} in {} {x");
    }
}
