//! Reports in a process's readiness that one of its log readers cannot go on.

use std::time::Duration;

use tokio::sync::watch;
use vitrine_gateway::Readiness;
use vitrine_log::Topic;
use vitrine_runtime::Tasks;

const PERIOD: Duration = Duration::from_millis(500);

/// Keeps `readiness` current.
pub fn report_stalls(tasks: &Tasks, readiness: watch::Sender<Readiness>, serves_pages: bool) {
    let watched = tasks.clone();
    tasks.every("looking for stalls", PERIOD, move || {
        let mut stalls = Vec::new();
        let mut is_failing = false;
        for (topic, stall) in watched.stalls() {
            if let Some(stall) = stall {
                is_failing |= fails_readiness(topic, stall.is_outage(), serves_pages);
                stalls.push(format!("stalled on {topic}: {}", stall.error));
            }
        }
        readiness.send_if_modified(|readiness| {
            let current = Readiness { is_serving: readiness.is_serving, is_failing, stalls };
            std::mem::replace(readiness, current) != *readiness
        });
        async { Ok(()) }
    });
}

/// A load balancer takes pages away from a process that is not ready, and pages must outlast an outage.
/// They also outlast a catalogue or settings that wait for an upgrade, and then report their stock's age.
fn fails_readiness(topic: &str, is_outage: bool, serves_pages: bool) -> bool {
    if is_outage {
        topic == Topic::Events.name() && !serves_pages
    } else {
        topic == Topic::Events.name() || topic == Topic::Facts.name()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_never_takes_pages_away_and_lost_events_always_show() {
        let [outage, loss] = [true, false];
        assert!(Topic::ALL.iter().all(|topic| !fails_readiness(topic.name(), outage, true)));
        assert!(fails_readiness("events", outage, false));
        assert!(fails_readiness("events", loss, true) && fails_readiness("facts", loss, true));
    }
}
