//! Keeps catalogues on disk: it loads a checkpoint, flushes changes, and makes new checkpoints.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use foldhash::{HashMap, HashSet};
use vitrine_domain::time::{HOUR, MINUTE};
use vitrine_domain::{ErrorKind, Result, ShopId, Time};
use vitrine_log::{Log, Topic};
use vitrine_records::damaged;
use vitrine_runtime::changes::Cursor;
use vitrine_runtime::{blocking, pause_after};

use crate::ShopCatalog;
use crate::checkpoint::{Manifest, RELEASE, SavedShop};
use crate::flush::Slack;
use crate::rebuild::rebuild;
use crate::segment::Folder;
use crate::shops::Shops;
use crate::storage::Storage;

/// However large the catalogues, checkpoints take at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 20;
/// After any change a checkpoint is this old at most, so that what was erased leaves it within the day.
const RENEW_AFTER: Duration = HOUR.saturating_mul(6);
/// Another replica becomes the builder once a checkpoint has been due for this long.
const TAKE_OVER_AFTER: Duration = MINUTE.saturating_mul(15);
/// A change to a segment's file is noticed within this time.
const CHECK_EVERY: Duration = Duration::from_secs(5);
/// A file's time comes from a coarser clock, and may be earlier than the write by up to this much.
const FILE_TIME_LAG: Duration = Duration::from_millis(50);
/// A builder may replace segments while they are being fetched.
const LOAD_ATTEMPTS: usize = 3;

pub(crate) struct Keeper {
    storage: Storage,
    shops: Arc<Shops>,
    log: Arc<dyn Log>,
    deployment: [u8; 32],
    /// The checkpoint that this process last loaded or made.
    saved: Option<Manifest>,
    /// The position and the time of the latest checkpoint that any builder is known to have made.
    latest: (u64, Time),
    /// The shops whose saved state is out of date.
    unsaved: HashSet<ShopId>,
    has_deletion: bool,
    due_since: Option<Instant>,
    next_checkpoint_at: Instant,
    cursor: Cursor,
    checked_at: SystemTime,
    is_damaged: bool,
}

impl Keeper {
    pub fn new(storage: Storage, shops: Arc<Shops>, log: Arc<dyn Log>, deployment: [u8; 32]) -> Self {
        damage_counter().increment(0);
        Self {
            storage,
            shops,
            log,
            deployment,
            saved: None,
            latest: (0, Time::now()),
            unsaved: HashSet::default(),
            has_deletion: false,
            due_since: None,
            next_checkpoint_at: Instant::now(),
            cursor: Cursor::default(),
            checked_at: SystemTime::now(),
            is_damaged: false,
        }
    }

    /// Loads the checkpoint if there is a good one, and returns the position from which to read the log.
    pub async fn load(&mut self) -> u64 {
        for attempt in 1..=LOAD_ATTEMPTS {
            match self.try_load().await {
                Ok(position) => return position,
                Err(error) if attempt == LOAD_ATTEMPTS || error.kind == ErrorKind::Damaged => {
                    tracing::warn!(%error, "the catalogue's checkpoint cannot be used, so the whole log is read");
                    break;
                }
                Err(_) => {}
            }
        }
        0
    }

    async fn try_load(&mut self) -> Result<u64> {
        let head = self.log.head(Topic::Catalog).await?.get(0);
        if head < self.storage.records_per_checkpoint() {
            return Ok(0);
        }
        let manifest = self.storage.manifest().await?;
        let Some(manifest) = manifest.filter(|it| self.is_usable(it) && it.position <= head) else {
            return Ok(0);
        };
        if let Err(error) = self.storage.fetch(&manifest).await {
            if error.kind == ErrorKind::Damaged {
                let _ = self.storage.withdraw(&manifest).await;
            }
            return Err(error);
        }
        let shops = self.shops.clone();
        let folder = self.storage.folder.clone();
        let saved = manifest.shops.clone();
        blocking(move || {
            let read = |(shop, saved): (ShopId, SavedShop)| {
                let catalog = saved.read(&folder, &shops.empty(&shop), &shops.confirmation)?;
                Ok((shop, catalog))
            };
            let catalogs = saved.into_iter().map(read).collect::<Result<Vec<_>>>()?;
            catalogs.into_iter().for_each(|(shop, catalog)| shops.restore(shop, catalog));
            Ok(())
        })
        .await?;
        tracing::info!(position = manifest.position, "the catalogue's checkpoint is loaded");
        self.cursor = self.shops.changes.since(Cursor::default()).cursor;
        self.latest = (manifest.position, manifest.saved_at);
        Ok(self.saved.insert(manifest).position)
    }

