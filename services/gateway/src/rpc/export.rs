//! A shop's data as tables, and the pseudonyms that join them to the shop's own.

use vitrine_api::export::{ExportPage, ExportQuery, Row, Table};
use vitrine_domain::{Error, ErrorKind, Result, ShopperId, limits, order};
use vitrine_proto::v1 as pb;

use crate::call::Call;
use crate::convert::page_token::{read_export, write_export};
use crate::convert::read_text;

pub async fn table(call: Call, request: pb::ExportTableRequest) -> Result<pb::ExportTableResponse> {
    let shop = call.shop(&request.shop)?;
    let table = Table::named(&request.table)?;
    if table == Table::Profiles && !call.caller.may_act_for_shoppers() {
        return Err(Error::new(
            ErrorKind::PermissionDenied,
            "profiles need a key with the role admin or service",
        ));
    }
    let cursor = read_export(&request.page_token, table)?;
    let query = ExportQuery {
        table,
        from: read_text("from", &request.from)?,
        to: read_text("to", &request.to)?,
        cursor,
        market: request.market,
    };
    let ExportPage { rows, cursor, is_last } = call.services().export(&shop, query, call.deadline).await?;
    let columns = table.columns(call.caller.sees_cost());
    let row = |Row { mut cells }| {
        cells.truncate(columns.len());
        pb::ExportRow { cells }
    };
    let mut page = pb::ExportTableResponse {
        columns: columns
            .iter()
            .map(|(name, it)| pb::ExportColumn { name: (*name).into(), r#type: it.name().into() })
            .collect(),
        rows: rows.into_iter().map(row).collect(),
        ..Default::default()
    };
    *if is_last { &mut page.resume_token } else { &mut page.next_page_token } = write_export(table, &cursor);
    Ok(page)
}

pub async fn pseudonyms(call: Call, request: pb::GetPseudonymsRequest) -> Result<pb::GetPseudonymsResponse> {
    let pb::GetPseudonymsRequest { shop, visitor_ids, user_ids, order_ids } = request;
    let shop = call.shop(&shop)?;
    call.directory().shop(&shop)?;
    let all = || visitor_ids.iter().chain(&user_ids).chain(&order_ids);
    limits::at_most("the lists of ids", all().count(), limits::PSEUDONYMS_PER_BATCH)?;
    all().try_for_each(|id| limits::id("an id", id))?;
    let of_shoppers = |ids: &[String], kind: fn(String) -> ShopperId| {
        ids.iter()
            .map(|id| call.directory().shopper_key(&shop, &kind(id.trim().into())).pseudonym())
            .collect()
    };
    let orders = order_ids.iter().filter_map(|id| order::hash_id(id));
    Ok(pb::GetPseudonymsResponse {
        visitors: of_shoppers(&visitor_ids, ShopperId::Visitor),
        users: of_shoppers(&user_ids, ShopperId::User),
        orders: orders.map(|order| call.directory().order_pseudonym(&shop, order)).collect(),
    })
}
