//! What the model knows of a candidate, and the score that it has without a model.

use fearless_simd::{Level, dispatch};
use vitrine_domain::profile::VISIT;
use vitrine_domain::shelf::Sketch;
use vitrine_domain::signals::{Habits, Signals};
use vitrine_domain::time::DAY;
use vitrine_domain::{InterestId, Time};

use crate::forest::Columns;
use crate::{Candidate, Interaction, UserFeatures};

/// Stored trees refer to features by number, so a new one goes at the end. None is ever negative.
#[derive(Debug, Clone, Copy)]
pub enum Feature {
    DefaultScore,
    Attention,
    LookRecency,
    Looks,
    Carts,
    Freshness,
    Habit,
    Orders,
    OrderRecency,
    Due,
    AfterLatest,
    AfterSecond,
    ViewedNext,
    TwoSteps,
    BoughtWith,
    Alike,
    AlikeLatest,
    Affinity,
    Likeness,
    TitleLikeness,
    Popularity,
    Surge,
    Loyalty,
    Conversion,
    ShopperLooks,
    ShopperRepeats,
    ShopperOrders,
    ShopperAway,
}

pub const FEATURES: usize = Feature::ShopperAway as usize + 1;
pub type Features = [f32; FEATURES];

const MATCHED_INTERESTS: usize = 4;
/// Stands in for the popularity of a product that nobody has seen yet.
const UNSEEN: f32 = 1e-5;

/// What all the candidates of one page share.
pub struct Context {
    now: Time,
    habits: Habits,
    /// A shopper who orders many things at once wants more than one of them next.
    appetite: f32,
    /// With the shopper's score for each, and its share of all activity. Those to spare score 0.
    interests: [(InterestId, f32, f32); MATCHED_INTERESTS],
    /// The interests and the title words of the product that matters most now.
    reference: Option<(Sketch, Sketch)>,
    shared: Features,
}

/// Anything within one visit is equally fresh: when a page is asked for says nothing finer.
fn days_between(earlier: Time, later: Time) -> f32 {
    (later.0 - earlier.0).max(VISIT.as_millis() as i64) as f32 / DAY.as_millis() as f32
}

impl Context {
    pub fn new(signals: &Signals, user: &UserFeatures) -> Self {
        let shopper = user.shopper;
        let mut shared = [0.0; FEATURES];
        shared[Feature::ShopperLooks as usize] = shopper.looks.into();
        shared[Feature::ShopperRepeats as usize] =
            f32::from(shopper.looks + 1) / f32::from(shopper.looked_at + 1);
        shared[Feature::ShopperOrders as usize] = shopper.orders.into();
        shared[Feature::ShopperAway as usize] =
            shopper.last_at.map_or(0.0, |last| days_between(last, shopper.now));
        let audience = |interest| signals.audience.get(&interest).copied().unwrap_or(0.0) + 0.01;
        let liked = |nth: usize| match user.interests.get(nth) {
            Some(liked) => (liked.interest, liked.score, audience(liked.interest)),
            None => (InterestId::EVERYTHING, 0.0, 1.0),
        };
        Self {
            now: shopper.now,
            habits: signals.habits,
            appetite: user.own.iter().map(|(trace, _)| trace.habit).sum::<f32>().max(1.0),
            interests: std::array::from_fn(liked),
            reference: user
                .latest
                .first()
                .or(user.own.first())
                .map(|(_, listing)| (listing.sketch, listing.title)),
            shared,
        }
    }

    pub fn columns(&self, candidates: &[Candidate]) -> Columns {
        let mut columns = Columns::with_room(candidates.len());
        // Compiled for each kind of processor, chiefly for its count of bits.
        dispatch!(Level::new(), _ => for candidate in candidates {
            columns.push(self.features(candidate));
        });
        columns
    }

    #[inline(always)]
    pub fn features(&self, candidate: &Candidate) -> Features {
        let mut features = self.shared;
        let listing = candidate.listing;
        if let Some(trace) = candidate.trace {
            self.describe_trace(trace, &mut features);
        }
        let mut set = |feature: Feature, value: f32| features[feature as usize] = value;
        set(Feature::AfterLatest, candidate.after[0]);
        set(Feature::AfterSecond, candidate.after[1]);
        set(Feature::ViewedNext, candidate.viewed_next);
        set(Feature::TwoSteps, candidate.two_steps);
        set(Feature::BoughtWith, candidate.bought_with);
        set(Feature::Alike, candidate.alike);
        set(Feature::AlikeLatest, candidate.alike_latest);
        if let Some((interests, title)) = self.reference {
            set(Feature::Likeness, interests.overlap(listing.sketch));
            set(Feature::TitleLikeness, title.overlap(listing.title));
        }
        let product = candidate.signals;
        let popularity = product.map_or(0.0, |product| product.popularity);
        set(Feature::Popularity, popularity);
        set(Feature::Surge, product.map_or(0.0, |product| product.surge));
        set(Feature::Loyalty, product.map_or(0.0, |product| product.loyalty));
        set(Feature::Conversion, product.map_or(1.0, |product| product.conversion));
        // Its share of each liked interest. The floor gives a new product its first chance. The
        // sketch's few false matches cost less than following a pointer for each true one.
        let mut affinity = 0.0;
        for (interest, score, audience) in self.interests {
            affinity +=
                f32::from(listing.sketch.may_hold(interest.0)) * score * (popularity / audience + 0.02);
        }
        set(Feature::Affinity, affinity);
        self.with_default_score(features)
    }

    fn describe_trace(&self, trace: &Interaction, features: &mut Features) {
        let mut set = |feature: Feature, value: f32| features[feature as usize] = value;
        set(Feature::Freshness, 1.0 / days_between(trace.last_at, self.now));
        if trace.looks > 0 {
            set(Feature::Attention, trace.attention);
            set(Feature::LookRecency, 1.0 / f32::from(trace.looks_since + 1));
            set(Feature::Looks, trace.looks.into());
            set(Feature::Carts, trace.carts.into());
        }
        if trace.orders > 0 {
            set(Feature::Habit, trace.habit);
            set(Feature::Orders, trace.orders.into());
            set(Feature::OrderRecency, 1.0 / f32::from(trace.orders_since + 1));
        }
        if trace.orders > 1 {
            let rhythm =
                days_between(trace.first_bought_at, trace.last_bought_at) / f32::from(trace.orders - 1);
            set(Feature::Due, days_between(trace.last_bought_at, self.now) / rhythm);
        }
    }

    /// A mixture of the ways in which a shopper comes to a product, weighed by the shop's habits.
    #[inline(always)]
    pub fn with_default_score(&self, mut features: Features) -> Features {
        let of = |feature: Feature| features[feature as usize];
        let Habits { revisit, reorder } = self.habits;
        features[Feature::DefaultScore as usize] = 0.6 * revisit * of(Feature::Attention)
            + reorder * of(Feature::Habit)
            + (1.0 - revisit) * (of(Feature::ViewedNext) + 0.3 * of(Feature::TwoSteps))
            + 0.1 * of(Feature::BoughtWith)
            + 0.03 * of(Feature::Alike)
            + 0.06 * of(Feature::Affinity)
            + 0.2
                * self.appetite
                * (of(Feature::Popularity) * of(Feature::Conversion).sqrt().sqrt() + UNSEEN);
        features
    }
}