    fn is_usable(&self, manifest: &Manifest) -> bool {
        manifest.release == RELEASE && manifest.deployment == self.deployment
    }

    /// Flushes what is full, and makes a checkpoint if one is due. The last call comes as the process stops.
    pub async fn run(&mut self, is_last: bool) -> Result<()> {
        if self.is_damaged {
            return Ok(());
        }
        match async {
            self.check_files().await?;
            self.try_run(is_last).await
        }
        .await
        {
            Err(error) if error.kind == ErrorKind::Damaged => {
                tracing::error!(%error, "the catalogue is being made again from the log");
                damage_counter().increment(1);
                self.is_damaged = true;
                self.shops
                    .all()
                    .values()
                    .for_each(|catalog| catalog.write().table.has_damaged_segment = true);
                Ok(())
            }
            result => result,
        }
    }

    async fn check_files(&mut self) -> Result<()> {
        if self.checked_at.elapsed().is_ok_and(|age| age < CHECK_EVERY) {
            return Ok(());
        }
        let since = std::mem::replace(&mut self.checked_at, SystemTime::now()) - FILE_TIME_LAG;
        let folder = self.storage.folder.clone();
        let catalogs = self.shops.all();
        blocking(move || {
            catalogs.values().try_for_each(refuse_damage).and_then(|()| folder.check_changed(since))
        })
        .await
    }

    /// Replaces every segment, if one has been found damaged. It may be cancelled.
    pub async fn repair(&mut self) -> Result<()> {
        if !self.is_damaged {
            return Ok(());
        }
        self.log.check_writable().await?;
        // What is mapped stays readable without its file.
        self.storage.folder.keep_only(&HashSet::default())?;
        rebuild(&self.shops, self.log.clone(), &self.storage.folder, self.storage.buffer_bytes).await?;
        self.is_damaged = false;
        self.saved = None;
        self.latest.0 = 0;
        self.next_checkpoint_at = Instant::now();
        tracing::info!("the catalogue has been made again");
        Ok(())
    }

    async fn try_run(&mut self, is_last: bool) -> Result<()> {
        // The position is read first, so that the changes hold every shop with a record before it.
        let position = self.shops.position();
        let changes = self.shops.changes.since(self.cursor);
        let changed: Vec<ShopId> = changes.versions.into_iter().map(|(shop, _)| shop).collect();
        let has_new_deletion = self.shops.take_deletion();
        self.has_deletion |= has_new_deletion;
        self.unsaved.extend(changed.iter().cloned());
        // Segments must not take the room that a nearly full disk keeps for stock and erasures.
        if !changed.is_empty() && self.log.check_writable().await.is_err() {
            return Ok(());
        }
        let mut has_written = self.flush(changed, Slack::WhileChanging).await?;
        self.cursor = changes.cursor;
        if (is_last || Instant::now() >= self.next_checkpoint_at) && self.is_to_build(position).await? {
            self.checkpoint(position).await?;
            has_written = true;
        }
        if has_written || has_new_deletion { self.remove_unused().await } else { Ok(()) }
    }

    /// Returns whether it has written anything.
    async fn flush(&self, shops: Vec<ShopId>, slack: Slack) -> Result<bool> {
        if shops.is_empty() {
            return Ok(false);
        }
        let catalogs: Vec<ShopCatalog> = shops.iter().map(|shop| self.shops.of(shop)).collect();
        let folder = self.storage.folder.clone();
        let buffer_bytes = self.storage.buffer_bytes;
        let flush = move |any, it: &ShopCatalog| Ok(it.flush(&folder, buffer_bytes, slack)? || any);
        blocking(move || catalogs.iter().try_fold(false, flush)).await
    }

