//! Why a product is, or is not, on a page.

use crate::page::{Explanation, Leg};

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnosis {
    pub verdict: Verdict,
    pub candidates: usize,
    /// The product asked about, if it was a candidate.
    pub product: Option<Contender>,
    /// The product with the lowest score on the page.
    pub weakest: Option<Contender>,
    pub degraded: Vec<Leg>,
    /// The id of the rule that hides it.
    pub hidden_by: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Contender {
    pub product_id: String,
    /// The product's rank among the candidates, from 1.
    pub rank: usize,
    pub explanation: Explanation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    UnknownProduct,
    NotSellable,
    Excluded,
    Hidden,
    NotACandidate,
    Outscored,
    NoFittingRow,
    /// The product is on the page. Its row and column count from 1.
    OnThePage {
        row: usize,
        column: usize,
    },
}

impl Verdict {
    pub fn reason(self) -> &'static str {
        match self {
            Self::UnknownProduct => "The catalogue has no product, variant, SKU or handle by this id",
            Self::NotSellable => "It is sold out, unpublished or removed",
            Self::Excluded => "The request has it in the cart or among the exclusions",
            Self::Hidden => "A rule hides it",
            Self::NotACandidate => {
                "Nothing in the shopper's history or the shop's leading products led to it"
            }
            Self::Outscored => "Every product on the page ranks higher",
            Self::NoFittingRow => {
                "It beats the weakest card, but the rows that it suits were filled without it"
            }
            Self::OnThePage { .. } => "It is on the page",
        }
    }
}
