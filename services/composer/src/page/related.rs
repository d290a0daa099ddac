//! The lists for product and cart pages.

use std::ops::Range;

use foldhash::HashMap;
use vitrine_domain::page::related::Related;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::{ProductSignals, Signals};
use vitrine_domain::{ProductKey, ProductNo, keep_best};
use vitrine_relevance::CatalogView;

use super::gate::Gate;
use super::inputs::Inputs;
use super::visit::Visit;

/// Only this many of the given products are compared with others.
const COMPARED: usize = 10;
/// Besides the top products of their interests, the given products are compared with this many popular products.
const POPULAR: usize = 1_000;
/// Sketches of titles with no word in common can overlap by less than this.
const CHANCE_OVERLAP: f32 = 0.25;

type Scores = HashMap<ProductNo, f32>;

/// The given products are the request's cart.
pub fn related(inputs: &Inputs, visit: &Visit, limit: usize) -> Related {
    let gate = Gate::new(inputs, &visit.excluded);
    let mut given: Vec<&Listing> = Vec::new();
    for listing in inputs.request.cart.iter().filter_map(|id| gate.find(ProductKey::of(id))) {
        if given.iter().all(|other| other.no != listing.no) {
            given.push(listing);
        }
    }
    let best = |scores: Scores| {
        let admitted = scores.into_iter().filter(|(no, score)| *score > 0.0 && gate.admits(*no));
        let mut listed: Vec<(f32, &Listing)> =
            admitted.filter_map(|(no, score)| Some((score, gate.listing(no)?))).collect();
        // Among equals, the shelf has the more popular first.
        let place = |listing: &Listing| *inputs.shelf.slots.get(listing.no.index()).unwrap_or(&u32::MAX);
        keep_best(&mut listed, limit, |a, b| b.0.total_cmp(&a.0).then_with(|| place(a.1).cmp(&place(b.1))));
        listed.iter().map(|(_, listing)| listing.summary.in_locale(&inputs.request.locale)).collect()
    };
    Related {
        also_viewed: best(neighbours(inputs.signals, &given, |product| &product.viewed_next)),
        bought_together: best(neighbours(inputs.signals, &given, |product| &product.bought_with)),
        similar: best(similar(inputs, &given[..given.len().min(COMPARED)])),
        degraded: Vec::new(),
    }
}

fn neighbours(signals: &Signals, given: &[&Listing], list: fn(&ProductSignals) -> &Range<u32>) -> Scores {
    let mut scores = Scores::default();
    for product in given.iter().filter_map(|listing| signals.of(listing.no)) {
        for neighbour in signals.related(list(product)) {
            *scores.entry(neighbour.no()).or_default() += neighbour.weight();
        }
    }
    scores
}

fn similar(Inputs { shelf, .. }: &Inputs, given: &[&Listing]) -> Scores {
    let interests = given.iter().flat_map(|listing| &listing.interests);
    let of_cards = interests.clone().flat_map(|id| shelf.cards_of(*id)).flat_map(|card| &card.top_products);
    let of_private = interests.filter_map(|id| shelf.private_top_products.get(id)).flatten();
    let top_products = of_cards.chain(of_private).filter_map(|no| shelf.listing(*no));
    let mut scores = Scores::default();
    for other in top_products.chain(shelf.listings.iter().take(POPULAR)) {
        scores.entry(other.no).or_insert_with(|| given.iter().map(|listing| likeness(listing, other)).sum());
    }
    scores
}

/// Returns the Jaccard similarity of the interests, plus that of the title words.
fn likeness(one: &Listing, other: &Listing) -> f32 {
    let shared = one.interests.iter().filter(|interest| other.matches(**interest)).count();
    let all = (one.interests.len() + other.interests.len() - shared).max(1);
    let words = one.title.overlap(other.title);
    if shared == 0 && words < CHANCE_OVERLAP { 0.0 } else { shared as f32 / all as f32 + words }
}
