//! Page collectors and the card poller.

use vitrine_api::collector::{BatchRequest, CollectorStatus};
use vitrine_domain::shop::access::Role;
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::collectors::{batch, collector, item, query, read_setup, refusal};

pub async fn list(call: Call, request: pb::ListCollectorsRequest) -> Result<pb::ListCollectorsResponse> {
    let shop = call.shop(&request.shop)?;
    let collectors = ask!(call, collector.collectors(&shop)).await?;
    let to_message = |status: CollectorStatus| {
        collector(CollectorStatus {
            setup: status.setup.filter(|_| call.caller.is_any_of(&[Role::Admin])),
            ..status
        })
    };
    Ok(pb::ListCollectorsResponse { collectors: collectors.into_iter().map(to_message).collect() })
}

pub async fn put(call: Call, request: pb::PutCollectorRequest) -> Result<pb::PutCollectorResponse> {
    let shop = call.shop(&request.shop)?;
    let setup = read_setup(request.setup.ok_or_else(|| Error::invalid("setup is missing"))?)?;
    ask!(call, collector.put(&shop, &request.collector, setup)).await.map(|()| pb::PutCollectorResponse {})
}

pub async fn delete(call: Call, request: pb::DeleteCollectorRequest) -> Result<pb::DeleteCollectorResponse> {
    let shop = call.shop(&request.shop)?;
    ask!(call, collector.delete(&shop, &request.collector)).await.map(|()| pb::DeleteCollectorResponse {})
}

pub async fn latest(
    call: Call,
    request: pb::ListCollectedItemsRequest,
) -> Result<pb::ListCollectedItemsResponse> {
    let shop = call.shop(&request.shop)?;
    let latest = ask!(call, collector.latest(&shop, &request.collector, request.limit as usize)).await?;
    Ok(pb::ListCollectedItemsResponse {
        items: latest.items.into_iter().map(item).collect(),
        refusals: latest.refusals.into_iter().map(refusal).collect(),
    })
}

pub async fn run(call: Call, request: pb::RunCollectorRequest) -> Result<pb::RunCollectorResponse> {
    let pb::RunCollectorRequest { shop, collector: name, urls, read_sitemaps } = request;
    let shop = call.shop(&shop)?;
    let summary = ask!(call, collector.run(&shop, &name, BatchRequest { urls, read_sitemaps })).await?;
    Ok(pb::RunCollectorResponse { batch: Some(batch(summary)) })
}

pub async fn queries(
    call: Call,
    request: pb::ListPollerQueriesRequest,
) -> Result<pb::ListPollerQueriesResponse> {
    let shop = call.shop(&request.shop)?;
    let queries = ask!(call, collector.queries(&shop)).await?;
    Ok(pb::ListPollerQueriesResponse { queries: queries.into_iter().map(query).collect() })
}
