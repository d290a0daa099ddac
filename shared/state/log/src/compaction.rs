//! Lets fjall's compactions rest while calls are being answered.

use std::sync::Arc;

use fjall::compaction::filter::{
    CompactionFilter, CompactionFilterResult, Context, Factory, ItemAccessor, Verdict,
};
use vitrine_runtime::Pace;

/// A filter that keeps everything. A low priority would starve compaction under overload, and stall all writes.
pub fn paced(_keyspace: &str) -> Option<Arc<dyn Factory>> {
    Some(Arc::new(Pacing))
}

struct Pacing;

impl Factory for Pacing {
    fn name(&self) -> &str {
        "pacing"
    }

    fn make_filter(&self, _: &Context) -> Box<dyn CompactionFilter> {
        Box::new(Paced(Pace::default()))
    }
}

struct Paced(Pace);

impl CompactionFilter for Paced {
    fn filter_item(&mut self, _: ItemAccessor<'_>, _: &Context) -> CompactionFilterResult {
        self.0.step();
        Ok(Verdict::Keep)
    }
}
