//! The shopper's own products as the shop lists them, and the interests that they show.

use vitrine_domain::affinity::{Affinity, Strength, affinities};
use vitrine_domain::shelf::Listing;
use vitrine_domain::{InterestId, prefetch};

use crate::{CatalogView, Interaction, Shopper};

/// Interests come from this many of the strongest products.
const TELLING_PRODUCTS: usize = 10;
const INTERESTS: usize = 12;
/// How many of the latest products looked at bring their related ones.
const LATEST: usize = 6;

pub struct UserFeatures<'a> {
    pub shopper: &'a Shopper,
    /// The strongest first.
    pub own: Vec<(&'a Interaction, &'a Listing)>,
    /// What was looked at last, latest first.
    pub latest: Vec<(&'a Interaction, &'a Listing)>,
    /// The best first, with scores as shares of the best.
    pub interests: Vec<Affinity>,
    /// The same of public interests alone, since only they have cards.
    pub public_interests: Vec<Affinity>,
}

impl<'a> UserFeatures<'a> {
    pub fn new(goods: &impl CatalogView<'a>, shopper: &'a Shopper) -> Self {
        let own: Vec<_> = shopper
            .traces
            .iter()
            .filter_map(|trace| Some((trace, goods.find(trace.key).inspect(|it| prefetch(*it))?)))
            .collect();
        own.iter().take(TELLING_PRODUCTS).for_each(|(_, listing)| listing.prefetch_interests());
        let mut latest: Vec<_> = own.iter().copied().filter(|(trace, _)| trace.looks > 0).collect();
        vitrine_domain::keep_best(&mut latest, LATEST, |a, b| a.0.looks_since.cmp(&b.0.looks_since));
        let telling = &own[..own.len().min(TELLING_PRODUCTS)];
        let interests = best_interests(telling, |listing| &listing.interests);
        let has_private = telling.iter().any(|(_, it)| it.public_interests().len() < it.interests.len());
        let public_interests =
            if has_private { best_interests(telling, Listing::public_interests) } else { interests.clone() };
        Self { shopper, own, latest, interests, public_interests }
    }

    /// The products that were bought or put in a cart, the strongest first.
    pub fn chosen(&self) -> impl Iterator<Item = (&'a Interaction, &'a Listing)> {
        self.own.iter().copied().filter(|(trace, _)| trace.orders + trace.carts > 0)
    }
}

fn best_interests(
    products: &[(&Interaction, &Listing)],
    interests_of: fn(&Listing) -> &[InterestId],
) -> Vec<Affinity> {
    let weighed = products.iter().map(|(trace, listing)| {
        // Within one visit, the latest looks say the most.
        let Strength { recent, historical } = trace.strength;
        let strength = Strength { recent: recent * (0.2 + trace.attention), historical };
        (strength, interests_of(listing).iter().copied())
    });
    let mut interests = affinities(weighed, INTERESTS);
    let best = interests.first().map_or(0.0, |best| best.score).max(f32::MIN_POSITIVE);
    interests.iter_mut().for_each(|interest| interest.score /= best);
    interests
}
