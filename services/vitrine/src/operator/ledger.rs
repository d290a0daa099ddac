//! A copy of the ledger of erased shoppers, in a file of the data folder.
//!
//! A restore must be able to read it while a server has the store open, and when the store is damaged. So it is plain
//! text that is only appended to: a line for each erasure, with the shop, the shopper's hash and the time.
//! Another kind of line says since when it has had every erasure, which a restored or upgraded folder has not always.
//! A third kind names a folder that a restore has filled, since the deployment may have gone on there.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::Mutex;
use vitrine_domain::shopper::profile::{History, Profile};
use vitrine_domain::{Error, Result, ShopId, ShopperKey, Time};
use vitrine_profile::store::{ProfileStore, Stored};
use vitrine_runtime::blocking;

#[derive(Debug, Default, PartialEq)]
pub struct Ledger {
    pub erasures: BTreeMap<ShopId, Vec<(ShopperKey, Time)>>,
    complete_since: Option<Time>,
    /// The folders that restores have filled, oldest first.
    restores: Vec<(Time, PathBuf)>,
}

impl Ledger {
    pub fn has_all_since(&self, time: Time) -> bool {
        self.complete_since.is_some_and(|since| since <= time)
    }

    pub fn restores_since(&self, time: Time) -> impl Iterator<Item = (Time, PathBuf)> {
        self.restores.iter().filter(move |(at, _)| *at >= time).cloned()
    }
}

#[derive(Clone)]
pub struct LedgerFile(PathBuf);

impl LedgerFile {
    /// The name has part of the deployment's fingerprint, since another deployment's hashes would match no shopper.
    pub fn in_folder(data: &Path, deployment: [u8; 32]) -> Self {
        let name = u64::from_be_bytes(std::array::from_fn(|index| deployment[index]));
        Self(data.join(format!("erasures-{name:016x}")))
    }

    /// Returns `None` if there is no such file. A line that a crash cut short is passed over.
    pub fn read(&self) -> io::Result<Option<Ledger>> {
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let mut ledger = Ledger {
            erasures: BTreeMap::new(),
            complete_since: text.lines().filter_map(read_start).min(),
            restores: text.lines().filter_map(read_restore).collect(),
        };
        for (shop, shopper, at) in text.lines().filter_map(read_line) {
            ledger.erasures.entry(shop).or_default().push((shopper, at));
        }
        Ok(Some(ledger))
    }

    /// Notes that the file has every erasure from this time on.
    pub fn note_complete_since(&self, time: Time) -> io::Result<()> {
        self.append(&format!("\nsince {}.", time.0))
    }

    pub fn note_restore(&self, into: &Path) -> io::Result<()> {
        self.append(&format!("\nrestored {}.", serde_json::to_string(&(Time::now(), into))?))
    }

    /// Starts the file if need be, so that even an empty ledger can be told from a lost one.
    fn open(&self) -> io::Result<Ledger> {
        let ledger = self.read()?.unwrap_or_default();
        if ledger.complete_since.is_none() {
            self.note_complete_since(Time::now())?;
        }
        Ok(ledger)
    }

    fn append(&self, lines: &str) -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(&self.0)?;
        file.write_all(lines.as_bytes())?;
        file.sync_all()
    }
}

/// The line break comes first, so that it ends any line that was cut short. The full stop marks a whole line.
fn line(shop: &ShopId, shopper: ShopperKey, at: Time) -> String {
    format!("\n{shop} {} {}.", shopper.pseudonym(), at.0)
}

fn read_start(line: &str) -> Option<Time> {
    line.strip_prefix("since ")?.strip_suffix('.')?.parse().ok().map(Time)
}

fn read_restore(line: &str) -> Option<(Time, PathBuf)> {
    serde_json::from_str(line.strip_prefix("restored ")?.strip_suffix('.')?).ok()
}

