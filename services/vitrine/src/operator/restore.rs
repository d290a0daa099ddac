//! Restores a backup into stores that no server has used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use futures::TryStreamExt;
use vitrine_directory::restore as mark;
use vitrine_domain::shopper::message::Message;
use vitrine_domain::{ShopId, ShopperKey, Time};
use vitrine_log::{Record, Topic};
use vitrine_profile::bulk;
use vitrine_ranking::{CHECKPOINTS, RESTORED, State};
use vitrine_records::Durable;
use vitrine_runtime::blocking;

use super::file::{BackupFile, Frame, KeyedRecord, Manifest, ledger};
use super::ledger::{Ledger, LedgerFile};
use super::{Predecessors, Stores};

pub struct Restore {
    pub backup: BackupFile,
    /// A later backup, for its erasures.
    later: Option<BackupFile>,
    /// The ledgers that were found in the deployment's data folders.
    pub ledgers: BTreeMap<PathBuf, Ledger>,
}

impl Restore {
    /// `erasures` is a later backup or a data folder. `configured` is the data folder that the settings name.
    pub fn new(backup: BackupFile, erasures: Option<&Path>, configured: &Path) -> Result<Self> {
        ensure!(backup.manifest.cut.is_some(), "that file holds only erasures; give it with --erasures");
        let original = PathBuf::from(&backup.manifest.data_folder);
        let mut restore = Self { backup, later: None, ledgers: BTreeMap::new() };
        restore.take_ledgers([original, configured.into()]);
        match erasures {
            Some(folder) if folder.is_dir() => {
                ensure!(
                    restore.take_ledger(folder)?,
                    "{} has no ledger of this deployment's erasures. If it is the deployment's folder, save them with \
                     `vitrine backup FILE --erasures-only --data DIR`, and give that file",
                    folder.display()
                );
            }
            Some(file) => {
                let later = BackupFile::open(file)?;
                let belongs = later.manifest.deployment == restore.backup.manifest.deployment;
                ensure!(belongs, "the erasures are those of another deployment");
                restore.later = Some(later);
            }
            None => {}
        }
        // A restored folder may itself have been replaced by a restore.
        let mut tried = BTreeSet::new();
        while let Some(next) = restore.later_restores().into_values().find(|it| !tried.contains(it)) {
            restore.take_ledgers([next.clone()]);
            tried.insert(next);
        }
        Ok(restore)
    }

    /// Returns the folders that restores have filled since the backup.
    fn later_restores(&self) -> BTreeMap<Time, PathBuf> {
        self.ledgers.values().flat_map(|it| it.restores_since(self.backup.manifest.begun_at)).collect()
    }

    /// Returns the restored folders whose ledgers are gone.
    pub fn lost_successors(&self) -> BTreeSet<PathBuf> {
        self.later_restores().into_values().filter(|folder| !self.ledgers.contains_key(folder)).collect()
    }

