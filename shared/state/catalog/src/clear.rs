//! Taking a deleted shop's records out of the log.

use foldhash::HashMap;
use vitrine_domain::{Result, ShopId};
use vitrine_log::{Entry, Log, Record, Scan, Topic};

use crate::change::{CLEARED, Change};

/// Splits a record's key into the shop and the rest.
fn parts(entry: &Entry) -> Option<(&str, &str)> {
    str::from_utf8(&entry.key).ok()?.split_once('/')
}

/// Empties the shop in every replica, and deletes its records. Nothing may write to it meanwhile.
pub async fn clear(log: &dyn Log, shop: &ShopId) -> Result<()> {
    // Followers do not see deletions, so this record is written first and is never deleted.
    log.append(Topic::Catalog, vec![Change::Cleared.into_record(shop)]).await?;
    let mut scan = Scan::whole(log, Topic::Catalog).await?;
    let is_own =
        |entry: &&Entry| parts(entry).is_some_and(|(of, rest)| of == shop.as_str() && rest != CLEARED);
    while let Some(entries) = scan.next().await? {
        let deletions = entries.iter().filter(is_own).map(|entry| Record::deletion(entry.key.clone()));
        log.append(Topic::Catalog, deletions.collect()).await?;
    }
    Ok(())
}

/// The offset at which each shop was last cleared. Kafka still returns earlier records until it compacts
/// them.
#[derive(Default)]
pub struct ClearedShops(HashMap<String, u64>);

impl ClearedShops {
    pub async fn find(log: &dyn Log) -> Result<Self> {
        let mut scan = Scan::whole(log, Topic::Catalog).await?;
        let mut offsets = HashMap::default();
        while let Some(entries) = scan.next().await? {
            for entry in &entries {
                if let Some((shop, CLEARED)) = parts(entry) {
                    offsets.insert(shop.into(), entry.offset);
                }
            }
        }
        Ok(Self(offsets))
    }

    pub fn hides(&self, entry: &Entry) -> bool {
        parts(entry).and_then(|(shop, _)| self.0.get(shop)).is_some_and(|cleared| entry.offset <= *cleared)
    }
}
