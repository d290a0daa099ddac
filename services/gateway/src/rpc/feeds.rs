//! Scheduled feeds and uploads.

mod redact;

use std::mem::take;

use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::Body as _;
use tonic::Status;
use tonic::body::Body;
use vitrine_api::feeds::{FILE_BYTES, FeedStatus, Preview};
use vitrine_domain::shop::access::Role;
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

use self::redact::redacted;
use crate::call::{Call, ask};
use crate::convert::{feed_setup, feeds as convert};
use crate::status;
use crate::transport::{json, parse};

const PART_BYTES: usize = 256 << 10;

pub async fn list(call: Call, request: pb::ListFeedsRequest) -> Result<pb::ListFeedsResponse> {
    let shop = call.shop(&request.shop)?;
    let feeds = ask!(call, feeds.list(&shop)).await?;
    let to_message = |status: FeedStatus| {
        convert::feed(FeedStatus {
            last_run: status.last_run.map(|run| redacted(run, call.caller)),
            incomplete_run: status.incomplete_run.map(|run| redacted(run, call.caller)),
            setup: status.setup.filter(|_| call.caller.is_any_of(&[Role::Admin])),
            ..status
        })
    };
    Ok(pb::ListFeedsResponse { feeds: feeds.into_iter().map(to_message).collect() })
}

pub async fn allowed(
    call: Call,
    request: pb::GetAllowedSourcesRequest,
) -> Result<pb::GetAllowedSourcesResponse> {
    let settings = call.directory().shop(&call.shop(&request.shop)?)?;
    Ok(pb::GetAllowedSourcesResponse {
        hosts: settings.fetch.hosts.clone(),
        folders: settings.fetch.folders.iter().map(|folder| folder.display().to_string()).collect(),
        secrets: settings.fetch.secrets.keys().cloned().collect(),
    })
}

pub async fn put(call: Call, request: pb::PutFeedRequest) -> Result<pb::PutFeedResponse> {
    let shop = call.shop(&request.shop)?;
    let setup = feed_setup::read(request.setup.ok_or_else(|| Error::invalid("setup is missing"))?)?;
    ask!(call, feeds.put(&shop, &request.feed, setup)).await.map(|()| pb::PutFeedResponse {})
}

pub async fn delete(call: Call, request: pb::DeleteFeedRequest) -> Result<pb::DeleteFeedResponse> {
    let shop = call.shop(&request.shop)?;
    ask!(call, feeds.delete(&shop, &request.feed)).await.map(|()| pb::DeleteFeedResponse {})
}

pub async fn runs(call: Call, request: pb::ListFeedRunsRequest) -> Result<pb::ListFeedRunsResponse> {
    let shop = call.shop(&request.shop)?;
    let runs = ask!(call, feeds.runs(&shop, &request.feed, request.limit as usize)).await?;
    let runs = runs.into_iter().map(|run| convert::run(redacted(run, call.caller)));
    Ok(pb::ListFeedRunsResponse { runs: runs.collect() })
}

pub async fn run(call: Call, request: pb::RunFeedRequest) -> Result<pb::RunFeedResponse> {
    let shop = call.shop(&request.shop)?;
    let run = ask!(call, feeds.run(&shop, &request.feed, request.all_files)).await?;
    Ok(pb::RunFeedResponse { run: Some(convert::run(redacted(run, call.caller))) })
}

pub async fn upload(call: Call, mut request: pb::UploadFileRequest) -> Result<pb::UploadFileResponse> {
    let content = http_body_util::Full::from(take(&mut request.content));
    import(call, request, Body::new(content)).await
}

/// Over HTTP the file is the body, which is never held whole.
pub async fn upload_body(call: Call, request: Request<Body>) -> Response<Body> {
    let (head, body) = request.into_parts();
    let caller = call.caller;
    if body.size_hint().lower() > FILE_BYTES {
        let why = format!("the file is larger than the limit of {FILE_BYTES} bytes; gzip it, or split it");
        return status::json(&Status::out_of_range(why));
    }
    json::reply(async { import(call, parse::query(&head)?, body).await }.await, caller)
}

async fn import(call: Call, request: pb::UploadFileRequest, file: Body) -> Result<pb::UploadFileResponse> {
    if !request.content.is_empty() {
        return Err(Error::invalid("the file goes in the body, not in the query"));
    }
    let shop = call.shop(&request.shop)?;
    let upload = convert::read_upload(request)?;
    let id = ask!(call, feeds.begin_upload(&shop, upload)).await?;
    if let Err(error) = forward(&call, id, file).await {
        let _ = ask!(call, feeds.abandon_upload(id)).await;
        return Err(error);
    }
    let (run, Preview { records, warnings }) = ask!(call, feeds.finish_upload(id)).await?;
    // The file is the caller's own, so the report is not redacted.
    Ok(pb::UploadFileResponse { run: Some(convert::run(run)), records, warnings })
}

async fn forward(call: &Call, id: u64, mut file: Body) -> Result<()> {
    let mut part = Vec::new();
    while let Some(frame) = file.frame().await {
        let frame =
            frame.map_err(|error| Error::invalid(format!("the file broke off: {}", error.message())))?;
        part.extend_from_slice(&frame.into_data().unwrap_or_default());
        if part.len() >= PART_BYTES {
            let full = take(&mut part);
            ask!(call, feeds.add_to_upload(id, full)).await?;
        }
    }
    ask!(call, feeds.add_to_upload(id, part)).await
}
