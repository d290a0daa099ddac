//! Going through all of a shop's shoppers, a page at a time.

use vitrine_api::profiles::{ScannedShopper, ShopperPage};
use vitrine_domain::page::picks::ScanCursor;
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::{Result, ShopId};

use crate::store::{PARTS, ProfileStore};

/// A page ends with the shopper who takes it past this many entries, so that it fits in a message.
const MOST_ENTRIES: usize = 100_000;

/// Shoppers come part by part, and by key within each, so that none comes twice while others arrive.
pub async fn page(
    store: &dyn ProfileStore,
    shop: &ShopId,
    from: ScanCursor,
    limit: usize,
) -> Result<ShopperPage> {
    let mut shoppers = Vec::new();
    let mut entries = 0;
    for part in from.part..PARTS {
        let after = from.after.filter(|_| part == from.part);
        let mut profiles = store.scan(shop, part).await?;
        profiles.retain(|(key, profile)| Some(*key) > after && is_a_shopper(profile));
        profiles.sort_unstable_by_key(|(key, _)| *key);
        for (key, Profile { is_user, history, .. }) in profiles {
            entries += history.entries.len() + history.passed_over.len() + history.traits.0.len();
            shoppers.push(ScannedShopper { key, is_user, history });
            if shoppers.len() >= limit || entries >= MOST_ENTRIES {
                return Ok(ShopperPage { shoppers, next: Some(ScanCursor { part, after: Some(key) }) });
            }
        }
    }
    Ok(ShopperPage { shoppers, next: None })
}

/// The store also holds orders, erasures and what is left of an erased shopper's part in experiments.
fn is_a_shopper(Profile { history, is_anonymous, .. }: &Profile) -> bool {
    !is_anonymous && (!history.entries.is_empty() || !history.traits.is_empty())
}
