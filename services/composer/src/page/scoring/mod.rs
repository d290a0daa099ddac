//! Scoring the candidates by the model, and then by clicks, fit, exploration, an experiment's arm and rules.

mod clicks;
mod fit;
mod order;
mod promotions;

use vitrine_relevance::{Ranked, UserFeatures};

pub use self::fit::{Fit, is_just_bought};
pub use self::promotions::{Pin, Promotions};
use super::gate::GatedPool;
use super::inputs::Inputs;
use super::sources::tour;

/// On a tour, a visitor's draw takes up to this share off a score, which orders the products without activity.
const TOUR_SHUFFLE: f32 = 0.02;

pub struct Scored<'a> {
    pub ranked: Ranked<'a>,
    pub promotions: Promotions<'a>,
}

pub fn score<'a>(inputs: &Inputs<'a>, user: &UserFeatures, pool: &GatedPool<'a>) -> Scored<'a> {
    let fit = Fit::of(user);
    let is_tour = tour::is_due(inputs, user);
    let mut ranked = Ranked::new(pool, user, |candidate| {
        let no = candidate.listing.no;
        let shuffle = if is_tour && candidate.signals.is_none() {
            1.0 - TOUR_SHUFFLE * inputs.exploration.uniform(no.0.into())
        } else {
            1.0
        };
        clicks::factor(candidate) * inputs.exploration.of_product(no) * fit.factor(candidate) * shuffle
    });
    let Some(rules) = inputs.rules else { return Scored { ranked, promotions: Promotions::default() } };
    let ranking = rules.arm.map(|(_, arm)| arm.ranking).unwrap_or_default();
    clicks::reweigh(&mut ranked.candidates, ranking.click_weight, ranking.conversion_weight);
    let promotions = promotions::apply(inputs, rules, &mut ranked.candidates);
    Scored { ranked, promotions }
}
