//! Storing the event hashes that have outgrown a profile.
//!
//! Each page is a record of the profile store that holds only event hashes. So it is backed up, expired and
//! deleted with its shop as any profile is.

use vitrine_domain::shopper::profile::{Profile, SeenEvents};
use vitrine_domain::{Result, ShopId, ShopperKey, Time};

use crate::fold::Archive;
use crate::store::{ProfileStore, Profiles};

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
    let hashes = pages.into_iter().flat_map(|page| page.profile.seen_events.hashes).collect();
    Ok(Archive { hashes, ..Archive::default() })
}

/// The records that store what has changed in the archive.
pub fn changed_pages(shopper: ShopperKey, archive: Archive, now: Time) -> Profiles {
    let record = |(page, hashes)| {
        let seen_events = SeenEvents { hashes, imported: true, ..SeenEvents::default() };
        (page_key(shopper, page), Profile { seen_events, touched_at: now, ..Profile::default() })
    };
    archive.changed_pages.into_iter().map(record).collect()
}
