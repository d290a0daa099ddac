//! Why a candidate scored as it did.

use std::sync::LazyLock;

use vitrine_domain::snapshot::learned::Tree;

use super::features::{Extractor, Feature, Features};
use super::forest::Columns;
use crate::signal::Signal;
use crate::sources::MODEL_INPUTS;

const POPULARITY: Signal = Signal { name: "popularity", reason: "It does well with all shoppers" };
const SEEN: Signal = Signal { name: "seen", reason: "The shopper looked at it" };
const BOUGHT: Signal = Signal { name: "bought", reason: "The shopper has bought it before" };
const AFFINITY: Signal = Signal { name: "affinity", reason: "It matches the shopper's interests" };

/// The features that are credited to one signal.
pub struct FeatureGroup {
    pub signal: Signal,
    features: Vec<usize>,
}

pub static GROUPS: LazyLock<Vec<FeatureGroup>> = LazyLock::new(|| {
    use Feature::*;
    let mut groups = vec![
        FeatureGroup::new(POPULARITY, &[Popularity, Surge, Loyalty, Rebuy]),
        FeatureGroup::new(SEEN, &[Attention, LookRecency, Looks, Carts]),
        FeatureGroup::new(BOUGHT, &[Habit, Orders, OrderRecency, Due]),
    ];
    for input in MODEL_INPUTS.iter().flatten() {
        match groups.iter_mut().find(|group| group.signal == input.signal) {
            Some(group) => group.features.push(input.feature),
            None => groups.push(FeatureGroup { signal: input.signal, features: vec![input.feature] }),
        }
    }
    groups.push(FeatureGroup::new(AFFINITY, &[Affinity, Likeness, TitleLikeness, BrandShare]));
    groups
});

impl FeatureGroup {
    fn new(signal: Signal, features: &[Feature]) -> Self {
        Self { signal, features: features.iter().map(|feature| *feature as usize).collect() }
    }

    /// Returns the features as they would be without this signal.
    pub fn hide(&self, extractor: &Extractor, mut features: Features) -> Features {
        self.features.iter().for_each(|feature| features[*feature] = 0.0);
        extractor.with_default_score(features)
    }
}

/// Returns the signals that raise the score, largest first. A signal's share is how much of the score
/// is lost without it, scaled so that the shares sum to 1.
pub fn shares(extractor: &Extractor, trees: &[Tree], features: Features) -> Vec<(Signal, f32)> {
    // There is a row without each signal, and a last row with them all.
    let row = |nth: usize| GROUPS.get(nth).map_or(features, |group| group.hide(extractor, features));
    let scores = Columns::of((0..GROUPS.len() + 1).map(row)).scores(trees);
    let whole = scores[GROUPS.len()];
    let losses = GROUPS.iter().zip(&scores).map(|(group, score)| (group.signal, whole - score));
    let mut shares: Vec<_> = losses.filter(|(_, loss)| *loss > 0.0).collect();
    let total: f32 = shares.iter().map(|(_, loss)| loss).sum();
    shares.iter_mut().for_each(|(_, loss)| *loss /= total);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}
