//! Pins, boosts, buries and hides.

use serde::{Deserialize, Serialize};

use crate::catalog::interest::Facet;
use crate::catalog::product::category_levels;
use crate::engagement::Minute;
use crate::page::criteria::ProductFilter;
use crate::shopper::traits::value_hash;
use crate::{CardId, InterestId};

const DEFAULT_STRENGTH: f32 = 3.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub name: String,
    pub action: Action,
    pub target: Target,
    pub timing: Timing,
    pub audience: Audience,
    /// A pin's row, from 1. In `row`, `column`, `count` and `strength`, 0 asks for the default.
    pub row: u32,
    pub column: u32,
    /// How many products a pin of a brand, a category or a filter places.
    pub count: u32,
    pub strength: f32,
    /// The names of the lists that a pin, a boost or a bury applies to. Without any, those are home pages.
    pub lists: Vec<String>,
}

impl Rule {
    pub fn new(id: impl Into<String>, action: Action, target: Target) -> Self {
        Self {
            id: id.into(),
            name: String::new(),
            action,
            target,
            timing: Timing::default(),
            audience: Audience::default(),
            row: 0,
            column: 0,
            count: 0,
            strength: 0.0,
            lists: Vec::new(),
        }
    }

    /// Returns the factor by which the rule multiplies a score.
    pub fn factor(&self) -> f32 {
        let strength = if self.strength == 0.0 { DEFAULT_STRENGTH } else { self.strength };
        match self.action {
            Action::Pin => 1.0,
            Action::Boost => strength,
            Action::Bury => strength.recip(),
            Action::Hide => 0.0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Pin,
    Boost,
    Bury,
    Hide,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// A product, named by its id, a variant's id, a SKU or its handle.
    Product(String),
    Card(CardId),
    Brand(String),
    Category(String),
    Filter(ProductFilter),
}

impl Target {
    pub fn filter(&self) -> Option<&ProductFilter> {
        if let Self::Filter(filter) = self { Some(filter) } else { None }
    }

    pub fn interest(&self) -> Option<InterestId> {
        match self {
            Self::Brand(brand) => Some(brand_interest(brand)),
            Self::Category(path) => Some(category_interest(path)),
            Self::Product(_) | Self::Card(_) | Self::Filter(_) => None,
        }
    }

    /// Returns the name of the target's field in the API.
    pub fn field(&self) -> &'static str {
        match self {
            Self::Product(_) => "product_id",
            Self::Card(_) => "card_id",
            Self::Brand(_) => "brand",
            Self::Category(_) => "category",
            Self::Filter(_) => "filter",
        }
    }
}

pub fn brand_interest(brand: &str) -> InterestId {
    Facet::Brand(brand.trim().into()).id()
}

pub fn category_interest(path: &str) -> InterestId {
    Facet::Category(category_levels(path)).id()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub start: Option<Minute>,
    pub end: Option<Minute>,
    /// The id of a campaign that must also be active, or an empty string.
    pub campaign: String,
    pub paused: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Audience {
    /// `Some(true)` selects only returning shoppers, and `Some(false)` only new ones.
    pub returning: Option<bool>,
    pub interest: Option<NamedInterest>,
    /// A shopper must match them all.
    pub traits: Vec<TraitMatch>,
    /// It is for all markets if this is empty. An empty name is the shop's own market.
    pub markets: Vec<String>,
}

/// Selects the shoppers whose trait has any of the values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraitMatch {
    pub name: String,
    pub values: Vec<String>,
}

impl TraitMatch {
    pub fn hashes(&self) -> Vec<u64> {
        self.values.iter().map(|value| value_hash(&self.name, value)).collect()
    }
}

/// An interest, as a merchandiser names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum NamedInterest {
    Interest(InterestId),
    Category(String),
    Brand(String),
}

impl NamedInterest {
    pub fn interest(&self) -> InterestId {
        match self {
            Self::Interest(id) => *id,
            Self::Category(path) => category_interest(path),
            Self::Brand(brand) => brand_interest(brand),
        }
    }
}
