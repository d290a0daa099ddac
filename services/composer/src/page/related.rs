//! The lists for product and cart pages.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use vitrine_domain::catalog::style::Style;
use vitrine_domain::page::related::Related;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::{Neighbour, ProductSignals, Signals};
use vitrine_domain::{ProductKey, ProductNo};
use vitrine_relevance::CatalogView;

use super::gate::Gate;
use super::inputs::Inputs;
use super::visit::Visit;

/// Only this many of the given products are compared with others.
const COMPARED: usize = 10;
/// Where too few products read like the given ones, their facets find more. Those score less by this factor.
const BY_FACETS: f32 = 1e-3;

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
    let best = |scores: &Scores| -> Vec<_> {
        let admitted = scores.iter().filter(|(no, score)| **score > 0.0 && gate.admits(**no));
        let mut listed: Vec<(f32, &Listing)> =
            admitted.filter_map(|(no, score)| Some((*score, gate.listing(*no)?))).collect();
        // Among equals, the shelf has the more popular first.
        let place = |listing: &Listing| {
            (*inputs.products.shelf.slots.get(listing.no.index()).unwrap_or(&u32::MAX), listing.no)
        };
        listed.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| place(a.1).cmp(&place(b.1))));
        // The given product's own colours are left out only if the catalogue says that they are that.
        let declared =
            given.iter().map(|it| it.descriptors.style).filter(|style| style.has_declared_colour());
        let mut styles: HashSet<u32> = declared.filter_map(Style::shared).collect();
        listed.retain(|(_, listing)| {
            listing.descriptors.style.shared().is_none_or(|style| styles.insert(style))
        });
        listed.iter().take(limit).map(|(_, listing)| inputs.summary(listing)).collect()
    };
    let compared = &given[..given.len().min(COMPARED)];
    let mut alike = by_text(inputs.signals, compared);
    let mut similar = best(&alike);
    if similar.len() < limit {
        add_by_facets(&mut alike, inputs, compared);
        similar = best(&alike);
    }
    Related {
        also_viewed: best(&neighbours(inputs.signals, &given, |product| &product.viewed_next)),
        bought_together: best(&neighbours(inputs.signals, &given, |product| &product.bought_with)),
        similar,
        degraded: Vec::new(),
    }
}

fn neighbours(signals: &Signals, given: &[&Listing], list: fn(&ProductSignals) -> &Range<u32>) -> Scores {
    let products = given.iter().filter_map(|listing| signals.of(listing.no));
    summed(products.flat_map(|product| signals.related(list(product))))
}

fn by_text(signals: &Signals, given: &[&Listing]) -> Scores {
    summed(given.iter().flat_map(|listing| signals.similarity.products.of(listing.no)))
}

fn summed<'a>(neighbours: impl Iterator<Item = &'a Neighbour>) -> Scores {
    let mut scores = Scores::default();
    neighbours.for_each(|neighbour| *scores.entry(neighbour.no()).or_default() += neighbour.weight());
    scores
}

/// Adds the top products of the given products' interests, within their departments.
fn add_by_facets(scores: &mut Scores, Inputs { shelf, products, .. }: &Inputs, given: &[&Listing]) {
    let interests = given.iter().flat_map(|listing| &listing.interests);
    for other in interests.flat_map(|id| shelf.top_products(*id)).filter_map(|no| products.listing(*no)) {
        let likeness = || given.iter().map(|listing| likeness(listing, other)).sum::<f32>();
        scores.entry(other.no).or_insert_with(|| BY_FACETS * likeness());
    }
}

/// Returns the Jaccard similarity of the interests, plus that of the title words.
fn likeness(one: &Listing, other: &Listing) -> f32 {
    if !one.descriptors.department.admit(other.descriptors.department) {
        return 0.0;
    }
    let shared = one.interests.iter().filter(|interest| other.matches(**interest)).count();
    let all = (one.interests.len() + other.interests.len() - shared).max(1);
    shared as f32 / all as f32 + one.title.overlap(other.title)
}
