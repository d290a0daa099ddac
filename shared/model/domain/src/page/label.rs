//! What a collection card is about, in parts that any language's templates can put together.

use serde::{Deserialize, Serialize};

use crate::Currency;
use crate::catalog::department::Departments;
use crate::catalog::facet_key::FacetId;
use crate::catalog::interest::PriceBand;

/// The label of a whole theme has no parts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The first part is the subject, and the others narrow it.
    pub parts: Vec<Part>,
    /// The categories above the subject.
    pub ancestors: Vec<FacetId>,
    /// Labels that would read alike have the same fingerprint.
    pub fingerprint: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub facet: FacetId,
    pub role: Role,
    /// The catalogue's name for the facet, tidied.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// A category, or a kind of product that titles name. A name that is ambiguous alone comes with the
    /// department that settles it, and the catalogue's word for that.
    Category(Option<(Departments, String)>),
    /// A brand or a seller.
    Brand,
    Colour,
    Material,
    /// A tag, or the value of any other attribute.
    Attribute,
    Price {
        band: PriceBand,
        is_lowest: bool,
        currency: Option<Currency>,
    },
}

impl Label {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    #[inline]
    pub fn subject(&self) -> Option<&Part> {
        self.parts.first()
    }

    /// Returns whether the label is that of a whole category, with nothing to narrow it.
    pub fn is_category(&self) -> bool {
        matches!(self.parts[..], [Part { role: Role::Category(_), .. }])
    }

    #[inline]
    pub fn has(&self, facet: FacetId) -> bool {
        self.parts.iter().any(|part| part.facet == facet)
    }

    pub fn has_price(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.role, Role::Price { .. }))
    }

    /// Returns whether the subject of one label is a category above that of the other.
    #[inline]
    pub fn is_nested_with(&self, other: &Self) -> bool {
        let is_below = |narrow: &Self, broad: &Self| {
            broad.subject().is_some_and(|it| narrow.ancestors.contains(&it.facet))
        };
        is_below(self, other) || is_below(other, self)
    }
}
