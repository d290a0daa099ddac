//! Feeds, their runs and uploads.

use std::collections::BTreeMap;

use vitrine_api::feeds::{FeedStatus, Import, ImportOptions, Kind, Run, RunOutcome, Upload};
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

use super::{feed_setup, read_time, seconds, timestamp};

pub fn kind(kind: Kind) -> i32 {
    match kind {
        Kind::Catalog => pb::FeedKind::Catalog.into(),
        Kind::Events => pb::FeedKind::Events.into(),
    }
}

pub fn read_kind(number: i32) -> Result<Kind> {
    let named = [Kind::Catalog, Kind::Events].into_iter().find(|known| kind(*known) == number);
    named.ok_or_else(|| Error::invalid("kind must be FEED_KIND_CATALOG or FEED_KIND_EVENTS"))
}

pub fn feed(status: FeedStatus) -> pb::Feed {
    let health = match status.last_run.as_ref().map(|run| run.outcome) {
        None => pb::FeedHealth::Pending,
        Some(RunOutcome::Failed) => pb::FeedHealth::Failing,
        Some(_) if status.incomplete_run.is_some() => pb::FeedHealth::Failing,
        Some(_) => pb::FeedHealth::Healthy,
    };
    pb::Feed {
        name: status.name,
        kind: kind(status.kind),
        source: status.source,
        period_seconds: seconds(status.period),
        health: health.into(),
        running: status.is_running,
        last_run: status.last_run.map(run),
        success_time: status.succeeded_at.map(timestamp),
        import_time: status.imported_at.map(timestamp),
        next_run_time: Some(timestamp(status.due_at)),
        incomplete_run: status.incomplete_run.map(run),
        setup: status.setup.map(feed_setup::write),
    }
}

pub fn run(run: Run) -> pb::FeedRun {
    let outcome = match run.outcome {
        RunOutcome::Imported => pb::FeedRunOutcome::Imported,
        RunOutcome::Unchanged => pb::FeedRunOutcome::Unchanged,
        RunOutcome::Failed => pb::FeedRunOutcome::Failed,
        RunOutcome::Incomplete => pb::FeedRunOutcome::Incomplete,
    };
    let import = |Import { files, failed, report }| pb::FeedImport { files, failed, report };
    pb::FeedRun {
        feed: run.feed,
        kind: kind(run.kind),
        outcome: outcome.into(),
        message: run.message,
        start_time: Some(timestamp(run.started_at)),
        end_time: Some(timestamp(run.ended_at)),
        dry_run: run.dry_run,
        rows_read: run.read,
        rows_stored: run.stored,
        rows_skipped: run.skipped,
        imports: run.imports.into_iter().map(import).collect(),
    }
}

pub fn read_upload(request: pb::UploadFileRequest) -> Result<Upload> {
    let options = ImportOptions {
        dry_run: request.dry_run,
        map: read_pairs("map", &request.map)?,
        set: read_pairs("set", &request.set)?,
        types: read_pairs("types", &request.types)?,
        category_separator: request.category_separator,
        locale: request.locale,
        market: request.market,
        full: request.full,
        max_loss: request.max_loss,
        no_final_newline: request.no_final_newline,
        fill_catalog: request.fill_catalog,
        currency: request.currency,
        timezone: request.timezone,
        date_order: request.date_order,
        decimal: request.decimal,
        short_rows: request.short_rows,
        encoding: request.encoding,
        ignore: request.ignore,
        ..ImportOptions::default()
    };
    Ok(Upload {
        kind: read_kind(request.kind)?,
        name: request.name,
        modified_at: read_time("modify_time", request.modify_time)?,
        options,
    })
}

fn read_pairs(field: &str, pairs: &[String]) -> Result<BTreeMap<String, String>> {
    let pair =
        |text: &String| text.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()));
    let pairs = pairs.iter().map(pair).collect::<Option<_>>();
    pairs.ok_or_else(|| Error::invalid(format!("write each of {field} as name=value")))
}
