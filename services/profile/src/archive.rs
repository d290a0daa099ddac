//! Storing the receipts that have outgrown a profile.
//!
//! Each page is a record of the profile store that holds only receipts. So it is backed up, expired and
//! deleted with its shop as any profile is.

use vitrine_domain::shopper::profile::{Profile, Receipts};
use vitrine_domain::{Result, ShopId, ShopperKey, Time};

use crate::bulk::Profiles;
use crate::fold::Archive;
use crate::store::ProfileStore;

/// Only the last bytes differ from the shopper's key, so a page is in the shopper's partition.
fn page_key(shopper: ShopperKey, page: u32) -> ShopperKey {
    ShopperKey((u128::from_le_bytes(shopper.0) ^ (u128::from(page) + 1) << 96).to_le_bytes())
}

pub async fn load(
    store: &dyn ProfileStore,
    shop: &ShopId,
    shopper: ShopperKey,
    pages: u32,
) -> Result<Archive> {
    let keys: Vec<ShopperKey> = (0..pages).map(|page| page_key(shopper, page)).collect();
    let pages = store.load(shop, &keys).await?;
    let receipts = pages.into_iter().flat_map(|page| page.profile.receipts.hashes).collect();
    Ok(Archive { receipts, ..Archive::default() })
}

/// The records that store what has changed in the archive.
pub fn changed_pages(shopper: ShopperKey, archive: Archive, now: Time) -> Profiles {
    let record = |(page, hashes)| {
        let receipts = Receipts { hashes, imported: true, ..Receipts::default() };
        (page_key(shopper, page), Profile { receipts, touched_at: now, ..Profile::default() })
    };
    archive.changed_pages.into_iter().map(record).collect()
}
