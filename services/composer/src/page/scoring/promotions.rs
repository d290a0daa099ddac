//! Choosing the products that rules pin, and weighing the others by boosts and buries.

use foldhash::HashMap;
use vitrine_domain::ProductNo;
use vitrine_domain::merchandising::{Action, Rule};
use vitrine_relevance::Candidate;

use super::order;
use crate::page::inputs::Inputs;
use crate::rules::{ActiveRules, BOOSTED_PER_RULE};

/// The candidates that rules want on the page.
#[derive(Default)]
pub struct Promotions<'a> {
    /// The pins are in the order of their rules.
    pub pins: Vec<Pin<'a>>,
    /// These are the ranks of the boosted candidates that should be shown, best first.
    pub boosted: Vec<usize>,
}

pub struct Pin<'a> {
    pub rank: usize,
    pub rule: &'a Rule,
}

/// Changes the candidates' scores, and leaves them best first.
pub fn apply<'a>(inputs: &Inputs, rules: &ActiveRules<'a>, candidates: &mut [Candidate]) -> Promotions<'a> {
    if !rules.index.has_product_rules() {
        return Promotions::default();
    }
    let pinned = choose_pins(inputs, rules, candidates);
    let is_pinned = |product| pinned.iter().any(|(no, _)| *no == product);
    let boosted = boost_and_bury(inputs, rules, candidates, is_pinned);
    order::restore(candidates);

    let rank = |no: &ProductNo| candidates.iter().position(|candidate| candidate.listing.no == *no);
    let mut boosted: Vec<usize> =
        boosted.iter().filter_map(rank).filter(|rank| *rank < inputs.cells()).collect();
    boosted.sort_unstable();
    let pins = pinned.into_iter().filter_map(|(no, rule)| Some(Pin { rank: rank(&no)?, rule })).collect();
    Promotions { pins, boosted }
}

/// A pin of a brand, a category or a filter takes its best products for this shopper.
fn choose_pins<'a>(
    inputs: &Inputs,
    rules: &ActiveRules<'a>,
    candidates: &[Candidate],
) -> Vec<(ProductNo, &'a Rule)> {
    let mut pinned: Vec<(ProductNo, &Rule)> = Vec::new();
    let pins = rules.promotions().take_while(|(rule, _)| rule.action == Action::Pin);
    for (rule, promotion) in pins.filter(|(_, it)| rules.promoted(it).any(|no| inputs.sellable.contains(no)))
    {
        let is_named = |candidate: &&Candidate| rules.promotes(promotion, candidate.listing);
        let limit = inputs.cells().min(pinned.len() + rule.count.max(1) as usize);
        let mut styles = Vec::new();
        for candidate in candidates.iter().filter(is_named) {
            let style = candidate.listing.descriptors.style.shared();
            let is_another_colour = style.is_some_and(|style| styles.contains(&style));
            if pinned.len() < limit
                && !is_another_colour
                && pinned.iter().all(|(no, _)| *no != candidate.listing.no)
            {
                styles.extend(style);
                pinned.push((candidate.listing.no, rule));
            }
        }
        if pinned.len() == inputs.cells() {
            break;
        }
    }
    pinned
}

/// No factor alone would bring an unknown product onto the page, so each boost's best few products start
/// from the weakest score that gets there. Returns those products.
fn boost_and_bury(
    inputs: &Inputs,
    rules: &ActiveRules,
    candidates: &mut [Candidate],
    is_pinned: impl Fn(ProductNo) -> bool,
) -> Vec<ProductNo> {
    let floor = candidates.get(inputs.cells() - 1).or(candidates.last()).map_or(0.0, |weakest| weakest.score);
    let mut boosted = Vec::new();
    let mut count_by_rule = HashMap::<&str, usize>::default();
    for candidate in candidates.iter_mut() {
        let listing = candidate.listing;
        let factor = ActiveRules::factor(rules.of_listing(listing));
        if factor == 1.0 || is_pinned(listing.no) {
            continue;
        }
        let has_room =
            |rule: &Rule| count_by_rule.get(rule.id.as_str()).is_none_or(|count| *count < BOOSTED_PER_RULE);
        let mut own = rules.of_listing(listing);
        if let Some(boost) = own.find(|rule| factor > 1.0 && rule.action == Action::Boost && has_room(rule)) {
            *count_by_rule.entry(&boost.id).or_default() += 1;
            candidate.score = candidate.score.max(floor);
            boosted.push(listing.no);
        }
        candidate.score *= factor;
    }
    boosted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::fixture::{Shop, numbers, rounded};

    #[test]
    fn a_boost_starts_from_the_last_cell_and_a_pin_beats_a_bury() {
        let mut shop = Shop::new(6, 1);
        shop.add_rule(Action::Bury, 0).strength = 8.0;
        shop.add_rule(Action::Bury, 1);
        shop.add_rule(Action::Pin, 1);
        shop.add_rule(Action::Boost, 5);
        let mut candidates = shop.candidates(&[0.4, 0.25, 0.2, 0.1, 0.04, 0.01]);
        shop.with_inputs(|inputs| {
            let promotions = apply(inputs, inputs.rules.unwrap(), &mut candidates);
            // The fourth and last cell scores 0.1, which the boost triples. The bury leaves 0.4 / 8.
            assert_eq!(numbers(&candidates), [5, 1, 2, 3, 0, 4]);
            let scores: Vec<f32> = candidates.iter().map(|it| rounded(it.score)).collect();
            assert_eq!(scores, [0.3, 0.25, 0.2, 0.1, 0.05, 0.04]);
            assert_eq!(promotions.boosted, [0]);
            let pins: Vec<_> = promotions.pins.iter().map(|pin| (pin.rank, pin.rule.id.as_str())).collect();
            assert_eq!(pins, [(1, "Pin-1")]);
        });
    }
}
