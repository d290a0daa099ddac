//! Finding profiles that have outlived their time.

use vitrine_domain::event::{EventRecord, Message};
use vitrine_domain::time::DAY;
use vitrine_domain::{Result, Time};
use vitrine_log::{Record, Topic};

use crate::ProfileService;
use crate::fold::has_expired_parts;
use crate::store::PARTS;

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
    }
}

/// Expiry goes through the log, so that a profile keeps its one writer.
async fn sweep(service: &ProfileService, part: u16, now: Time) -> Result<()> {
    let partitions = service.log.partitions(Topic::Events);
    for shop in service.directory.shops() {
        let profiles = service.store.scan(&shop, part).await?;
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
