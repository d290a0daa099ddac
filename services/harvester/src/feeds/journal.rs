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

use super::folder::Stamp;
use super::web::Version;

const RUNS_PER_FEED: usize = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Book {
    /// The shop's generation, so that a new shop with a deleted one's name starts afresh.
    generation: u64,
    version: u64,
    pub feeds: BTreeMap<String, Chapter>,
}

rebuildable!(Book, version 1);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chapter {
    /// The latest runs, oldest first.
    pub runs: Vec<Run>,
    pub succeeded_at: Option<Time>,
    pub imported_at: Option<Time>,
    pub taken: Taken,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Taken {
    /// A hash of the source, the options and the mapping. If it changes, every file is imported again.
    pub how: u64,
    pub files: BTreeMap<String, Stamp>,
    pub download: Version,
}

impl Chapter {
    pub fn add(&mut self, run: Run) {
        if run.outcome != RunOutcome::Failed {
            self.succeeded_at = Some(run.ended_at);
        }
        if run.outcome == RunOutcome::Imported {
            self.imported_at = Some(run.ended_at);
        }
        self.runs.pop_if(|last| [last.outcome, run.outcome] == [RunOutcome::Unchanged; 2]);
        self.runs.push(run);
        self.runs.drain(..self.runs.len().saturating_sub(RUNS_PER_FEED));
    }
}

/// A shop's state, which is `None` until it has been loaded.
type Slot = Arc<tokio::sync::Mutex<Option<Book>>>;

pub struct Journal {
    store: Snapshots,
    directory: Arc<Directory>,
    books: Arc<Mutex<HashMap<ShopId, Slot>>>,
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
        let journal = Self { store, directory, books: Arc::default() };
        let books = journal.books.clone();
        journal.directory.on_deletion(move |shop| drop(books.lock().remove(shop)));
        journal
    }

    pub fn generation(&self, shop: &ShopId) -> u64 {
        self.directory.deletions().get(shop).map_or(0, |deletion| deletion.generation)
    }

    pub async fn read<T>(&self, shop: &ShopId, look: impl FnOnce(&Book) -> T) -> Result<T> {
        let slot = self.slot(shop)?;
        let mut held = slot.lock().await;
        Ok(look(self.load(shop, &mut held).await?))
    }

    /// Changes and saves the shop's state, unless the shop has been deleted since `generation`.
    pub async fn write(&self, shop: &ShopId, generation: u64, change: impl FnOnce(&mut Book)) -> Result<()> {
        let slot = self.slot(shop)?;
        let mut held = slot.lock().await;
        let book = self.load(shop, &mut held).await?;
        if book.generation != generation {
            return Ok(());
        }
        change(book);
        book.version += 1;
        self.store.save(&series(shop), book.version, Arc::new(book.clone())).await?;
        self.store.require(&series(shop), book.version).await
    }

    fn slot(&self, shop: &ShopId) -> Result<Slot> {
        self.directory.shop(shop).map(|_| self.books.lock().entry(shop.clone()).or_default().clone())
    }

    async fn load<'a>(&self, shop: &ShopId, held: &'a mut Option<Book>) -> Result<&'a mut Book> {
        let book = match held.take() {
            Some(book) => book,
            None => self.store.load(&series(shop)).await?.unwrap_or_default(),
        };
        let generation = self.generation(shop);
        let afresh = Book { generation, version: book.version, feeds: BTreeMap::new() };
        Ok(held.insert(if book.generation == generation { book } else { afresh }))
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
        let mut chapter = Chapter::default();
        chapter.add(run(RunOutcome::Imported, 0));
        (1..=99).for_each(|at| chapter.add(run(RunOutcome::Unchanged, at)));
        assert_eq!(chapter.runs, [run(RunOutcome::Imported, 0), run(RunOutcome::Unchanged, 99)]);
        (100..200).for_each(|at| chapter.add(run(RunOutcome::Failed, at)));
        assert_eq!(
            (chapter.runs.len(), chapter.imported_at, chapter.succeeded_at),
            (RUNS_PER_FEED, Some(Time(0)), Some(Time(99)))
        );
    }
}
