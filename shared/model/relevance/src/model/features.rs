//! What the model knows of a candidate, and the score that the candidate has without a model.

use vitrine_domain::shopper::profile::VISIT;
use vitrine_domain::snapshot::shelf::{Sketch, WordSketch};
use vitrine_domain::snapshot::signals::{RepeatRates, Signals};
use vitrine_domain::time::DAY;
use vitrine_domain::{InterestId, Time};

use crate::shopper::Interaction;
use crate::sources::{Candidate, MODEL_INPUTS, Source};
use crate::user::UserFeatures;

/// Stored trees refer to features by these numbers, so a new feature takes the next that is unused. The
/// numbers that are missing here belong to the sources' weights. No feature is ever negative.
#[derive(Debug, Clone, Copy)]
pub enum Feature {
    DefaultScore = 0,
    Attention = 1,
    LookRecency = 2,
    Looks = 3,
    Carts = 4,
    Freshness = 5,
    Habit = 6,
    Orders = 7,
    OrderRecency = 8,
    Due = 9,
    Affinity = 17,
    Likeness = 18,
    TitleLikeness = 19,
    Popularity = 20,
    Surge = 21,
    Loyalty = 22,
    Conversion = 23,
    ShopperLooks = 24,
    ShopperRepeats = 25,
    ShopperOrders = 26,
    ShopperAway = 27,
    Rebuy = 28,
    BrandShare = 29,
}

/// The count is one more than the highest number of a [`Feature`] or of a source's weight.
pub const FEATURES: usize = {
    let mut count = Feature::BrandShare as usize + 1;
    let mut source = 0;
    while source < MODEL_INPUTS.len() {
        if let Some(input) = &MODEL_INPUTS[source]
            && input.feature >= count
        {
            count = input.feature + 1;
        }
        source += 1;
    }
    count
};

pub type Features = [f32; FEATURES];

const MATCHED_INTERESTS: usize = 4;
const MATCHED_BRANDS: usize = 4;
/// Stands in for the popularity of a product that nobody has seen yet.
const UNSEEN: f32 = 1e-5;

/// Works out candidates' features, and holds what all the candidates of one page share.
pub struct Extractor {
    now: Time,
    repeat_rates: RepeatRates,
    /// A shopper who orders many things at once wants more than one of them next.
    basket_size: f32,
    interests: [MatchedInterest; MATCHED_INTERESTS],
    /// The brands of the shopper's strongest products, each with its product's weight.
    brands: [(u32, f32); MATCHED_BRANDS],
    reference: Option<Reference>,
    shared: Features,
}

#[derive(Clone, Copy)]
struct MatchedInterest {
    id: InterestId,
    /// The shopper's score for the interest. It is 0 in the places left over by a shopper with few.
    score: f32,
    /// The interest's share of all shoppers' activity.
    audience: f32,
}

/// Describes the product that matters most to the shopper now, with which candidates are compared.
#[derive(Clone, Copy)]
struct Reference {
    interests: Sketch,
    title: WordSketch,
}

/// Anything within one visit is equally fresh, since the moment of a request says nothing finer.
fn days_between(earlier: Time, later: Time) -> f32 {
    (later.0 - earlier.0).max(VISIT.as_millis() as i64) as f32 / DAY.as_millis() as f32
}

impl Extractor {
    pub fn new(signals: &Signals, user: &UserFeatures) -> Self {
        let shopper = user.shopper;
        let mut shared = [0.0; FEATURES];
        shared[Feature::ShopperLooks as usize] = shopper.looks.into();
        shared[Feature::ShopperRepeats as usize] =
            f32::from(shopper.looks + 1) / f32::from(shopper.looked_at + 1);
        shared[Feature::ShopperOrders as usize] = shopper.orders.into();
        shared[Feature::ShopperAway as usize] =
            shopper.last_at.map_or(0.0, |last| days_between(last, shopper.now));
        let interest = |nth: usize| match user.interests.get(nth) {
            Some(affinity) => MatchedInterest {
                id: affinity.interest,
                score: affinity.score,
                audience: signals.audience.get(&affinity.interest).copied().unwrap_or(0.0) + 0.01,
            },
            None => MatchedInterest { id: InterestId::EVERYTHING, score: 0.0, audience: 1.0 },
        };
        let brand = |nth: usize| {
            let branded = user.history.get(nth).filter(|item| item.listing.groups[1] != 0);
            branded.map_or((0, 0.0), |item| (item.listing.groups[1], item.interaction.weight()))
        };
        let reference = user.latest.first().or(user.history.first());
        Self {
            now: shopper.now,
            repeat_rates: signals.repeat_rates,
            basket_size: user.history.iter().map(|item| item.interaction.habit).sum::<f32>().max(1.0),
            interests: std::array::from_fn(interest),
            brands: std::array::from_fn(brand),
            reference: reference
                .map(|it| Reference { interests: it.listing.sketch, title: it.listing.title }),
            shared,
        }
    }