fn read_line(line: &str) -> Option<(ShopId, ShopperKey, Time)> {
    let mut words = line.strip_suffix('.')?.split(' ');
    let shop = words.next()?.parse().ok()?;
    let shopper = ShopperKey(u128::from_str_radix(words.next()?, 16).ok()?.to_be_bytes());
    Some((shop, shopper, Time(words.next()?.parse().ok()?)))
}

/// A profile store that copies each erasure to the file as it is saved.
pub struct CopyingErasures {
    store: Arc<dyn ProfileStore>,
    file: LedgerFile,
    copied: Mutex<HashSet<(ShopperKey, i64)>>,
}

impl CopyingErasures {
    pub fn new(store: Arc<dyn ProfileStore>, file: LedgerFile) -> Self {
        let known = file.open().inspect_err(|error| warn(error)).unwrap_or_default();
        let copied = known.erasures.into_values().flatten().map(|(shopper, at)| (shopper, at.0));
        Self { store, file, copied: Mutex::new(copied.collect()) }
    }

    async fn copy(&self, shop: &ShopId, mut erasures: Vec<(ShopperKey, Time)>) {
        let mut copied = self.copied.lock().await;
        erasures.retain(|(shopper, at)| !copied.contains(&(*shopper, at.0)));
        if erasures.is_empty() {
            return;
        }
        let lines: String = erasures.iter().map(|(shopper, at)| line(shop, *shopper, *at)).collect();
        let file = self.file.clone();
        // The store's own ledger is the one that counts, so an erasure goes ahead without its copy.
        match blocking(move || file.append(&lines).map_err(Error::internal)).await {
            Ok(()) => copied.extend(erasures.iter().map(|(shopper, at)| (*shopper, at.0))),
            Err(error) => warn(&error),
        }
    }
}

fn warn(error: &dyn std::error::Error) {
    tracing::warn!(%error, "the copy of the ledger of erasures is incomplete, so save one with backup --erasures-only");
}

#[async_trait]
impl ProfileStore for CopyingErasures {
    async fn history(&self, shop: &ShopId, shopper: ShopperKey) -> Result<History> {
        self.store.history(shop, shopper).await
    }

    async fn load(&self, shop: &ShopId, shoppers: &[ShopperKey]) -> Result<Vec<Stored>> {
        self.store.load(shop, shoppers).await
    }

    async fn save(&self, shop: &ShopId, profiles: Vec<(ShopperKey, Stored)>) -> Result<()> {
        let erased =
            profiles.iter().filter_map(|(shopper, stored)| Some((*shopper, stored.profile.erased_at?)));
        let erasures = Vec::from_iter(erased);
        if !erasures.is_empty() {
            self.copy(shop, erasures).await;
        }
        self.store.save(shop, profiles).await
    }

    async fn scan(&self, shop: &ShopId, part: u16) -> Result<Vec<(ShopperKey, Profile)>> {
        self.store.scan(shop, part).await
    }

    async fn scan_each(&self, shops: &[ShopId], part: u16) -> Result<Vec<Vec<(ShopperKey, Profile)>>> {
        self.store.scan_each(shops, part).await
    }

    async fn begin_clearing(&self, shop: &ShopId) -> Result<()> {
        self.store.begin_clearing(shop).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_was_cut_short_costs_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let file = LedgerFile::in_folder(folder.path(), [7; 32]);
        assert_eq!(file.read().unwrap(), None);
        let shop = ShopId::default();
        let erasures = [1, 2, 3].map(|n| (ShopperKey([n; 16]), Time(1_000 + i64::from(n))));
        let [first, second, third] = erasures.map(|(shopper, at)| line(&shop, shopper, at));
        for lines in [&first, &second[..second.len() - 2], &third] {
            file.append(lines).unwrap();
        }
        assert_eq!(file.read().unwrap().unwrap().erasures[&shop], [erasures[0], erasures[2]]);
        assert_eq!(LedgerFile::in_folder(folder.path(), [8; 32]).read().unwrap(), None);
    }
}
