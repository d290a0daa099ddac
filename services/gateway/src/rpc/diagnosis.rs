//! Why a product is, or is not, on a page.

use vitrine_domain::merchandising::find;
use vitrine_domain::page::diagnosis::{Contender, Verdict};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_proto::v1 as pb;

use super::preview;
use crate::call::{Call, ask};
use crate::convert::pages;

pub async fn product(call: Call, request: pb::DiagnoseProductRequest) -> Result<pb::DiagnoseProductResponse> {
    let pb::DiagnoseProductRequest { product_id, page, time, local_time, draft, experiment, arm } = request;
    let scene = pb::PreviewHomeRequest { page: None, time, local_time, draft, experiment, arm };
    if scene != pb::PreviewHomeRequest::default() && !call.caller.sees_rules() {
        let why = "a time, a draft or an arm needs a key with the role admin or merchandiser";
        return Err(Error::new(ErrorKind::PermissionDenied, why));
    }
    let request = preview::read_request(&call, pb::PreviewHomeRequest { page, ..scene }).await?;
    let resolved = request.resolved.clone();
    let diagnosis = ask!(call, composer.diagnose(request, &product_id)).await?;
    let rule = diagnosis.hidden_by.as_ref().and_then(|id| find(&resolved.document.rules, id));
    let (row, column) = match diagnosis.verdict {
        Verdict::OnThePage { row, column } => (row as u32, column as u32),
        _ => (0, 0),
    };
    Ok(pb::DiagnoseProductResponse {
        verdict: verdict(diagnosis.verdict).into(),
        reason: match rule.filter(|rule| !rule.name.is_empty() && call.caller.sees_rules()) {
            Some(rule) => format!("{}: {}", diagnosis.verdict.reason(), rule.name),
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
