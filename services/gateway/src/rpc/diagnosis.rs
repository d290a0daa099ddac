//! Why a product is, or is not, on a page.

use vitrine_domain::Result;
use vitrine_domain::page::diagnosis::{Contender, Verdict};
use vitrine_proto::v1 as pb;

use super::home;
use crate::call::{Call, ask};
use crate::convert::pages;

pub async fn product(call: Call, request: pb::DiagnoseProductRequest) -> Result<pb::DiagnoseProductResponse> {
    let pb::DiagnoseProductRequest { product_id, page } = request;
    let page = home::page_request(&call, page.unwrap_or_default())?;
    let diagnosis = ask!(call, composer.diagnose(page, &product_id)).await?;
    let (row, column) = match diagnosis.verdict {
        Verdict::OnThePage { row, column } => (row as u32, column as u32),
        _ => (0, 0),
    };
    Ok(pb::DiagnoseProductResponse {
        verdict: verdict(diagnosis.verdict).into(),
        reason: match &diagnosis.hidden_by {
            Some(rule) => format!("{}: {rule}", diagnosis.verdict.reason()),
            None => diagnosis.verdict.reason().into(),
        },
        rule: diagnosis.hidden_by.unwrap_or_default(),
        row,
        column,
        candidates: diagnosis.candidates as u32,
        product: diagnosis.product.map(contender),
        weakest: diagnosis.weakest.map(contender),
        degraded: diagnosis.degraded.iter().map(|leg| leg.name().into()).collect(),
    })
}

fn contender(Contender { product_id, rank, explanation }: Contender) -> pb::Contender {
    pb::Contender { product_id, rank: rank as u32, explanation: Some(pages::explanation(explanation)) }
}

fn verdict(verdict: Verdict) -> pb::Verdict {
    match verdict {
        Verdict::UnknownProduct => pb::Verdict::UnknownProduct,
        Verdict::NotSellable => pb::Verdict::NotSellable,
        Verdict::Excluded => pb::Verdict::Excluded,
        Verdict::Hidden => pb::Verdict::Hidden,
        Verdict::NotACandidate => pb::Verdict::NotACandidate,
        Verdict::Outscored => pb::Verdict::Outscored,
        Verdict::NoFittingRow => pb::Verdict::NoFittingRow,
        Verdict::OnThePage { .. } => pb::Verdict::OnThePage,
    }
}
