//! Where products are shown.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::catalog::product::category_levels;
use crate::engagement::experiment::Assignment;
use crate::ids::check_slug;
use crate::page::RowKind;
use crate::page::related::RELATED_LISTS;
use crate::time::days;
use crate::{CardId, Error, Result};

/// How long an attribution token stays valid.
pub const TOKEN_LIFE: Duration = Duration::from_secs(30 * 60);
/// An e-mail is opened days after it was written.
const CAMPAIGN_TOKEN_LIFE: Duration = days(14);
const MAX_TERM_BYTES: usize = 100;
const MAX_CATEGORY_BYTES: usize = 250;
/// A telephone number has at least this many digits.
const PERSONAL_DIGITS: usize = 7;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Context {
    #[default]
    All,
    Carousel(RowKind),
    /// The carousel that the mixcard with this slug fills.
    Mixcard(String),
    Category(String),
    Search(String),
    /// A collection card's landing list.
    Card(CardId),
    /// One of [`RELATED_LISTS`].
    Related(String),
    /// The picks that were sent to shoppers under this name.
    Campaign(String),
}

/// The kinds of listing. Each has its own limit, so that a flood of searches crowds out no category.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ContextKind {
    Home,
    Category,
    Search,
    Card,
}

/// Identifies a context without storing its name. Shorter names sort first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ContextKey {
    pub kind: ContextKind,
    pub length: u8,
    #[serde(with = "postcard::fixint::le")]
    pub hash: u64,
}

impl ContextKey {
    pub fn card(self) -> Option<CardId> {
        (self.kind == ContextKind::Card).then_some(CardId(self.hash))
    }
}

/// Writes the id by which exports name a listing.
impl fmt::Display for ContextKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            ContextKind::Home => "home",
            ContextKind::Category => "category",
            ContextKind::Search => "search",
            ContextKind::Card => "card",
        };
        write!(f, "{kind}:{:016x}", self.hash)
    }
}

/// One listing as one shopper was shown it: what an attribution token stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Showing {
    pub id: u64,
    pub context: Context,
    /// The row on the home page, counted from 0.
    pub row: Option<u8>,
    /// The experiment arm that the page was composed for, if any.
    pub assignment: Option<Assignment>,
}

impl Context {
    /// Returns the context of one of the shop's own pages. A page whose name may not be stored counts only in
    /// `all`.
    pub fn of_listing(category: &str, search: &str) -> Self {
        let named = if search.trim().is_empty() { Self::category(category) } else { Self::search(search) };
        named.unwrap_or(Self::All)
    }

    fn category(path: &str) -> Option<Self> {
        let path = category_levels(&normalise(path)).join(" > ");
        (1..=MAX_CATEGORY_BYTES).contains(&path.len()).then_some(Self::Category(path))
    }

    fn search(term: &str) -> Option<Self> {
        let term = normalise(term);
        ((1..=MAX_TERM_BYTES).contains(&term.len()) && !looks_personal(&term)).then_some(Self::Search(term))
    }

    pub fn token_life(&self) -> Duration {
        if matches!(self, Self::Campaign(_)) { CAMPAIGN_TOKEN_LIFE } else { TOKEN_LIFE }
    }

    /// Returns `None` for `all`, which is not a listing.
    pub fn key(&self) -> Option<ContextKey> {
        let (kind, name) = match self {
            Self::All => return None,
            Self::Card(card) => return Some(ContextKey { kind: ContextKind::Card, length: 0, hash: card.0 }),
            Self::Carousel(_) | Self::Mixcard(_) | Self::Related(_) | Self::Campaign(_) => {
                (ContextKind::Home, &self.to_string())
            }
            Self::Category(path) => (ContextKind::Category, path),
            Self::Search(term) => (ContextKind::Search, term),
        };
        Some(ContextKey { kind, length: name.len() as u8, hash: xxh3_64(name.as_bytes()) })
    }
}

fn normalise(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether the term has an e-mail address, or a long run of digits that only spaces and punctuation break.
fn looks_personal(term: &str) -> bool {
    let digits = |run: &str| run.chars().filter(|letter| letter.is_numeric()).count();
    ["@", "＠", "%40"].iter().any(|at| term.contains(at))
        || term.split(char::is_alphabetic).any(|run| digits(run) >= PERSONAL_DIGITS)
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Carousel(kind) => write!(f, "home:{}", kind.name()),
            Self::Mixcard(slug) => write!(f, "mixcard:{slug}"),
            Self::Category(path) => write!(f, "c:{path}"),
            Self::Search(term) => write!(f, "q:{term}"),
            Self::Card(card) => write!(f, "card:{card}"),
            Self::Related(list) => write!(f, "related:{list}"),
            Self::Campaign(slug) => write!(f, "campaign:{slug}"),
        }
    }
}

impl FromStr for Context {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let context = match text.trim().split_once(':') {
            None if text.trim() == "all" => Some(Self::All),
            Some(("home", name)) => RowKind::named(name).map(Self::Carousel),
            Some(("mixcard", slug)) => check_slug("slug", slug).ok().map(|()| Self::Mixcard(slug.into())),
            Some(("related", list)) => RELATED_LISTS.contains(&list).then(|| Self::Related(list.into())),
            Some(("campaign", slug)) => check_slug("slug", slug).ok().map(|()| Self::Campaign(slug.into())),
            Some(("c", path)) => Self::category(path),
            Some(("q", term)) => Self::search(term),
            Some(("card", id)) => id.parse().ok().map(Self::Card),
            _ => None,
        };
        context.ok_or_else(|| {
            Error::invalid(format!(
                "{text:.80?} is not one that is counted: all, c:CATEGORY, q:TERM, home:KIND, related:LIST, mixcard:SLUG, \
                 campaign:NAME or card:ID"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(category: &str, search: &str) -> String {
        Context::of_listing(category, search).to_string()
    }

    #[test]
    fn a_search_outranks_its_category_and_both_are_normalised() {
        assert_eq!(listing("Men>  Shoes", ""), "c:men > shoes");
        assert_eq!(listing("Men > Shoes", "  Rote\tSCHUHE 42 "), "q:rote schuhe 42");
        assert_eq!(listing("", "rtx 4090 24gb"), "q:rtx 4090 24gb");
    }

    #[test]
    fn a_level_of_control_characters_is_no_level() {
        assert_eq!(listing("Men > \u{8}", ""), "c:men");
    }

    #[test]
    fn a_term_that_looks_personal_has_no_context() {
        for term in ["jo@example.org", "jo%40example.org", "+44 20 7946-0000", "order 12345678", "٠١٢٣٤٥٦٧"]
        {
            assert_eq!(listing("Shoes", term), "all", "{term}");
        }
    }

    #[test]
    fn a_name_reads_back_as_its_context() {
        for name in ["all", "c:a > b", "q:a:b", "home:buy_again", "mixcard:stars", "card:00000000000000ff"] {
            assert_eq!(name.parse::<Context>().unwrap().to_string(), name);
        }
        for name in ["shoes", "c:", "q: ", "home:attic", "mixcard:A B", "card:ff"] {
            assert!(name.parse::<Context>().is_err(), "{name}");
        }
    }
}