    fn take_ledgers(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            if let Err(error) = self.take_ledger(&folder) {
                eprintln!("{error:#}");
            }
        }
    }

    /// Returns whether the folder has a ledger of the backup's deployment.
    fn take_ledger(&mut self, folder: &Path) -> Result<bool> {
        let folder = std::path::absolute(folder)?;
        let file = LedgerFile::in_folder(&folder, self.backup.manifest.deployment);
        let ledger =
            file.read().with_context(|| format!("cannot read the erasures in {}", folder.display()))?;
        Ok(ledger.map(|ledger| self.ledgers.insert(folder, ledger)).is_some())
    }

    /// Starts over if a restore of the same backup has stopped. Returns whether it has had the erasures that came
    /// after the backup.
    pub async fn run(&mut self, stores: Stores) -> Result<bool> {
        let log = stores.log.clone();
        let log = log.as_ref();
        let id = self.backup.manifest.id;
        let shops = self.backup.manifest.shops.clone();
        match mark::unfinished(log).await? {
            None => check_empty(&stores, &shops).await?,
            Some(other) if other != id => bail!("the deployment holds part of another backup"),
            // Records replace themselves, but a profile would have its events folded in twice.
            Some(_) => {
                for shop in &shops {
                    bulk::clear(stores.profiles.as_ref(), shop).await?;
                }
            }
        }
        mark::begin(log, id).await?;
        vitrine_catalog::Storage::discard_published(&stores.snapshots).await?;
        let stores = &stores.copying_erasures(self.backup.manifest.deployment);
        self.copy(stores).await?;
        self.rewind(stores).await?;
        self.erase(stores, &shops).await?;
        let Manifest { begun_at, deployment, .. } = self.backup.manifest;
        let has_erasures = self.later.as_ref().is_some_and(|later| later.manifest.begun_at >= begun_at)
            || self.ledgers.values().any(|it| it.has_all_since(begun_at));
        if let Some(folder) = stores.folder.as_ref().filter(|_| has_erasures) {
            LedgerFile::in_folder(folder, deployment).note_complete_since(begun_at)?;
        }
        if let Some(folder) = &stores.folder {
            let folders = self.ledgers.keys().filter(|it| *it != folder).cloned().collect();
            Predecessors { folders, shops: shops.clone() }.note_in(folder)?;
        }
        mark::finish(log, &shops).await?;
        stores.folder.iter().for_each(|folder| self.point_ledgers_to(folder));
        Ok(has_erasures)
    }

    /// Lets a later restore find the erasures that the new folder will get.
    fn point_ledgers_to(&self, new: &Path) {
        for old in self.ledgers.keys().filter(|old| *old != new) {
            if let Err(error) = LedgerFile::in_folder(old, self.backup.manifest.deployment).note_restore(new)
            {
                eprintln!(
                    "Cannot note this restore in {}: {error}. Give a later one --erasures {}",
                    old.display(),
                    new.display()
                );
            }
        }
    }

    async fn copy(&mut self, Stores { log, profiles, snapshots, .. }: &Stores) -> Result<()> {
        let mut counts = Vec::new();
        let is_format_1 = self.backup.format == 1;
        for frame in self.backup.frames()? {
            match frame? {
                Frame::Profiles(shop, part) => bulk::put(profiles.as_ref(), &shop, part).await?,
                Frame::Counts(piece) => counts.extend_from_slice(&piece),
                Frame::Events(records) => {
                    bulk::refold(profiles.as_ref(), log.as_ref(), &records, is_format_1).await?
                }
                Frame::Records(topic, records) => {
                    let records = records.into_iter().map(|KeyedRecord { key, payload }| Record {
                        partition: 0,
                        key,
                        payload,
                    });
                    log.append(topic, records.collect()).await?;
                }
                Frame::Erasures(..) | Frame::End(_) => {}
            }
        }
        let state: State = blocking(move || State::decode(&counts)).await?;
        snapshots.save(CHECKPOINTS, RESTORED, state.into()).await?;
        Ok(snapshots.require(CHECKPOINTS, RESTORED).await?)
    }

    /// Resets the profiles' offsets. It must follow the folding of all events, since until then an offset says which
    /// events a profile has.
    async fn rewind(&mut self, stores: &Stores) -> Result<()> {
        for frame in self.backup.frames()? {
            if let Frame::Events(records) = frame? {
                bulk::rewind(stores.profiles.as_ref(), &records).await?;
            }
        }
        Ok(())
    }

    async fn erase(&mut self, stores: &Stores, shops: &[ShopId]) -> Result<()> {
        let erasures_of_folders = self.ledgers.values().flat_map(|ledger| &ledger.erasures);
        for (shop, ledger) in erasures_of_folders.filter(|(shop, _)| shops.contains(shop)) {
            bulk::erase(stores.profiles.as_ref(), stores.log.as_ref(), shop, ledger.clone()).await?;
        }
        let Some(later) = &mut self.later else { return Ok(()) };
        for frame in later.frames()? {
            for (shop, ledger) in erasures(frame?).into_iter().filter(|(shop, _)| shops.contains(shop)) {
                bulk::erase(stores.profiles.as_ref(), stores.log.as_ref(), &shop, ledger).await?;
            }
        }
        Ok(())
    }
}

fn erasures(frame: Frame) -> Vec<(ShopId, Vec<(ShopperKey, Time)>)> {
    match frame {
        Frame::Erasures(shop, ledger) => vec![(shop, ledger)],
        Frame::Profiles(shop, profiles) => vec![(shop, ledger(&profiles))],
        Frame::Events(records) => (records.into_iter().map(|record| record.value))
            .map(|record| {
                let erased = record.messages.iter().filter(|(_, message)| *message == Message::Erase);
                (record.shop, erased.map(|(shopper, _)| (*shopper, record.arrived)).collect())
            })
            .collect(),
        Frame::Counts(_) | Frame::Records(..) | Frame::End(_) => Vec::new(),
    }
}

async fn check_empty(Stores { log, profiles, snapshots, .. }: &Stores, shops: &[ShopId]) -> Result<()> {
    let refusal =
        |what: &str| format!("the deployment is not empty: it has {what}. Restore before any server starts");
    for topic in Topic::ALL {
        ensure!(log.head(topic).await?.total() == 0, refusal(&format!("a {} log", topic.name())));
    }
    ensure!(snapshots.versions(CHECKPOINTS).await?.is_empty(), refusal("snapshots"));
    for shop in shops {
        let is_empty = bulk::scan(profiles.as_ref(), shop).try_all(async |part| part.is_empty()).await?;
        ensure!(is_empty, refusal(&format!("profiles of the shop \"{shop}\"")));
    }
    Ok(())
}
