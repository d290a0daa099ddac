//! Saying why a card is on the page.

use vitrine_domain::merchandising::{Action, Named, Rule, Source, find};
use vitrine_domain::page::Explanation;
use vitrine_relevance::Ranked;

use crate::page::collection::Collection;
use crate::page::inputs::Inputs;
use crate::page::rows::{Cell, Title};
use crate::page::scoring::Scored;

/// The public gets this reason for whatever a merchandiser chose, since the ids of rules and collections
/// tell of the shop's plans.
pub const FEATURED: &str = "The shop features it";

/// `title` is that of the cell's row, if it is in one.
pub fn cell(inputs: &Inputs, scored: &Scored, cell: &Cell, title: Option<Title>) -> Explanation {
    let mut explanation = match &cell.collection {
        Some(collection) => of_collection(inputs, collection),
        None => of_product(&scored.ranked, cell.rank),
    };
    let layout_reason = title.and_then(|title| layout_reason(inputs, title));
    let rules = rules_of(inputs, scored, cell);
    if !inputs.request.for_staff {
        let is_promoted =
            rules.first().is_some_and(|rule| matches!(rule.action, Action::Pin | Action::Boost));
        if is_promoted || layout_reason.is_some() {
            explanation.reason = FEATURED.into();
        }
        return explanation;
    }
    explanation.reason = layout_reason.unwrap_or(explanation.reason);
    if let Some(rule) = rules.first() {
        explanation.reason = match rule.action {
            Action::Pin => format!("The rule {} pins it", rule.id),
            Action::Boost => format!("The rule {} boosts it", rule.id),
            Action::Bury | Action::Hide => {
                format!("{}, though the rule {} buries it", explanation.reason, rule.id)
            }
        };
    }
    Explanation { rules: rules.iter().map(|rule| rule.id.clone()).collect(), ..explanation }
}

/// Explains a card that owes its whole score to the shopper's interests, or else to the audience's.
pub fn by_interest(reason: String, score: f32, is_personal: bool) -> Explanation {
    let signal = if is_personal { "affinity" } else { "audience" };
    Explanation { reason, score, signals: vec![(signal.into(), 1.0)], rules: Vec::new() }
}

fn of_product(ranked: &Ranked, rank: usize) -> Explanation {
    let candidate = &ranked.candidates[rank];
    let shares = ranked.explain(candidate);
    Explanation {
        reason: shares.first().map_or("It is in stock", |(signal, _)| signal.reason).into(),
        score: candidate.score,
        signals: shares.iter().map(|(signal, share)| (signal.name.into(), *share)).collect(),
        rules: Vec::new(),
    }
}

fn of_collection(inputs: &Inputs, collection: &Collection) -> Explanation {
    let is_personal = collection.affinity > 0.0;
    let reason = if is_personal {
        format!("The shopper is interested in {}", inputs.titles.name(&collection.card.label.parts))
    } else if inputs.signals.products.is_empty() {
        "It is a large part of the shop's range".into()
    } else {
        "It holds products that shoppers want".into()
    };
    by_interest(reason, collection.score, is_personal)
}

fn layout_reason(inputs: &Inputs, title: Title) -> Option<String> {
    let Title::Fixed(row) = title else { return None };
    let document = &inputs.rules?.index.resolved.document;
    match &row.source {
        Source::Collection(slug) => {
            Some(format!("It is in {}", find(&document.collections, slug)?.mention()))
        }
        Source::Mixcard(slug) => {
            let mixcard = find(&document.mixcards, slug).map_or_else(|| "a mixcard".into(), Named::mention);
            Some(format!("It ranks high in {mixcard}"))
        }
        _ => None,
    }
}

/// Returns the cell's pin alone if it has one, since a pin beats other rules. Otherwise the strongest
/// boost is first.
fn rules_of<'a>(inputs: &Inputs<'a>, scored: &Scored<'a>, cell: &Cell) -> Vec<&'a Rule> {
    let Some(active) = inputs.rules else { return Vec::new() };
    let card = cell.collection.map(|collection| collection.card);
    let product_pins = scored.promotions.pins.iter().filter(|pin| pin.rank == cell.rank).map(|pin| pin.rule);
    let card_pins = inputs.pinned_cards().filter(|(_, pinned)| card.is_some_and(|card| card.id == pinned.id));
    if let Some(pin) = product_pins.chain(card_pins.map(|(rule, _)| rule)).next() {
        return vec![pin];
    }
    let of_card = card.into_iter().flat_map(|card| active.of_card(card));
    let mut rules: Vec<&Rule> =
        of_card.chain(active.of_listing(scored.ranked.candidates[cell.rank].listing)).collect();
    rules.retain(|rule| rule.action != Action::Pin);
    rules.sort_by(|a, b| b.factor().total_cmp(&a.factor()).then_with(|| a.id.cmp(&b.id)));
    rules.dedup_by(|a, b| a.id == b.id);
    rules
}
