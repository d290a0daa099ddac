//! Scoring the candidates by the model, and then by clicks, exploration, an experiment's arm and rules.

mod clicks;
mod order;
mod promotions;

use vitrine_relevance::{Ranked, UserFeatures};

pub use self::promotions::{Pin, Promotions};
use super::gate::GatedPool;
use super::inputs::Inputs;

pub struct Scored<'a> {
    pub ranked: Ranked<'a>,
    pub promotions: Promotions<'a>,
}

pub fn score<'a>(inputs: &Inputs<'a>, user: &UserFeatures, pool: &GatedPool<'a>) -> Scored<'a> {
    let mut ranked = Ranked::new(pool, user, |candidate| {
        clicks::factor(candidate) * inputs.exploration.of_product(candidate.listing.no)
    });
    let Some(rules) = inputs.rules else { return Scored { ranked, promotions: Promotions::default() } };
    let ranking = rules.arm.map(|(_, arm)| arm.ranking).unwrap_or_default();
    clicks::reweigh(&mut ranked.candidates, ranking.click_weight, ranking.conversion_weight);
    let promotions = promotions::apply(inputs, rules, &mut ranked.candidates);
    Scored { ranked, promotions }
}
