//! What every [`ProfileStore`] must do.

use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::{Entry, EventHash, History, Profile};
use vitrine_domain::{ProductKey, ShopId, ShopperKey, Time};

use super::{PARTS, ProfileStore};

fn shopper(n: u8) -> ShopperKey {
    ShopperKey([n; 16])
}

fn profile(entries: u64) -> Profile {
    let entry = |n| Entry {
        time: Time(n as i64),
        kind: EventKind::View,
        product: ProductKey(n),
        quantity: 1,
        origin: Origin::Public,
        order: None,
        size: Default::default(),
    };
    Profile {
        history: History::from((0..entries).map(entry).collect::<Vec<_>>()),
        next_offset: entries,
        ..Profile::default()
    }
}

async fn put(store: &dyn ProfileStore, shop: &ShopId, profiles: Vec<(ShopperKey, Profile)>) {
    let shoppers: Vec<_> = profiles.iter().map(|(shopper, _)| *shopper).collect();
    let mut stored = store.load(shop, &shoppers).await.unwrap();
    stored.iter_mut().zip(profiles).for_each(|(stored, (_, profile))| stored.profile = profile);
    store.save(shop, shoppers.into_iter().zip(stored).collect()).await.unwrap();
}

async fn get(store: &dyn ProfileStore, shop: &ShopId, shoppers: &[u8]) -> Vec<Profile> {
    let shoppers: Vec<_> = shoppers.iter().copied().map(shopper).collect();
    store.load(shop, &shoppers).await.unwrap().into_iter().map(|stored| stored.profile).collect()
}

/// Runs the suite. No shop whose name starts with `prefix` may have profiles yet.
pub async fn check(store: &dyn ProfileStore, prefix: &str) {
    let shop = |suffix: &str| format!("{prefix}{suffix}").parse::<ShopId>().unwrap();
    answers_in_order_and_keeps_shops_apart(store, &shop(""), &shop("-2")).await;
    holds_the_largest_profile(store, &shop("-large")).await;
    keeps_erasures_and_deletes_empty_profiles(store, &shop("-erased")).await;
    scans_each_profile_once(store, &shop("-scan")).await;
}

async fn answers_in_order_and_keeps_shops_apart(store: &dyn ProfileStore, shop: &ShopId, other: &ShopId) {
    put(store, shop, vec![(shopper(1), profile(1)), (shopper(2), profile(2))]).await;
    put(store, shop, vec![(shopper(1), profile(3))]).await;
    assert_eq!(
        get(store, shop, &[2, 9, 1, 2]).await,
        [profile(2), Profile::default(), profile(3), profile(2)]
    );
    assert_eq!(store.history(shop, shopper(1)).await.unwrap(), profile(3).history);
    assert_eq!(store.history(other, shopper(1)).await.unwrap(), History::default());
    assert_eq!(get(store, shop, &[]).await, []);
}

async fn holds_the_largest_profile(store: &dyn ProfileStore, shop: &ShopId) {
    let mut largest = profile(2_000);
    largest.unlisted = (0..2_000).map(|n| format!("{n:0256}")).collect();
    largest.seen_events.hashes = (0..20_000).map(EventHash).collect();
    put(store, shop, vec![(shopper(1), largest.clone())]).await;
    assert!(get(store, shop, &[1]).await == [largest]);
}

async fn keeps_erasures_and_deletes_empty_profiles(store: &dyn ProfileStore, shop: &ShopId) {
    let erased = Profile { erased_at: Some(Time(5)), ..Profile::default() };
    let emptied = Profile { next_offset: 9, ..Profile::default() };
    put(store, shop, vec![(shopper(1), profile(1)), (shopper(2), profile(1))]).await;
    put(
        store,
        shop,
        vec![(shopper(1), erased.clone()), (shopper(2), emptied.clone()), (shopper(3), emptied)],
    )
    .await;
    assert_eq!(get(store, shop, &[1, 2, 3]).await, [erased, Profile::default(), Profile::default()]);
}

async fn scans_each_profile_once(store: &dyn ProfileStore, shop: &ShopId) {
    let profiles: Vec<_> = (0..=255).map(|n| (shopper(n), profile(u64::from(n % 5) + 1))).collect();
    put(store, shop, profiles.clone()).await;
    let mut scanned = Vec::new();
    for part in 0..PARTS {
        scanned.extend(store.scan(shop, part).await.unwrap());
    }
    scanned.sort_by_key(|(shopper, _)| *shopper);
    assert_eq!(scanned, profiles);
}
