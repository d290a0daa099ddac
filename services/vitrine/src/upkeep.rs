//! Looking after the data folder: whether it takes writes, and the daily round, in which old events go, and
//! with them every trace of what was erased.

use std::time::Duration;

use vitrine_domain::time::{DAY, MINUTE};
use vitrine_domain::{Result, Time, format};
use vitrine_log::{EmbeddedLog, Priority, Store, store_error};
use vitrine_runtime::{Tasks, blocking};

const LAST_ROUND: &str = "last-round";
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
        let (store, log) = (store.clone(), log.clone());
        blocking(move || round(&store, log.as_ref(), retention))
    });
}

fn report_refusals(store: &Store, priority: Priority) {
    metrics::gauge!("vitrine_writes_refused").set(u8::from(store.check_writable(priority).is_err()));
}

/// The time of the last round is stored, so that restarts neither repeat nor put off the next.
fn round(store: &Store, log: Option<&EmbeddedLog>, retention: Duration) -> Result<()> {
    let (upkeep, now) = (store.keyspace("upkeep")?, Time::now());
    match upkeep
        .get(LAST_ROUND)
        .map_err(store_error)?
        .map(|bytes| format::decode::<Time>(&bytes))
        .transpose()?
    {
        Some(last) if now.since(last) < DAY => return Ok(()),
        Some(_) => log.map_or(Ok(()), |log| log.expire(now - retention)).and_then(|()| store.scrub())?,
        None => {}
    }
    upkeep.insert(LAST_ROUND, format::encode(&now)).map_err(store_error)
}