    #[inline(always)]
    pub fn features(&self, candidate: &Candidate) -> Features {
        let mut features = self.shared;
        let listing = candidate.listing;
        if let Some(interaction) = candidate.interaction {
            self.describe_interaction(interaction, &mut features);
        }
        for (input, weight) in MODEL_INPUTS.iter().zip(&candidate.weights) {
            if let Some(input) = input {
                features[input.feature] = *weight;
            }
        }
        let mut set = |feature: Feature, value: f32| features[feature as usize] = value;
        if let Some(reference) = self.reference {
            set(Feature::Likeness, reference.interests.overlap(listing.sketch));
            set(Feature::TitleLikeness, reference.title.overlap(listing.title));
        }
        set(
            Feature::BrandShare,
            self.brands.iter().map(|(brand, weight)| f32::from(*brand == listing.groups[1]) * weight).sum(),
        );

        let product = candidate.signals;
        let popularity = product.map_or(0.0, |product| product.popularity);
        set(Feature::Popularity, popularity);
        set(Feature::Surge, product.map_or(0.0, |product| product.surge));
        set(Feature::Loyalty, product.map_or(0.0, |product| product.loyalty));
        set(Feature::Rebuy, product.map_or(0.0, |product| product.rebuy));
        set(Feature::Conversion, product.map_or(1.0, |product| product.conversion));
        // Affinity sums the product's share of each interest, with a floor that gives a new product its
        // first chance. The sketch's few false matches cost less than following a pointer for each true one.
        let mut affinity = 0.0;
        for MatchedInterest { id, score, audience } in self.interests {
            affinity += f32::from(listing.sketch.may_contain(id.0)) * score * (popularity / audience + 0.02);
        }
        set(Feature::Affinity, affinity);
        self.with_default_score(features)
    }

    fn describe_interaction(&self, interaction: &Interaction, features: &mut Features) {
        let mut set = |feature: Feature, value: f32| features[feature as usize] = value;
        set(Feature::Freshness, 1.0 / days_between(interaction.last_at, self.now));
        if interaction.looks > 0 {
            set(Feature::Attention, interaction.attention);
            set(Feature::LookRecency, 1.0 / f32::from(interaction.looks_since + 1));
            set(Feature::Looks, interaction.looks.into());
            set(Feature::Carts, interaction.carts.into());
        }
        if interaction.orders > 0 {
            set(Feature::Habit, interaction.habit);
            set(Feature::Orders, interaction.orders.into());
            set(Feature::OrderRecency, 1.0 / f32::from(interaction.orders_since + 1));
        }
        if interaction.orders > 1 {
            let days_between_orders = days_between(interaction.first_bought_at, interaction.last_bought_at)
                / f32::from(interaction.orders - 1);
            set(Feature::Due, days_between(interaction.last_bought_at, self.now) / days_between_orders);
        }
    }

    /// The default score mixes the ways in which a shopper comes to a product, weighted by the shop's repeat rates.
    #[inline(always)]
    pub fn with_default_score(&self, mut features: Features) -> Features {
        let of = |feature: Feature| features[feature as usize];
        let from =
            |source: Source| MODEL_INPUTS[source as usize].as_ref().map_or(0.0, |it| features[it.feature]);
        let RepeatRates { revisit, reorder } = self.repeat_rates;
        let mut score = 0.6 * revisit * of(Feature::Attention);
        score += reorder * of(Feature::Habit);
        score += (1.0 - revisit) * (from(Source::ViewedNext) + 0.3 * from(Source::TwoSteps));
        for input in MODEL_INPUTS {
            if let Some(input) = input
                && input.prior > 0.0
            {
                score += input.prior * features[input.feature];
            }
        }
        score += 0.06 * of(Feature::Affinity);
        score += 0.2
            * self.basket_size
            * (of(Feature::Popularity) * of(Feature::Conversion).sqrt().sqrt() + UNSEEN);
        features[Feature::DefaultScore as usize] = score;
        features
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, rounded, shopper};

    #[test]
    fn features_keep_the_numbers_that_stored_models_know() {
        let mut shop = Shop::new(1);
        let product = &mut shop.signals.products[0];
        product.popularity = 0.1;
        product.surge = 1.5;
        product.loyalty = 0.7;
        product.conversion = 16.0;
        let shopper = shopper(EventKind::View, &[0]);
        let mut candidate = Candidate::new(&shop.listings[0], shop.signals.products.first());
        candidate.interaction = shopper.interactions.first();
        candidate.add_weight(Source::AfterLatest, 0.11);
        candidate.add_weight(Source::AfterSecond, 0.12);
        candidate.add_weight(Source::ViewedNext, 0.2);
        candidate.add_weight(Source::TwoSteps, 0.4);
        candidate.add_weight(Source::BoughtWith, 0.5);
        candidate.add_weight(Source::BoughtWithFirst, 0.9);
        candidate.add_weight(Source::Alike, 0.6);
        candidate.add_weight(Source::AlikeLatest, 0.8);

        let extractor = Extractor::new(&shop.signals, &UserFeatures::new(&&shop, &shopper));
        let features = extractor.features(&candidate).map(rounded);
        // The score is 0.15 / 1.1 + 0.75 × (0.2 + 0.3 × 0.4) + 0.1 × 0.5 + 0.1 × 0.6 + 0.2 × 0.1 × 2.
        assert_eq!(features[0], 0.526);
        // A visit is a 48th of a day.
        assert_eq!(features[1..10], [0.909, 1.0, 1.0, 0.0, 48.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(features[10..17], [0.11, 0.12, 0.2, 0.4, 0.5, 0.6, 0.8]);
        assert_eq!(features[17..28], [0.0, 0.0, 0.0, 0.1, 1.5, 0.7, 16.0, 1.0, 1.0, 0.0, 0.021]);
    }

    #[test]
    fn no_two_sources_share_a_feature() {
        let mut numbers: Vec<usize> = MODEL_INPUTS.iter().flatten().map(|input| input.feature).collect();
        numbers.sort_unstable();
        assert!(numbers.is_sorted_by(|a, b| a < b), "{numbers:?}");
    }
}
