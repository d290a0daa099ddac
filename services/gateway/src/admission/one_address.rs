//! Notices when all events seem to come from one address, as they do behind a proxy that names no client. They
//! then share one source's weight, and rankings learn almost nothing from them.

use std::collections::HashSet;

use parking_lot::Mutex;
use vitrine_domain::order::hash_id;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::shopper::source::Source;

use super::Anonymous;

/// No browser has this many visitors, and no office sends them without any other shopper in between.
const VISITORS: usize = 30;
const WARNING: &str = "Every event without a key seems to come from one address, so rankings and experiments \
    count almost none of them. Make your proxy append the client to X-Forwarded-For, and list the proxy in \
    server.trusted_proxies unless its address is private.";

#[derive(Default)]
pub struct OneAddress(Mutex<Run>);

/// The events since the last one that came from elsewhere.
#[derive(Default)]
struct Run {
    /// All trusted proxies count as one source, which is `None`.
    source: Option<Source>,
    /// Hashes of visitor ids.
    visitors: HashSet<Option<u64>>,
}

impl OneAddress {
    pub fn note(&self, caller: Anonymous, events: &[Event]) {
        let source = (!caller.is_proxy).then_some(caller.source);
        let mut run = self.0.lock();
        let was_reported = run.visitors.len() >= VISITORS;
        if run.source != source {
            *run = Run { source, ..Run::default() };
        }
        for event in events {
            if run.visitors.len() < VISITORS {
                run.visitors.insert(hash_id(&event.visitor_id));
            }
        }
        let is_reported = run.visitors.len() >= VISITORS;
        metrics::gauge!("vitrine_events_from_one_address").set(u8::from(is_reported));
        if is_reported && !was_reported {
            tracing::warn!("{WARNING}");
        }
    }

    pub fn warning(&self) -> Option<&'static str> {
        (self.0.lock().visitors.len() >= VISITORS).then_some(WARNING)
    }
}
