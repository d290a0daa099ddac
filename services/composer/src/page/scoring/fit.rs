//! Weighing candidates by whether the shopper could use them now: their sizes, and what was just bought.

use std::time::Duration;

use vitrine_domain::Time;
use vitrine_domain::catalog::size::{Size, Sizes};
use vitrine_domain::shopper::declared::Declared;
use vitrine_domain::time::days;
use vitrine_relevance::{Candidate, UserFeatures};

/// A product with few of its sizes left keeps at least this share of its score.
const FEW_SIZES: f32 = 0.4;
/// The sizes of this many of the shopper's strongest purchases count.
const MOST_SIZES: usize = 6;
const WRONG_SIZE: f32 = 0.2;
const JUST_BOUGHT_FOR: Duration = days(30);
/// Shoppers buy a kind of product again if this share of its orders are repeats.
const REBOUGHT: f32 = 0.04;
const JUST_BOUGHT: f32 = 0.02;

pub struct Fit {
    /// The sizes that the shopper has bought, each with its product's category.
    sizes: Vec<(Size, u32)>,
    declared: Declared,
    now: Time,
}

impl Fit {
    pub fn of(user: &UserFeatures) -> Self {
        let bought = user.history.iter().filter(|it| it.interaction.size != Size::default());
        Self {
            sizes: bought.take(MOST_SIZES).map(|it| (it.interaction.size, it.listing.groups[0])).collect(),
            declared: user.shopper.declared.clone(),
            now: user.shopper.now,
        }
    }

    #[inline]
    pub fn factor(&self, candidate: &Candidate) -> f32 {
        let sizes = match self.declared.fits(candidate.listing).or_else(|| self.has_own_size(candidate)) {
            Some(true) => 1.0,
            Some(false) => WRONG_SIZE,
            None => FEW_SIZES + (1.0 - FEW_SIZES) * candidate.listing.descriptors.share_in_stock(),
        };
        if is_just_bought(candidate, self.now) { sizes * JUST_BOUGHT } else { sizes }
    }

    /// A number means something else in another category, but a letter holds across them.
    #[inline]
    fn has_own_size(&self, candidate: &Candidate) -> Option<bool> {
        let listing = candidate.listing;
        let comparable = self
            .sizes
            .iter()
            .filter(|(size, category)| Sizes::from(*size).are_lettered() || *category == listing.groups[0]);
        comparable.filter_map(|(size, _)| listing.descriptors.sizes_in_stock.contain(*size)).max()
    }
}

/// Returns whether the shopper has lately bought the product, and nothing suggests that they will want another.
#[inline]
pub fn is_just_bought(candidate: &Candidate, now: Time) -> bool {
    candidate.interaction.is_some_and(|it| {
        it.orders == 1
            && !it.undecided
            && now.since(it.last_bought_at) < JUST_BOUGHT_FOR
            && candidate.signals.is_none_or(|product| product.rebuy < REBOUGHT)
    })
}
