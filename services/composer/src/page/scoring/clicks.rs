//! Weighing candidates by the clicks on earlier pages, which the model does not know of.

use vitrine_relevance::Candidate;

use super::order;

/// This is the power to which [`factor`] raises the click rate.
const USUAL_CLICK_WEIGHT: f32 = 0.5;

pub fn factor(candidate: &Candidate) -> f32 {
    candidate.signals.map_or(1.0, |product| product.clicks.sqrt())
}

/// Gives the click and conversion rates the powers that an experiment's arm asks for, in place of the usual.
pub fn reweigh(candidates: &mut [Candidate], click_weight: Option<f32>, conversion_weight: Option<f32>) {
    let clicks = click_weight.map_or(0.0, |weight| weight - USUAL_CLICK_WEIGHT);
    let conversion = conversion_weight.unwrap_or(0.0);
    if clicks == 0.0 && conversion == 0.0 {
        return;
    }
    for Candidate { score, signals, .. } in candidates.iter_mut() {
        *score *= signals.map_or(1.0, |it| it.clicks.powf(clicks) * it.conversion.powf(conversion));
    }
    order::restore(candidates);
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;
    use vitrine_domain::snapshot::signals::ProductSignals;

    use super::*;
    use crate::page::fixture::{Shop, numbers, rounded};

    #[test]
    fn an_arm_replaces_the_usual_power_of_the_click_rate() {
        let shop = Shop::new(2, 1);
        let signals = ProductSignals {
            rebuy: 0.0,
            no: ProductNo(1),
            popularity: 0.0,
            surge: 0.0,
            loyalty: 0.0,
            conversion: 1.5,
            clicks: 4.0,
            viewed_next: 0..0,
            bought_with: 0..0,
        };
        let mut candidates = shop.candidates(&[0.5, 0.2]);
        candidates[1].signals = Some(&signals);
        assert_eq!([factor(&candidates[0]), factor(&candidates[1])], [1.0, 2.0]);

        reweigh(&mut candidates, Some(1.0), Some(2.0));
        assert_eq!(numbers(&candidates), [1, 0]);
        // The score had √4 already, and gains another √4 and 1.5².
        assert_eq!(rounded(candidates[0].score), 0.9);
    }
}
