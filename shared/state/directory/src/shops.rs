//! Creating and deleting shops.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shop::access::Scope;
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time};
use vitrine_log::{Record, Scan, Topic};

use crate::state::{Change, Deletion, revocation};
use crate::{Directory, history, integrations};

fn unknown(shop: &ShopId) -> Error {
    Error::not_found(format!("there is no shop called \"{shop}\""))
}

impl Directory {
    pub fn shops(&self) -> Vec<ShopId> {
        let state = self.replica.state.load();
        let names: BTreeSet<&ShopId> = state.configured.keys().chain(&state.created).collect();
        names.into_iter().filter(|shop| !state.is_being_deleted(shop)).cloned().collect()
    }

    pub fn shop(&self, shop: &ShopId) -> Result<Arc<ShopSettings>> {
        self.replica.state.load().shop(shop).cloned().ok_or_else(|| unknown(shop))
    }

    /// Like [`Self::shop`], but it also finds one that another process has only just created.
    pub async fn find(&self, shop: &ShopId) -> Result<Arc<ShopSettings>> {
        if self.shop(shop).is_err() {
            self.catch_up().await?;
        }
        self.shop(shop)
    }

    /// Records the shop in the log. A configured shop is recorded too, so that its data is never out of reach
    /// of a backup or a deletion.
    pub async fn create_if_new(&self, shop: &ShopId) -> Result<()> {
        if self.replica.state.load().created.contains(shop) && self.shop(shop).is_ok() {
            return Ok(());
        }
        if self.current().await?.is_being_deleted(shop) {
            let why = format!("the shop \"{shop}\" is being deleted; if that has stopped, delete it again");
            return Err(Error::new(ErrorKind::FailedPrecondition, why));
        }
        self.write([Change::Shop { shop: shop.clone(), exists: true }]).await
    }

    /// Returns the latest deletion of each shop name.
    pub fn deletions(&self) -> BTreeMap<ShopId, Deletion> {
        self.replica.state.load().deletions.clone()
    }

    /// Calls `listener` when a shop's deletion begins, and again when its data is gone.
    pub fn on_deletion(&self, listener: impl Fn(&ShopId) + Send + 'static) {
        self.replica.on_deletion.lock().push(Box::new(listener));
    }

    /// Closes the shop and revokes its keys, or takes up a deletion that has stopped. Returns the
    /// deletion's generation. The name cannot be used until [`Self::finish_deletion`].
    pub async fn begin_deletion(&self, shop: &ShopId) -> Result<u64> {
        let state = self.current().await?;
        let generation = match state.shop(shop) {
            Some(_) => state.generation(shop) + 1,
            None if state.is_being_deleted(shop) => state.generation(shop),
            None => return Err(unknown(shop)),
        };
        let deletion = Deletion { generation, finished: false, finished_at: None };
        let mut records = vec![
            Change::Deletion { shop: shop.clone(), deletion }.into_record(),
            Change::Shop { shop: shop.clone(), exists: false }.into_record(),
        ];
        let scope = Scope::Shop(shop.clone());
        let own = state.keys.values().filter(|stored| stored.key.scope == scope);
        records.extend(own.flat_map(|stored| revocation(&stored.key.id)));
        self.progress.write(records).await.map(|()| generation)
    }

    pub async fn finish_deletion(&self, shop: &ShopId, generation: u64) -> Result<()> {
        for prefix in [history::key_prefix(shop), integrations::key_prefix(shop)] {
            self.delete_earlier_records(&prefix, generation).await?;
        }
        let deletion = Deletion { generation, finished: true, finished_at: Some(Time::now()) };
        self.write([Change::Deletion { shop: shop.clone(), deletion }]).await
    }

    /// Takes the records of a shop's earlier generations out of the log. In their keys, the generation follows
    /// `prefix`.
    async fn delete_earlier_records(&self, prefix: &str, generation: u64) -> Result<()> {
        let kept = format!("{prefix}{generation}/");
        let mut scan = Scan::whole(self.log.as_ref(), Topic::Settings).await?;
        let mut records = Vec::new();
        while let Some(entries) = scan.next().await? {
            let keys = entries.iter().map(|entry| &entry.key[..]);
            let old =
                keys.filter(|key| key.starts_with(prefix.as_bytes()) && !key.starts_with(kept.as_bytes()));
            records.extend(old.map(Record::deletion));
        }
        if records.is_empty() { Ok(()) } else { self.progress.write(records).await }
    }
}
