//! Finding profiles that have outlived their time, or their shop.

use vitrine_directory::Directory;
use vitrine_domain::shopper::message::{EventRecord, Message};
use vitrine_domain::time::DAY;
use vitrine_domain::{Result, Time};
use vitrine_log::{Record, Topic};

use crate::fold::has_expired_parts;
use crate::store::{PARTS, ProfileStore};
use crate::{ProfileService, bulk};

/// Visits each part of the store once a day. The clock picks the part, so restarts skip none for good.
pub async fn run(service: ProfileService) {
    let period = DAY / u32::from(PARTS);
    let mut ticks = tokio::time::interval_at(tokio::time::Instant::now() + period, period);
    loop {
        ticks.tick().await;
        let now = Time::now();
        let part = (now.0 / period.as_millis() as i64 % i64::from(PARTS)) as u16;
        if let Err(error) = sweep(&service, part, now).await {
            tracing::warn!(%error, "looking for expired profiles failed");
        }
        if let Err(error) = sweep_deleted_shops(service.store.as_ref(), &service.directory, part).await {
            tracing::warn!(%error, "looking for deleted shops' profiles failed");
        }
    }
}

/// Expiry goes through the log, so that a profile keeps its one writer.
async fn sweep(service: &ProfileService, part: u16, now: Time) -> Result<()> {
    let partitions = service.log.partitions(Topic::Events);
    let shops = service.directory.shops();
    for (shop, profiles) in shops.iter().zip(service.store.scan_each(&shops, part).await?) {
        let records =
            profiles.iter().filter(|(_, profile)| has_expired_parts(profile, now)).map(|(shopper, _)| {
                let record = EventRecord {
                    shop: shop.clone(),
                    arrived: now,
                    messages: vec![(*shopper, Message::Expire)],
                };
                Record::to_partition(shopper.partition(partitions), &record)
            });
        service.log.append(Topic::Events, records.collect()).await?;
    }
    Ok(())
}

/// Removes what the store has revived of shops that are gone.
async fn sweep_deleted_shops(store: &dyn ProfileStore, directory: &Directory, part: u16) -> Result<()> {
    let mut gone = Vec::from_iter(directory.deletions().into_keys());
    gone.retain(|shop| directory.shop(shop).is_err());
    for (shop, profiles) in gone.iter().zip(store.scan_each(&gone, part).await?) {
        if profiles.is_empty() {
            continue;
        }
        // They may belong to a new shop of that name, which this replica has not heard of yet.
        directory.catch_up().await?;
        if directory.shop(shop).is_err() {
            bulk::remove(store, shop, profiles).await?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::Arc;

    use vitrine_domain::shopper::profile::Profile;
    use vitrine_domain::{ShopId, ShopperKey};
    use vitrine_log::{EmbeddedLog, Store};
    use vitrine_runtime::Tasks;

    use super::*;
    use crate::store::EmbeddedProfiles;

    #[tokio::test]
    async fn a_deleted_shops_profiles_are_swept_unless_a_new_shop_has_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let embedded = Store::open(folder.path()).unwrap();
        let store = EmbeddedProfiles::open(&embedded).unwrap();
        let log = Arc::new(EmbeddedLog::open(embedded).unwrap());
        let directory = Directory::open(&Tasks::default(), log, &BTreeMap::new()).await;
        let shops: [ShopId; 2] = ["gone", "reopened"].map(|name| name.parse().unwrap());
        let profiles =
            vec![(ShopperKey([0; 16]), Profile { erased_at: Some(Time(1)), ..Profile::default() })];
        for shop in &shops {
            directory.create_if_new(shop).await.unwrap();
            let generation = directory.begin_deletion(shop).await.unwrap();
            directory.finish_deletion(shop, generation).await.unwrap();
            bulk::put(&store, shop, profiles.clone()).await.unwrap();
        }
        directory.create_if_new(&shops[1]).await.unwrap();

        sweep_deleted_shops(&store, &directory, 0).await.unwrap();

        assert_eq!(store.scan_each(&shops, 0).await.unwrap(), [vec![], profiles]);
    }
}
