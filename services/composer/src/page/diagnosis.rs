//! Following one product through a page's steps.

use vitrine_domain::diagnosis::{Contender, Diagnosis, Verdict};
use vitrine_domain::shelf::Listing;
use vitrine_relevance::CatalogView;

use super::gate::Gate;
use super::render::explain_product;
use super::rows::Row;
use super::{Inputs, Visit, lay_out, merchandised};

/// `listing` is `None` if the catalogue does not know it.
pub fn diagnose(inputs: &Inputs, visit: &Visit, listing: Option<&Listing>) -> Diagnosis {
    let product = listing.map(|listing| listing.no);
    let hidden_by = listing.and_then(|listing| Some(inputs.rules?.hiding(listing)?.id.clone()));
    lay_out(inputs, visit, |rows, ranked, _| {
        let rank = ranked.candidates.iter().position(|candidate| Some(candidate.listing.no) == product);
        let weakest = rows.iter().flat_map(|row| &row.cells).map(|cell| cell.rank).max();
        let verdict = match (product, rank) {
            (None, _) => Verdict::UnknownProduct,
            _ if hidden_by.is_some() => Verdict::Hidden,
            (_, Some(rank)) if Some(rank) > weakest => Verdict::Outscored,
            (_, Some(rank)) => place_of(rank, rows).unwrap_or(Verdict::NoFittingRow),
            (Some(no), None) if Gate::new(inputs, visit).admits(no) => Verdict::NotACandidate,
            (Some(no), None) if inputs.sellable.contains(no) => Verdict::Excluded,
            (Some(_), None) => Verdict::NotSellable,
        };
        let contender = |rank: usize| {
            let candidate = &ranked.candidates[rank];
            let product_id = candidate.listing.summary.id().into();
            let explanation = merchandised::explain(
                inputs,
                (candidate.listing, None),
                None,
                explain_product(ranked, candidate),
            );
            Contender { product_id, rank: rank + 1, explanation }
        };
        Diagnosis {
            verdict,
            candidates: ranked.candidates.len(),
            product: rank.map(contender),
            weakest: weakest.map(contender),
            degraded: Vec::new(),
            hidden_by,
        }
    })
}

fn place_of(rank: usize, rows: &[Row]) -> Option<Verdict> {
    (1..).zip(rows).find_map(|(row, Row { cells, .. })| {
        Some(Verdict::OnThePage { row, column: cells.iter().position(|cell| cell.rank == rank)? + 1 })
    })
}
