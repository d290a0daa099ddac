//! The metrics and the log lines of feeds. A run's message can quote a file's cells, so it is not logged.

use vitrine_api::feeds::{Run, RunOutcome, UPLOADS};
use vitrine_domain::ShopId;

fn labels(shop: &ShopId, feed: &str) -> [(&'static str, String); 2] {
    [("shop", shop.to_string()), ("feed", feed.into())]
}

pub fn run(shop: &ShopId, run: &Run) {
    let outcome = match run.outcome {
        RunOutcome::Imported => "imported",
        RunOutcome::Unchanged => "unchanged",
        RunOutcome::Failed => "failed",
        RunOutcome::Incomplete => "incomplete",
    };
    let feed = labels(shop, &run.feed);
    let with = |name: &'static str, value: &str| [&feed[..], &[(name, value.to_owned())]].concat();
    metrics::counter!("vitrine_feed_runs_total", &with("outcome", outcome)).increment(1);
    if !run.dry_run {
        metrics::counter!("vitrine_feed_rows_total", &with("result", "stored")).increment(run.stored);
        metrics::counter!("vitrine_feed_rows_total", &with("result", "skipped")).increment(run.skipped);
    }
    match run.outcome {
        _ if run.feed == UPLOADS => {}
        RunOutcome::Failed | RunOutcome::Incomplete => {
            tracing::warn!(%shop, feed = run.feed, "a feed has failed; GET /v1/feeds says why");
        }
        RunOutcome::Imported | RunOutcome::Unchanged => {
            metrics::gauge!("vitrine_feed_success_timestamp_seconds", &feed).set(run.ended_at.0 as f64 / 1e3);
        }
    }
}

pub fn health(shop: &ShopId, feed: &str, is_failing: bool) {
    metrics::gauge!("vitrine_feed_failing", &labels(shop, feed)).set(u8::from(is_failing));
}
