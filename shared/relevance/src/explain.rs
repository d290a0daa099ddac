//! Why a candidate scored as it did.

use crate::features::{Context, Feature, Features};
use crate::forest::Columns;
use crate::{Candidate, Ranked};

/// A family of features.
#[derive(Debug, Clone, Copy)]
pub struct Signal {
    pub name: &'static str,
    pub reason: &'static str,
    features: &'static [Feature],
}

pub(crate) const SIGNALS: [Signal; 7] = {
    use Feature::*;
    [
        Signal {
            name: "popularity",
            reason: "It does well with all shoppers",
            features: &[Popularity, Surge, Loyalty],
        },
        Signal {
            name: "seen",
            reason: "The shopper looked at it",
            features: &[Attention, LookRecency, Looks, Carts],
        },
        Signal {
            name: "bought",
            reason: "The shopper has bought it before",
            features: &[Habit, Orders, OrderRecency, Due],
        },
        Signal {
            name: "viewed_next",
            reason: "Others viewed it after what this shopper viewed",
            features: &[AfterLatest, AfterSecond, ViewedNext, TwoSteps],
        },
        Signal {
            name: "bought_with",
            reason: "It is often bought with what this shopper chose",
            features: &[BoughtWith],
        },
        Signal {
            name: "alike",
            reason: "Shoppers with a similar history chose it",
            features: &[Alike, AlikeLatest],
        },
        Signal {
            name: "affinity",
            reason: "It matches the shopper's interests",
            features: &[Affinity, Likeness, TitleLikeness],
        },
    ]
};

impl Signal {
    pub(crate) fn hide(&self, context: &Context, mut features: Features) -> Features {
        self.features.iter().for_each(|feature| features[*feature as usize] = 0.0);
        context.with_default_score(features)
    }
}

impl Ranked<'_> {
    /// The signals that raise the score, largest first. A signal's share is how much of the score
    /// goes without it, scaled so that the shares sum to 1.
    pub fn explain(&self, candidate: &Candidate) -> Vec<(Signal, f32)> {
        let features = self.context.features(candidate);
        let without =
            |signal: Option<&Signal>| signal.map_or(features, |signal| signal.hide(&self.context, features));
        let scores =
            Columns::of((0..SIGNALS.len() + 1).map(|nth| without(SIGNALS.get(nth)))).scores(self.trees);
        let losses =
            SIGNALS.into_iter().zip(&scores).map(|(signal, score)| (signal, scores[SIGNALS.len()] - score));
        let mut shares: Vec<_> = losses.filter(|(_, loss)| *loss > 0.0).collect();
        let total: f32 = shares.iter().map(|(_, loss)| loss).sum();
        shares.iter_mut().for_each(|(_, loss)| *loss /= total);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}
