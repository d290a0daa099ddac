//! Following one product through a page's stages.

use vitrine_domain::ProductKey;
use vitrine_domain::page::diagnosis::{Contender, Diagnosis, Verdict};
use vitrine_relevance::CatalogView;

use super::gate::Gate;
use super::inputs::Inputs;
use super::render::explain;
use super::rows::{Cell, Row};
use super::visit::Visit;
use super::{Draft, lay_out};

pub fn diagnose(inputs: &Inputs, visit: &Visit, key: ProductKey) -> Diagnosis {
    let listing = inputs.products.find(key);
    let Draft { scored, rows, .. } = lay_out(inputs, visit);
    let candidates = &scored.ranked.candidates;
    let product = listing.map(|listing| listing.no);
    let hidden_by = listing.and_then(|listing| Some(inputs.rules?.hiding(listing)?.id.clone()));
    let rank = candidates.iter().position(|candidate| Some(candidate.listing.no) == product);
    let weakest = rows.iter().flat_map(|row| &row.cells).map(|cell| cell.rank).max();
    let verdict = match (product, rank) {
        // An unpublished product has a number, but no listing.
        (None, _) if inputs.products.number(key).is_some() => Verdict::NotSellable,
        (None, _) => Verdict::UnknownProduct,
        _ if hidden_by.is_some() => Verdict::Hidden,
        (_, Some(rank)) if Some(rank) > weakest => Verdict::Outscored,
        (_, Some(rank)) => index_of(rank, &rows).unwrap_or(Verdict::NoFittingRow),
        (Some(no), None) if Gate::new(inputs, &visit.excluded).admits(no) => Verdict::NotACandidate,
        (Some(no), None) if inputs.sellable.contains(no) => Verdict::Excluded,
        (Some(_), None) => Verdict::NotSellable,
    };
    let contender = |rank: usize| Contender {
        product_id: inputs.summary(candidates[rank].listing).id().into(),
        rank: rank + 1,
        explanation: explain::cell(inputs, &scored, &Cell::product(rank), None),
    };
    Diagnosis {
        verdict,
        candidates: candidates.len(),
        product: rank.map(contender),
        weakest: weakest.map(contender),
        degraded: Vec::new(),
        hidden_by,
    }
}

fn index_of(rank: usize, rows: &[Row]) -> Option<Verdict> {
    (1..).zip(rows).find_map(|(row, Row { cells, .. })| {
        Some(Verdict::OnThePage { row, column: cells.iter().position(|cell| cell.rank == rank)? + 1 })
    })
}
