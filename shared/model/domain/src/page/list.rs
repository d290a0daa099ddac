//! The kinds of list that shoppers see, and the names by which rules and experiments choose among them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::engagement::Context;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListKind {
    #[default]
    Home,
    Related,
    Landing,
    Category,
    Search,
    Picks,
}

impl ListKind {
    const ALL: [Self; 6] =
        [Self::Home, Self::Related, Self::Landing, Self::Category, Self::Search, Self::Picks];

    pub fn name(self) -> &'static str {
        match self {
            Self::Home => "home",
            Self::Related => "related",
            Self::Landing => "landing",
            Self::Category => "category",
            Self::Search => "search",
            Self::Picks => "picks",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// One list. The default is a home page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct List {
    pub kind: ListKind,
    /// What reports count it under, which is `all` for a list without a name of its own.
    pub context: Context,
}

impl List {
    pub fn any(kind: ListKind) -> Self {
        Self { kind, context: Context::All }
    }

    /// Returns one of the shop's own pages. A search inside a category is a search.
    pub fn of_listing(category: &str, search: &str) -> Self {
        let kind = if search.trim().is_empty() { ListKind::Category } else { ListKind::Search };
        Self { kind, context: Context::of_listing(category, search) }
    }

    /// Returns whether this is `other`, or stands for every list of its kind.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        self.kind == other.kind && (self.context == Context::All || self.context == other.context)
    }
}

/// Reads a kind's name, or the name of one list's context.
impl FromStr for List {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let of_context = || {
            let context = name.parse().ok()?;
            let kind = match context {
                Context::Related(_) => ListKind::Related,
                Context::Card(_) => ListKind::Landing,
                Context::Category(_) => ListKind::Category,
                Context::Search(_) => ListKind::Search,
                Context::Campaign(_) => ListKind::Picks,
                Context::All | Context::Carousel(_) | Context::Mixcard(_) => return None,
            };
            Some(Self { kind, context })
        };
        ListKind::named(name).map(Self::any).or_else(of_context).ok_or_else(|| {
            Error::invalid(
                "it must be home, related, landing, category, search or picks, or one list: related:LIST, card:ID, \
                 c:CATEGORY, q:TERM or campaign:NAME",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_its_kind_or_its_one_list() {
        let boots = List::of_listing("Men", "Red  Boots");
        let covers = |name: &str| name.parse::<List>().unwrap().covers(&boots);
        assert_eq!(
            ["search", "q:red boots", "q:boots", "category", "c:men"].map(covers),
            [true, true, false, false, false]
        );
        assert!(["all", "home:deals", "cart"].iter().all(|name| name.parse::<List>().is_err()));
    }
}
