//! Loads the counts that ranking resumes from.

use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_log::{Log, Positions, Snapshots, Topic};
use vitrine_runtime::retry_forever;

use crate::{CHECKPOINTS, State};

/// The version of a restored snapshot. No log holds the facts behind it.
pub const RESTORED: u64 = 0;

impl State {
    /// Loads the newest snapshot that is whole, or starts empty if the log still has every fact. Fails with
    /// `Damaged` if counts would be missing.
    pub async fn recover(snapshots: &Snapshots, log: &dyn Log) -> Result<Self> {
        if let Some(state) = snapshots.load(CHECKPOINTS).await? {
            return Ok(state);
        }
        if snapshots.versions(CHECKPOINTS).await?.contains(&RESTORED) || has_lost_facts(log).await? {
            let why = "ranking's snapshots are all damaged or missing, and the log no longer has the facts \
                behind them. Put the snapshots back, or restore a backup";
            return Err(Error::new(ErrorKind::Damaged, why));
        }
        Ok(Self::default())
    }

    /// Recovers the state, retrying until the snapshot store and the log answer.
    pub(crate) async fn recover_with_retries(snapshots: &Snapshots, log: &dyn Log) -> Result<Self> {
        let attempt = || async {
            match Self::recover(snapshots, log).await {
                Err(error) if error.kind != ErrorKind::Damaged => Err(error),
                settled => Ok(settled),
            }
        };
        retry_forever("loading ranking's snapshot", attempt).await
    }
}

async fn has_lost_facts(log: &dyn Log) -> Result<bool> {
    if log.head(Topic::Facts).await?.total() == 0 {
        return Ok(false);
    }
    match log.read(Topic::Facts, Positions::default()).await?.next().await {
        Err(error) if error.kind == ErrorKind::FailedPrecondition => Ok(true),
        read => read.map(|_| false),
    }
}
