//! Each shop's merchandising document, and its history.
//!
//! Every revision is a record of its own. Of two with one number, the first in the log counts, so all
//! replicas agree on which of two editors came second.

use std::sync::Arc;

use vitrine_domain::engagement::Mixcard;
use vitrine_domain::merchandising::{Merchandising, Problems, ResolvedDocument, Revision};
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time, limits};
use vitrine_log::Record;
use vitrine_records::Durable;
use vitrine_runtime::blocking;

use crate::Directory;
use crate::history::{History, SavedRevision, is_dropped_by};
use crate::state::Change;

/// How many times an edit is tried when other edits keep coming first.
const MAX_ATTEMPTS: usize = 20;

/// Adds every problem that would keep a document from being saved after `previous`.
pub fn check_merchandising(document: &Merchandising, previous: &Merchandising, problems: &mut Problems) {
    let size = limits::at_most("in bytes, it", document.encode().len(), limits::MERCHANDISING_BYTES);
    if problems.note("merchandising", size).is_some() {
        document.check(previous, problems);
    }
}

#[derive(Default)]
pub struct Edit<'a> {
    pub author: &'a str,
    pub note: &'a str,
    /// The revision that was edited. Without one, the edit is made on whichever is the latest.
    pub base: Option<u32>,
    /// The mixcards that release 0.1.0 put in the catalogue. The document takes them over, which is not a change.
    pub catalog_mixcards: Option<&'a [Mixcard]>,
}

impl Directory {
    /// Returns the shop's current document, or `None` if it has never saved one.
    pub fn resolved_document(&self, shop: &ShopId) -> Option<Arc<ResolvedDocument>> {
        self.replica.state.load().histories.get(shop).map(|history| history.resolved.clone())
    }

    /// Returns the shop's document, with every save that any replica has acknowledged.
    pub async fn latest_resolved_document(&self, shop: &ShopId) -> Result<Arc<ResolvedDocument>> {
        Ok(self.history(shop).await?.resolved)
    }

    /// Returns the kept revisions, latest first.
    pub async fn revisions(&self, shop: &ShopId) -> Result<Vec<Revision>> {
        Ok(self.history(shop).await?.revisions.iter().rev().map(|saved| saved.revision.clone()).collect())
    }

    /// Returns the revision with this number, or the latest for `None`.
    pub async fn merchandising(
        &self,
        shop: &ShopId,
        number: Option<u32>,
    ) -> Result<(Revision, Merchandising)> {
        let history = self.history(shop).await?;
        let number = number.unwrap_or(history.resolved.revision);
        match history.revisions.iter().find(|saved| saved.revision.number == number) {
            Some(saved) => Ok((saved.revision.clone(), Merchandising::decode(&saved.document)?)),
            None if number == 0 => Ok(Default::default()),
            None => Err(Error::not_found(format!(
                "revision {number} is not among the latest {}",
                limits::REVISIONS
            ))),
        }
    }

    /// Returns what `find` finds in the latest of the kept documents in which it finds anything.
    pub async fn find_in_history<T: Send + 'static>(
        &self,
        shop: &ShopId,
        find: impl Fn(&Merchandising) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let history = self.history(shop).await?;
        let look = move |saved: &Arc<SavedRevision>| {
            Merchandising::decode(&saved.document).map(|it| find(&it)).transpose()
        };
        blocking(move || history.revisions.iter().rev().find_map(look).transpose()).await
    }

    /// Checks and saves what `change` makes of the latest document.
    pub async fn revise(
        &self,
        shop: &ShopId,
        edit: Edit<'_>,
        change: impl Fn(&mut Merchandising) -> Result<()>,
    ) -> Result<Revision> {
        limits::text("note", edit.note, limits::ID_BYTES)?;
        for _ in 0..MAX_ATTEMPTS {
            let history = self.history(shop).await?;
            history.check_base(edit.base)?;
            let saved = Arc::new(history.next(shop, &edit, &change)?);
            if self.propose(&saved, &history).await? {
                return Ok(saved.revision.clone());
            }
        }
        Err(Error::new(ErrorKind::Conflict, "others keep changing the document; try again"))
    }

    /// Writes a revision, and returns whether it was the first with its number.
    async fn propose(&self, saved: &Arc<SavedRevision>, before: &History) -> Result<bool> {
        let dropped = before.revisions.iter().filter(|old| is_dropped_by(saved.revision.number, old));
        let mut records = vec![Change::Merchandising(saved.clone()).into_record()];
        records.extend(dropped.map(|old| Record::deletion(old.key())));
        self.progress.write(records).await?;
        let state = self.replica.state.load_full();
        let mut revisions =
            state.histories.get(&saved.shop).into_iter().flat_map(|history| &history.revisions);
        let has_won = revisions.any(|kept| kept.nonce == saved.nonce);
        if !has_won {
            self.progress.write(vec![Record::deletion(saved.key())]).await?;
        }
        Ok(has_won)
    }

    async fn history(&self, shop: &ShopId) -> Result<History> {
        let state = self.current().await?;
        self.shop(shop)?;
        let empty = || History { generation: state.generation(shop), ..History::default() };
        Ok(state.histories.get(shop).cloned().unwrap_or_else(empty))
    }
}