    fn is_due(&self, position: u64) -> bool {
        let (saved_position, saved_at) = self.latest;
        let records = position.saturating_sub(saved_position);
        let is_stale = self.has_deletion || Time::now().since(saved_at) > RENEW_AFTER;
        records >= self.storage.records_per_checkpoint() || (records > 0 && saved_position > 0 && is_stale)
    }

    /// One replica stays the builder while it keeps up, since another would have all its segments to send.
    async fn is_to_build(&mut self, position: u64) -> Result<bool> {
        if self.storage.builder.is_none() || !self.is_due(position) {
            return Ok(false);
        }
        let published = self.storage.manifest().await?.filter(|it| self.is_usable(it));
        let Some(other) = published.filter(|it| Some(it.builder) != self.storage.builder) else {
            return Ok(true);
        };
        if self.latest != (other.position, other.saved_at) {
            self.latest = (other.position, other.saved_at);
            self.due_since = None;
        }
        self.next_checkpoint_at = Instant::now() + MINUTE;
        Ok(self.is_due(position)
            && self.due_since.get_or_insert_with(Instant::now).elapsed() > TAKE_OVER_AFTER)
    }

    async fn checkpoint(&mut self, position: u64) -> Result<()> {
        self.log.check_writable().await?;
        let started = Instant::now();
        // A failure is not tried again at once.
        self.next_checkpoint_at = started + MINUTE;
        self.flush(self.unsaved.iter().cloned().collect(), Slack::AtCheckpoint).await?;
        let mut kept = self.saved.as_ref().map(|it| it.shops.clone()).unwrap_or_default();
        kept.retain(|shop, _| !self.unsaved.contains(shop));
        let catalogs = self.shops.all();
        let folder = self.storage.folder.clone();
        let shops = blocking(move || write_shops(catalogs, kept, &folder)).await?;
        let manifest = Manifest {
            release: RELEASE.into(),
            deployment: self.deployment,
            builder: self.storage.builder.unwrap_or_default(),
            saved_at: Time::now(),
            position,
            shops,
        };
        self.storage.publish(&manifest).await?;
        self.latest = (position, manifest.saved_at);
        self.saved = Some(manifest);
        self.unsaved.clear();
        self.has_deletion = false;
        self.due_since = None;
        self.next_checkpoint_at = Instant::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR);
        tracing::debug!(position, "the catalogue's checkpoint is saved");
        Ok(())
    }

    async fn remove_unused(&self) -> Result<()> {
        let saved = self.saved.iter().filter(|_| self.storage.builder.is_some());
        let mut used: HashSet<Arc<str>> = saved.flat_map(Manifest::segments).cloned().collect();
        let catalogs = self.shops.all();
        let folder = self.storage.folder.clone();
        blocking(move || {
            for catalog in catalogs.values() {
                used.extend(catalog.write().segments().map(|segment| segment.name.clone()));
            }
            folder.keep_only(&used)
        })
        .await
    }
}

fn damage_counter() -> metrics::Counter {
    metrics::counter!("vitrine_catalog_damaged_total")
}

fn refuse_damage(catalog: &ShopCatalog) -> Result<()> {
    if catalog.read().is_damaged() { Err(damaged("a product in a segment has changed")) } else { Ok(()) }
}

/// A shop in `kept` has not changed, and is written again only if it has lost a file.
fn write_shops(
    catalogs: HashMap<ShopId, ShopCatalog>,
    mut kept: BTreeMap<ShopId, SavedShop>,
    folder: &Folder,
) -> Result<BTreeMap<ShopId, SavedShop>> {
    let write = |(shop, catalog): (ShopId, ShopCatalog)| {
        let saved = kept.remove(&shop).filter(|saved| saved.exists(folder));
        let saved = saved.map_or_else(|| SavedShop::write(&catalog, folder), Ok)?;
        refuse_damage(&catalog).map(|()| (shop, saved))
    };
    catalogs.into_iter().map(write).collect()
}
