//! Keeps each shop's feed runs and checkpoints in the snapshot store.
//!
//! The journal is not primary data: without it, every file is imported again, which changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use vitrine_api::feeds::{Run, RunOutcome};
use vitrine_directory::Directory;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_log::Snapshots;
use vitrine_records::rebuildable;

use super::folder::FileVersion;
use super::web::DownloadVersion;

const RUNS_PER_FEED: usize = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ShopState {
    /// The shop's generation, so that a new shop with a deleted one's name starts afresh.
    generation: u64,
    version: u64,
    pub feeds: BTreeMap<String, FeedHistory>,
}

rebuildable!(ShopState, version 1);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FeedHistory {
    /// The latest runs, oldest first.
    pub runs: Vec<Run>,
    pub succeeded_at: Option<Time>,
    pub imported_at: Option<Time>,
    pub checkpoint: Checkpoint,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// A hash of the source, the options and the mapping. If it changes, every file is imported again.
    pub settings_hash: u64,
    pub files: BTreeMap<String, FileVersion>,
    pub download: DownloadVersion,
}

impl FeedHistory {
    pub fn add(&mut self, run: Run) {
        if matches!(run.outcome, RunOutcome::Imported | RunOutcome::Unchanged) {
            self.succeeded_at = Some(run.ended_at);
        }
        if has_imported(&run) {
            self.imported_at = Some(run.ended_at);
        }
        self.runs.pop_if(|last| [last.outcome, run.outcome] == [RunOutcome::Unchanged; 2]);
        self.runs.push(run);
        self.runs.drain(..self.runs.len().saturating_sub(RUNS_PER_FEED));
    }

    /// Returns the latest run that imported anything, if it was incomplete. Runs that find nothing new do not
    /// bring its rows back.
    pub fn incomplete_run(&self) -> Option<&Run> {
        self.runs.iter().rfind(|run| has_imported(run)).filter(|run| run.outcome == RunOutcome::Incomplete)
    }
}

fn has_imported(run: &Run) -> bool {
    matches!(run.outcome, RunOutcome::Imported | RunOutcome::Incomplete)
}

/// A shop's state, which is `None` until it has been loaded.
type Slot = Arc<tokio::sync::Mutex<Option<ShopState>>>;

pub struct Journal {
    store: Snapshots,
    directory: Arc<Directory>,
    states: Arc<Mutex<HashMap<ShopId, Slot>>>,
}

fn series(shop: &ShopId) -> String {
    format!("feeds/{shop}")
}

/// Deletes the journal of a shop that is being deleted.
pub async fn delete_journal(store: &Snapshots, shop: &ShopId) -> Result<()> {
    store.delete_before(&series(shop), u64::MAX).await
}

impl Journal {
    pub fn new(store: Snapshots, directory: Arc<Directory>) -> Self {
        let journal = Self { store, directory, states: Arc::default() };
        let states = journal.states.clone();
        journal.directory.on_deletion(move |shop| drop(states.lock().remove(shop)));
        journal
    }

    pub fn generation(&self, shop: &ShopId) -> u64 {
        self.directory.deletions().get(shop).map_or(0, |deletion| deletion.generation)
    }

    pub async fn read<T>(&self, shop: &ShopId, read: impl FnOnce(&ShopState) -> T) -> Result<T> {
        let slot = self.slot(shop)?;
        let mut loaded = slot.lock().await;
        Ok(read(self.load(shop, &mut loaded).await?))
    }

    /// Changes and saves the shop's state, unless the shop has been deleted since `generation`.
    pub async fn write(
        &self,
        shop: &ShopId,
        generation: u64,
        change: impl FnOnce(&mut ShopState),
    ) -> Result<()> {
        let slot = self.slot(shop)?;
        let mut loaded = slot.lock().await;
        let state = self.load(shop, &mut loaded).await?;
        if state.generation != generation {
            return Ok(());
        }
        change(state);
        state.version += 1;
        self.store.save(&series(shop), state.version, Arc::new(state.clone())).await?;
        self.store.require(&series(shop), state.version).await
    }

    fn slot(&self, shop: &ShopId) -> Result<Slot> {
        self.directory.shop(shop).map(|_| self.states.lock().entry(shop.clone()).or_default().clone())
    }

    async fn load<'a>(&self, shop: &ShopId, loaded: &'a mut Option<ShopState>) -> Result<&'a mut ShopState> {
        let state = match loaded.take() {
            Some(state) => state,
            None => self.store.load(&series(shop)).await?.unwrap_or_default(),
        };
        let generation = self.generation(shop);
        let fresh = ShopState { generation, version: state.version, feeds: BTreeMap::new() };
        Ok(loaded.insert(if state.generation == generation { state } else { fresh }))
    }
}

#[cfg(test)]
mod tests {
    use vitrine_api::feeds::Kind;

    use super::*;

    #[test]
    fn idle_runs_push_out_no_others_and_the_rest_are_bounded() {
        let run = |outcome, at| Run {
            feed: "f".into(),
            kind: Kind::Catalog,
            outcome,
            message: String::new(),
            started_at: Time(at),
            ended_at: Time(at),
            dry_run: false,
            read: 0,
            stored: 0,
            skipped: 0,
            imports: Vec::new(),
        };
        let mut history = FeedHistory::default();
        history.add(run(RunOutcome::Imported, 0));
        (1..=99).for_each(|at| history.add(run(RunOutcome::Unchanged, at)));
        assert_eq!(history.runs, [run(RunOutcome::Imported, 0), run(RunOutcome::Unchanged, 99)]);
        (100..200).for_each(|at| history.add(run(RunOutcome::Failed, at)));
        assert_eq!(
            (history.runs.len(), history.imported_at, history.succeeded_at),
            (RUNS_PER_FEED, Some(Time(0)), Some(Time(99)))
        );
    }
}