impl History {
    fn check_base(&self, base: Option<u32>) -> Result<()> {
        let latest = self.resolved.revision;
        let Some(base) = base.filter(|base| *base != latest) else { return Ok(()) };
        let by =
            self.revisions.last().map(|saved| format!(", by {}", saved.revision.author)).unwrap_or_default();
        let why = format!("base_revision is {base}, and the latest is {latest}{by}; read it, and edit that");
        Err(Error::new(ErrorKind::Conflict, why))
    }

    fn next(
        &self,
        shop: &ShopId,
        edit: &Edit,
        change: impl Fn(&mut Merchandising) -> Result<()>,
    ) -> Result<SavedRevision> {
        let saved = &self.resolved.document;
        let completed = edit.catalog_mixcards.map(|others| saved.clone().with_other_mixcards(others));
        let previous = completed.as_ref().unwrap_or(saved);
        let mut document = previous.clone();
        let mut problems = Problems::default();
        change(&mut document)?;
        check_merchandising(&document, previous, &mut problems);
        problems.into_result()?;
        let revision = Revision {
            number: self.resolved.revision + 1,
            author: edit.author.into(),
            saved_at: Some(Time::now()),
            note: edit.note.into(),
            changes: document.changes_from(previous),
        };
        let generation = self.generation;
        let document = document.encode();
        Ok(SavedRevision { shop: shop.clone(), generation, nonce: rand::random(), revision, document })
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::merchandising::{Action, Rule, Target};
    use vitrine_log::{Log, Scan, Topic};

    use super::*;
    use crate::tests::{new_log, replica};

    async fn hide(directory: &Directory, id: &str, base: Option<u32>) -> Result<Revision> {
        let add = |document: &mut Merchandising| {
            document.rules.push(Rule::new(id, Action::Hide, Target::Product(id.into())));
            Ok(())
        };
        directory.revise(&ShopId::default(), Edit { author: id, base, ..Edit::default() }, add).await
    }

    async fn records(log: &Arc<dyn Log>) -> usize {
        let mut scan = Scan::whole(log.as_ref(), Topic::Settings).await.unwrap();
        let mut count = 0;
        while let Some(entries) = scan.next().await.unwrap() {
            count += entries.iter().filter(|entry| entry.key.starts_with(b"merchandising/")).count();
        }
        count
    }

    #[tokio::test]
    async fn the_first_of_two_rivals_in_the_log_wins_on_every_replica_and_after_a_restart() {
        let (_folder, log) = new_log();
        let shop = ShopId::default();
        let one = replica(&log).await;
        let other = replica(&log).await;
        let stale = other.history(&shop).await.unwrap();
        hide(&one, "ann", Some(0)).await.unwrap();

        let rival = stale.next(&shop, &Edit { author: "bob", ..Edit::default() }, |_| Ok(())).unwrap();
        assert!(!other.propose(&Arc::new(rival), &stale).await.unwrap());

        let late = hide(&other, "bob", Some(0)).await.unwrap_err();
        assert!(late.kind == ErrorKind::Conflict && late.message.contains("by ann"), "{late}");
        for directory in [one, other, replica(&log).await] {
            let revisions = directory.revisions(&shop).await.unwrap();
            assert_eq!(Vec::from_iter(revisions.iter().map(|it| &it.changes[0])), ["added rule ann"]);
        }
        assert_eq!(records(&log).await, 1);
    }

    #[tokio::test]
    async fn edits_without_a_base_all_land_and_the_history_is_bounded_and_goes_with_its_shop() {
        let (_folder, log) = new_log();
        let shop = ShopId::default();
        let one = replica(&log).await;
        let other = replica(&log).await;
        for round in 0..30 {
            let ids = ["a", "b"].map(|side| format!("{side}{round}"));
            tokio::try_join!(hide(&one, &ids[0], None), hide(&other, &ids[1], None)).unwrap();
        }
        let restarted = replica(&log).await;
        assert_eq!(restarted.resolved_document(&shop).unwrap().document.rules.len(), 60);
        assert_eq!(restarted.merchandising(&shop, Some(11)).await.unwrap().1.rules.len(), 11);
        assert_eq!(one.merchandising(&shop, Some(10)).await.unwrap_err().kind, ErrorKind::NotFound);
        assert_eq!(records(&log).await, 50);

        let generation = one.begin_deletion(&shop).await.unwrap();
        one.finish_deletion(&shop, generation).await.unwrap();

        assert_eq!((records(&log).await, other.revisions(&shop).await.unwrap()), (0, Vec::new()));
        assert_eq!(hide(&other, "new", Some(0)).await.unwrap().number, 1);
    }
}
