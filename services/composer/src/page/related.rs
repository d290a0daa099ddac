//! The lists for product and cart pages.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use vitrine_domain::catalog::style::Style;
use vitrine_domain::engagement::Context;
use vitrine_domain::limits;
use vitrine_domain::page::list::{List, ListKind};
use vitrine_domain::page::related::Related;
use vitrine_domain::page::related::{RELATED_LISTS, RelatedList};
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::{Neighbour, ProductSignals, Signals};
use vitrine_domain::{ProductKey, ProductNo};
use vitrine_relevance::CatalogView;

use super::arrange::Arrangement;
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
    let of_arm = inputs.rules.and_then(|rules| rules.arm?.1.ranking.personal_weight);
    let personal_weight = of_arm.unwrap_or(PERSONAL_WEIGHT);
    let best = |scores: &Scores| -> Vec<ProductNo> {
        if scores.is_empty() {
            return Vec::new();
        }
        let admitted = scores.iter().filter(|(no, score)| **score > 0.0 && gate.admits(**no));
        let products: Vec<ProductNo> = admitted.clone().map(|(no, _)| *no).collect();
        let personal = personal::scores(inputs, visit, &products).unwrap_or_default();
        let lift = |no: &ProductNo| personal.get(no).map_or(1.0, |score| score.powf(personal_weight));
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
        listed.iter().map(|(_, listing)| listing.no).collect()
    };
    let compared = &given[..given.len().min(COMPARED)];
    let mut alike = by_text(inputs.signals, compared);
    let mut similar = best(&alike);
    if similar.len() < limit {
        add_by_facets(&mut alike, inputs, compared);
        similar = best(&alike);
    }
    let also_viewed = best(&neighbours(inputs.signals, &given, |product| &product.viewed_next));
    let mut bought_together = best(&neighbours(inputs.signals, &given, |product| &product.bought_with));
    let (picked, of_categories) = paired(inputs, &gate, &given);
    bought_together.extend(best(&of_categories));

    // Products that a merchandiser has picked lead, and no rule moves them.
    let list = |name: &str, picked: &[ProductNo], mut others: Vec<ProductNo>| {
        let list = List { kind: ListKind::Related, context: Context::Related(name.into()) };
        let mut seen = HashSet::default();
        others.retain(|no| seen.insert(*no));
        if let Some(arrangement) = Arrangement::of(inputs, visit, &list, limit) {
            arrangement.add_pinned(&mut others);
            others = arrangement.apply(others, |no| Some(*no));
        }
        seen.clear();
        let listings =
            picked.iter().chain(&others).filter(|no| seen.insert(**no)).filter_map(|no| gate.listing(*no));
        let products: Vec<_> = listings.take(limit).map(|listing| inputs.summary(listing)).collect();
        RelatedList { attribution_token: inputs.token(&list.context, products.is_empty()), products }
    };
    Related {
        also_viewed: list(RELATED_LISTS[0], &[], also_viewed),
        bought_together: list(RELATED_LISTS[1], &picked, bought_together),
        similar: list(RELATED_LISTS[2], &[], similar),
        degraded: Vec::new(),
        warnings: warnings::of_list(inputs, "productIds"),
    }
}

/// Returns the products that merchandisers have paired with the given ones, and scores for those of paired categories.
fn paired(inputs: &Inputs, gate: &Gate, given: &[&Listing]) -> (Vec<ProductNo>, Scores) {
    let Some(index) = inputs.rules.map(|rules| rules.index) else { return Default::default() };
    let pairings = index.pairings.of(given);
    let picked = pairings.iter().flat_map(|it| &it.products).copied().filter(|no| gate.admits(*no));
    let mut scores = Scores::default();
    for category in pairings.iter().flat_map(|it| &it.categories).take(limits::CATEGORIES_PER_PAIRING) {
        // A view's own first products of the category may be none of the shop's.
        let of_shop = index.targets.interests.get(category).into_iter().flatten();
        for (place, no) in gate.top_products(*category).iter().chain(of_shop).enumerate() {
            scores.entry(*no).or_insert(1.0 / (place + 1) as f32);
        }
    }
    (picked.take(limits::PAGE_SIZE).collect(), scores)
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
