//! What sources and features know of a shopper: their products as the shop lists them, and their interests.

use vitrine_domain::catalog::department::Departments;
use vitrine_domain::shopper::affinity::{Affinity, Strength, affinities};
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{InterestId, keep_best};

use crate::catalog::CatalogView;
use crate::shopper::{Interaction, Shopper};

/// Interests come from this many of the shopper's strongest products.
const PRODUCTS_FOR_INTERESTS: usize = 10;
const INTERESTS: usize = 12;
/// A shopper has no department if fewer than one in this many of their products do.
const MOSTLY_UNISEX: usize = 5;
/// This many of the products looked at last bring their related products.
pub const LATEST: usize = 6;

/// A product that the shopper has viewed, put in a cart or bought.
#[derive(Clone, Copy)]
pub struct HistoryItem<'a> {
    pub interaction: &'a Interaction,
    pub listing: &'a Listing,
}

pub struct UserFeatures<'a> {
    pub shopper: &'a Shopper,
    /// The shopper's products, strongest first.
    pub history: Vec<HistoryItem<'a>>,
    /// The products that were looked at last, latest first.
    pub latest: Vec<HistoryItem<'a>>,
    /// The shopper's interests, best first, with scores as shares of the best.
    pub interests: Vec<Affinity>,
    /// The public interests are also ranked by themselves, since only they have cards.
    pub public_interests: Vec<Affinity>,
    /// The declared departments, or else those of the shopper's products and those that this shop's shoppers go on
    /// to from them.
    pub departments: Departments,
}

impl<'a> UserFeatures<'a> {
    pub fn new(catalog: &impl CatalogView<'a>, shopper: &'a Shopper) -> Self {
        let item = |interaction: &'a Interaction| {
            Some(HistoryItem { interaction, listing: catalog.find(interaction.key)? })
        };
        let history: Vec<_> = shopper.interactions.iter().filter_map(item).collect();
        let strongest = &history[..history.len().min(PRODUCTS_FOR_INTERESTS)];

        let mut latest: Vec<_> = history.iter().copied().filter(|item| item.interaction.looks > 0).collect();
        keep_best(&mut latest, LATEST, |a, b| a.interaction.looks_since.cmp(&b.interaction.looks_since));

        let interests = best_interests(strongest, |listing| &listing.interests);
        let has_private =
            strongest.iter().any(|item| item.listing.public_interests().len() < item.listing.interests.len());
        let public_interests = if has_private {
            best_interests(strongest, Listing::public_interests)
        } else {
            interests.clone()
        };
        let departments = match shopper.declared.departments {
            Departments::NONE => departments(&history, catalog.signals()),
            declared => declared,
        };
        let mut user = Self { shopper, history, latest, interests, public_interests, departments };
        let declared = shopper.declared.categories.iter().rev();
        declared.filter(|it| !catalog.top_products(**it).is_empty()).for_each(|it| user.put_first(*it));
        user
    }

    /// Makes a declared category the shopper's best interest.
    fn put_first(&mut self, interest: InterestId) {
        for interests in [&mut self.interests, &mut self.public_interests] {
            let known = interests.extract_if(.., |it| it.interest == interest).next();
            let strength = known.map(|it| it.strength).unwrap_or_default();
            interests.insert(0, Affinity { interest, strength, score: 1.0 });
        }
    }

    /// Returns the products that were bought or put in a cart, strongest first.
    pub fn chosen(&self) -> impl Iterator<Item = HistoryItem<'a>> {
        self.history.iter().copied().filter(|item| item.interaction.orders + item.interaction.carts > 0)
    }
}

fn departments(history: &[HistoryItem], signals: &Signals) -> Departments {
    let of_each = history.iter().map(|item| item.listing.descriptors.department);
    let in_one = of_each.clone().filter(|department| *department != Departments::NONE).count();
    if in_one * MOSTLY_UNISEX < history.len() {
        return Departments::NONE;
    }
    let own = of_each.fold(Departments::NONE, |all, department| all | department);
    let crossings = Departments::EACH.into_iter().zip(signals.crossings);
    crossings.filter(|(from, _)| own.has(*from)).fold(own, |all, (_, to)| all | to)
}

fn best_interests(items: &[HistoryItem], interests_of: fn(&Listing) -> &[InterestId]) -> Vec<Affinity> {
    let weighted = items.iter().map(|item| {
        // Within one visit, the latest looks say the most.
        let Strength { recent, historical } = item.interaction.strength;
        let strength = Strength { recent: recent * (0.2 + item.interaction.attention), historical };
        (strength, interests_of(item.listing).iter().copied())
    });
    let mut interests = affinities(weighted, INTERESTS);
    let best = interests.first().map_or(0.0, |best| best.score).max(f32::MIN_POSITIVE);
    interests.iter_mut().for_each(|interest| interest.score /= best);
    interests
}
