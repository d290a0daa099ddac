//! Bringing in what rules pin and boost, and weighing the candidates by them.

use foldhash::HashMap;
use vitrine_domain::ProductNo;
use vitrine_domain::merchandising::{Action, Rule};
use vitrine_domain::shelf::CollectionCard;
use vitrine_relevance::{Candidate, Pool};

use super::Inputs;
use super::collections::{Collection, REPRESENTATIVES};
use super::gate::Gate;
use crate::rules::{ActiveRules, BOOSTED_PER_RULE};

/// What [`Inputs::performance`] gives the click rate.
const USUAL_CLICK_WEIGHT: f32 = 0.5;

/// Candidates, by rank.
#[derive(Default)]
pub struct Raised<'a> {
    pub pins: Vec<(usize, &'a Rule)>,
    /// Boosted ones that should be on the page, best first.
    pub lifted: Vec<usize>,
}

impl<'a> Inputs<'a> {
    /// What rules multiply a card's score by. It is 0 for a hidden one.
    pub(super) fn card_factor(&self, card: &CollectionCard) -> f32 {
        self.rules.map_or(1.0, |ruling| ActiveRules::factor(ruling.of_card(card)))
    }

    /// The cards that are pinned or boosted and not hidden, pins first.
    pub(super) fn promoted_cards(&self) -> impl Iterator<Item = (&'a Rule, &'a CollectionCard)> {
        let shelf = self.shelf;
        let all =
            self.rules.into_iter().flat_map(move |it| it.promoted_cards(move |id| shelf.cards_on_offer(id)));
        all.filter(|(_, card)| {
            self.card_factor(card) > 0.0
                && !card.has_lapsed(self.now)
                && !self.shelf.theme_of(card).theme.has_ended(self.now)
        })
    }

    fn cells(&self) -> usize {
        self.rows() * self.slots()
    }
}

/// Like every other source, these go through the pool's gate.
pub fn gather<'a>(inputs: &Inputs<'a>, pool: &mut Pool<'a, Gate<'a>>, collections: &mut Vec<Collection<'a>>) {
    let Some(ruling) = inputs.rules else { return };
    let mut admitted = 0;
    for (rule, raising) in ruling.promotions() {
        admitted +=
            pool.admit_first(BOOSTED_PER_RULE.max(rule.count as usize), raising.products.iter().copied());
        if admitted >= 2 * inputs.cells() {
            break;
        }
    }
    for (above, list) in ruling.rows().iter().filter_map(|row| ruling.list(&row.source)).enumerate() {
        pool.admit_first((above + 2) * inputs.slots(), list.iter().copied());
    }
    let mut raised: Vec<Collection> = Vec::new();
    for (rule, card) in inputs.promoted_cards() {
        let is_new = raised.len() < inputs.slots() && raised.iter().all(|it| it.card.id != card.id);
        if is_new && pool.admit_first(REPRESENTATIVES + raised.len(), card.leaders.iter().copied()) > 0 {
            let score = card.performance * rule.factor();
            raised.push(Collection { card, theme: inputs.shelf.theme_of(card), affinity: 0.0, score });
        }
    }
    collections.retain(|other| !raised.iter().any(|it| it.card.resembles(other.card)));
    collections.splice(..0, raised);
}

/// Leaves the candidates best first.
pub fn rescore<'a>(inputs: &Inputs<'a>, candidates: &mut [Candidate]) -> Raised<'a> {
    let Some(ruling) = inputs.rules else { return Raised::default() };
    weigh_for_the_arm(ruling, candidates);
    if !ruling.index.has_product_rules() {
        return Raised::default();
    }
    ruling.set_pinned(choose_pins(inputs, ruling, candidates));
    let lifted = weigh_by_rules(ruling, candidates, inputs.cells());
    let rank = |no: &ProductNo| candidates.iter().position(|candidate| candidate.listing.no == *no);
    let mut lifted: Vec<usize> =
        lifted.iter().filter_map(rank).filter(|rank| *rank < inputs.cells()).collect();
    lifted.sort_unstable();
    Raised { pins: ruling.pinned().filter_map(|(no, rule)| Some((rank(&no)?, rule))).collect(), lifted }
}

fn sort(candidates: &mut [Candidate]) {
    if !candidates.is_sorted_by(|a, b| a.score >= b.score) {
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}

fn weigh_for_the_arm(ruling: &ActiveRules, candidates: &mut [Candidate]) {
    let ranking = ruling.arm.map(|(_, arm)| arm.ranking).unwrap_or_default();
    let clicks = ranking.click_weight.map_or(0.0, |weight| weight - USUAL_CLICK_WEIGHT);
    let conversion = ranking.conversion_weight.unwrap_or(0.0);
    if (clicks, conversion) != (0.0, 0.0) {
        for Candidate { score, signals, .. } in candidates.iter_mut() {
            *score *= signals.map_or(1.0, |it| it.clicks.powf(clicks) * it.conversion.powf(conversion));
        }
        sort(candidates);
    }
}

/// A pin of a brand or a category takes its best products for this shopper.
fn choose_pins(inputs: &Inputs, ruling: &ActiveRules, candidates: &[Candidate]) -> Vec<(ProductNo, usize)> {
    let mut pinned: Vec<(ProductNo, usize)> = Vec::new();
    let pins = ruling.promotions().take_while(|(rule, _)| rule.action == Action::Pin);
    for (rule, raising) in pins.filter(|(_, it)| it.products.iter().any(|no| inputs.sellable.contains(*no))) {
        let is_named = |candidate: &&Candidate| match raising.interest {
            Some(interest) => candidate.listing.matches(interest),
            None => raising.products.contains(&candidate.listing.no),
        };
        let full = inputs.cells().min(pinned.len() + rule.count.max(1) as usize);
        for candidate in candidates.iter().filter(is_named) {
            if pinned.len() < full && pinned.iter().all(|(no, _)| *no != candidate.listing.no) {
                pinned.push((candidate.listing.no, raising.rule));
            }
        }
        if pinned.len() == inputs.cells() {
            break;
        }
    }
    pinned
}

/// No factor alone would bring an unknown product onto the page, so each boost's best few start from
/// the weakest score that gets there. Returns those.
fn weigh_by_rules(ruling: &ActiveRules, candidates: &mut [Candidate], cells: usize) -> Vec<ProductNo> {
    let floor = candidates.get(cells - 1).or(candidates.last()).map_or(0.0, |weakest| weakest.score);
    let (mut lifted, mut lifted_by) = (Vec::new(), HashMap::<&str, usize>::default());
    for candidate in candidates.iter_mut() {
        let listing = candidate.listing;
        let rules = || ruling.of_product(listing.no, || Some(listing));
        let factor = ActiveRules::factor(rules());
        if factor == 1.0 || ruling.pinned().any(|(no, _)| no == listing.no) {
            continue;
        }
        let has_room =
            |rule: &Rule| lifted_by.get(rule.id.as_str()).is_none_or(|count| *count < BOOSTED_PER_RULE);
        if let Some(boost) =
            rules().find(|rule| factor > 1.0 && rule.action == Action::Boost && has_room(rule))
        {
            *lifted_by.entry(&boost.id).or_default() += 1;
            candidate.score = candidate.score.max(floor);
            lifted.push(listing.no);
        }
        candidate.score *= factor;
    }
    sort(candidates);
    lifted
}
