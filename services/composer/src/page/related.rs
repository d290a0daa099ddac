//! The lists for product and cart pages.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use vitrine_domain::catalog::style::Style;
use vitrine_domain::engagement::Context;
use vitrine_domain::limits;
use vitrine_domain::page::related::Related;
use vitrine_domain::page::related::{RELATED_LISTS, RelatedList};
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::{Neighbour, ProductSignals, Signals};
use vitrine_domain::{ProductKey, ProductNo};
use vitrine_relevance::CatalogView;

use super::gate::Gate;
use super::inputs::Inputs;
use super::visit::Visit;
use super::{personal, warnings};

/// Only this many of the given products are compared with others.
const COMPARED: usize = 10;
/// Where too few products read like the given ones, their facets find more. Those score less by this factor.
const BY_FACETS: f32 = 1e-3;

/// A list stays about its product, so the shopper's own score counts only to this power.
const PERSONAL_WEIGHT: f32 = 0.4;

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
        let products: Vec<ProductNo> = admitted.clone().map(|(no, _)| *no).collect();
        let personal = personal::scores(inputs, visit, &products).unwrap_or_default();
        let lift = |no: &ProductNo| personal.get(no).map_or(1.0, |score| score.powf(PERSONAL_WEIGHT));
        let mut listed: Vec<(f32, &Listing)> =
            admitted.filter_map(|(no, score)| Some((score * lift(no), gate.listing(*no)?))).collect();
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
    let also_viewed = best(&neighbours(inputs.signals, &given, |product| &product.viewed_next));
    let bought_together = best(&neighbours(inputs.signals, &given, |product| &product.bought_with));
    let list = |products: Vec<_>, name: &str| {
        let sealer = inputs.sealer.as_ref().filter(|_| !products.is_empty());
        let attribution_token =
            sealer.map(|it| it.seal(&Context::Related(name.into()), None)).unwrap_or_default();
        RelatedList { products, attribution_token }
    };
    Related {
        also_viewed: list(also_viewed, RELATED_LISTS[0]),
        bought_together: list(bought_together, RELATED_LISTS[1]),
        similar: list(similar, RELATED_LISTS[2]),
        degraded: Vec::new(),
        warnings: warnings::of_list(inputs, "productIds"),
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
fn add_by_facets(scores: &mut Scores, Inputs { shelf, products, view, .. }: &Inputs, given: &[&Listing]) {
    let interests = given.iter().flat_map(|listing| &listing.interests);
    // A filter may leave none of their interests, and then the closest of its own first products must do.
    let of_view = view.iter().flat_map(|view| view.products.iter().take(limits::PAGE_SIZE));
    for other in
        interests.flat_map(|id| shelf.top_products(*id)).chain(of_view).filter_map(|no| products.listing(*no))
    {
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
