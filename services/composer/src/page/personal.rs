//! The pipeline for a list whose products are given: the same sources, gate and model, and no rows.

use foldhash::{HashMap, HashSet};
use vitrine_domain::page::related::RankedListing;
use vitrine_domain::{ProductKey, ProductNo, limits};
use vitrine_relevance::{CatalogView, Ranked, UserFeatures};

use super::arrange::Arrangement;
use super::gate::Gate;
use super::inputs::Inputs;
use super::scoring::Fit;
use super::visit::Visit;
use super::warnings;

/// A product of a department that the shopper does not go to keeps this share of its score.
const OTHER_DEPARTMENT: f32 = 0.2;

/// Scores those of the products that pass the gate. Returns `None` if nothing is known of the shopper.
pub fn scores(inputs: &Inputs, visit: &Visit, products: &[ProductNo]) -> Option<HashMap<ProductNo, f32>> {
    if !visit.is_known {
        return None;
    }
    let listed: HashSet<ProductNo> = products.iter().copied().collect();
    let gate = Gate::new(inputs, &visit.excluded).within(&listed);
    let user = UserFeatures::new(&gate, &visit.shopper);
    let mut pool = vitrine_relevance::retrieve(gate, &user);
    pool.departments = Default::default();
    pool.emit_first(products.len(), products.iter().copied());
    let fit = Fit::of(&user);
    let ranked = Ranked::new(&pool, &user, |candidate| {
        let is_theirs = user.departments.admit(candidate.listing.descriptors.department);
        fit.factor(candidate) * if is_theirs { 1.0 } else { OTHER_DEPARTMENT }
    });
    Some(ranked.candidates.iter().map(|candidate| (candidate.listing.no, candidate.score)).collect())
}

/// Sorts by the scores, and keeps the order of equals and of the products that have none.
pub fn sort<T>(items: &mut [T], scores: &HashMap<ProductNo, f32>, number: impl Fn(&T) -> Option<ProductNo>) {
    let score = |item: &T| number(item).and_then(|no| scores.get(&no)).map(|score| score.to_bits());
    items.sort_by_cached_key(|item| std::cmp::Reverse(score(item)));
}

/// Orders a shop's own listing. Without a market or a filter, every id comes back.
pub fn rank(inputs: &Inputs, visit: &Visit, ids: Vec<String>) -> RankedListing {
    let mut warnings = warnings::of_list(inputs, "cart");
    warnings.extend(warnings::unknown_products(inputs, "productIds", &ids));
    let number = |id: String| (inputs.products.number(ProductKey::of(&id)), id);
    let mut listed: Vec<(Option<ProductNo>, String)> = ids.into_iter().map(number).collect();
    if !inputs.request.criteria.is_empty() || inputs.request.exclude_purchased {
        let gate = Gate::new(inputs, &visit.excluded);
        listed.retain(|(no, _)| no.is_some_and(|no| gate.admits(no)));
    }
    let products: Vec<ProductNo> = listed.iter().filter_map(|(no, _)| *no).collect();
    let scores = scores(inputs, visit, &products).inspect(|scores| sort(&mut listed, scores, |(no, _)| *no));
    let list = &inputs.request.list;
    if let Some(arrangement) = Arrangement::of(inputs, visit, list, limits::DEFAULT_PAGE_SIZE) {
        listed = arrangement.apply(listed, |(no, _)| *no);
    }
    RankedListing {
        attribution_token: inputs.token(&list.context, listed.is_empty()),
        product_ids: listed.into_iter().map(|(_, id)| id).collect(),
        is_personal: scores.is_some(),
        warnings,
    }
}
