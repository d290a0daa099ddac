//! Maintains the data folder. It checks that the folder takes writes, and each day removes old events and every
//! trace of what was erased.

use std::time::Duration;

use vitrine_domain::time::{DAY, MINUTE};
use vitrine_domain::{Result, Time, format};
use vitrine_log::{EmbeddedLog, Priority, Store, store_error};
use vitrine_runtime::{Tasks, blocking};

const LAST_CLEANUP: &str = "last-round";
const CHECK_PERIOD: Duration = Duration::from_secs(5);

pub fn start(tasks: &Tasks, store: Store, log: Option<EmbeddedLog>, retention: Duration) {
    // A store without the log holds only profiles, which may use the reserve.
    let priority = if log.is_some() { Priority::Normal } else { Priority::Urgent };
    let checked = store.clone();
    report_refusals(&checked, priority);
    tasks.every("checking the data folder", CHECK_PERIOD, move || {
        let store = checked.clone();
        blocking(move || {
            report_refusals(&store, priority);
            Ok(())
        })
    });
    tasks.every("clearing the data folder of old events", 10 * MINUTE, move || {
        let store = store.clone();
        let log = log.clone();
        blocking(move || clean_up(&store, log.as_ref(), retention))
    });
}

fn report_refusals(store: &Store, priority: Priority) {
    metrics::gauge!("vitrine_writes_refused").set(u8::from(store.check_writable(priority).is_err()));
}

/// The time of the last cleanup is stored, so that restarts neither repeat nor put off the next.
fn clean_up(store: &Store, log: Option<&EmbeddedLog>, retention: Duration) -> Result<()> {
    let upkeep = store.keyspace("upkeep")?;
    let now = Time::now();
    match upkeep
        .get(LAST_CLEANUP)
        .map_err(store_error)?
        .map(|bytes| format::decode::<Time>(&bytes))
        .transpose()?
    {
        Some(last) if now.since(last) < DAY => return Ok(()),
        Some(_) => log.map_or(Ok(()), |log| log.expire(now - retention)).and_then(|()| store.scrub())?,
        None => {}
    }
    upkeep.insert(LAST_CLEANUP, format::encode(&now)).map_err(store_error)
}
