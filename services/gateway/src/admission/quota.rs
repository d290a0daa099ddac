//! Limits how many items and bytes of events one source may send.

use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use vitrine_domain::{Error, ErrorKind, Result};

use crate::settings::Settings;

/// A source may send at once what its rate allows in this time.
const BURST: Duration = Duration::from_secs(100);

pub struct Quota {
    items_per_second: NonZeroU32,
    bytes_per_second: NonZeroU32,
}

/// Holds the time by which the source's rate will have paid for all that it has sent.
#[derive(Default)]
pub struct Usage(Mutex<Option<Instant>>);

impl Quota {
    pub fn new(settings: &Settings) -> Self {
        Self {
            items_per_second: settings.source_items_per_second,
            bytes_per_second: settings.source_bytes_per_second,
        }
    }

    /// The call that passes the limit is still accepted, so that no legal call is too large for the quota.
    pub fn charge(&self, usage: &Usage, items: usize, bytes: usize, now: Instant) -> Result<()> {
        let Self { items_per_second, bytes_per_second } = self;
        let mut paid_at = usage.0.lock();
        let owed = paid_at.map_or(Duration::ZERO, |paid_at| paid_at.duration_since(now));
        if owed > BURST {
            let why = format!(
                "this network is past its limit for events without a key, which is {items_per_second} items and \
                 {bytes_per_second} bytes a second; try again in {} s",
                (owed - BURST).as_secs() + 1
            );
            return Err(Error::new(ErrorKind::Overloaded, why));
        }
        let time_for = |amount: usize, rate: &NonZeroU32| Duration::from_secs(amount as u64) / rate.get();
        *paid_at =
            Some(now + owed + time_for(items, items_per_second).max(time_for(bytes, bytes_per_second)));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_gets_a_burst_and_then_the_rate_of_items_or_of_bytes() {
        let quota = Quota::new(&Settings::default());
        // Each call uses one second of the quota.
        for (items, bytes) in [(2_000, 1), (1, 256 << 10)] {
            let usage = Usage::default();
            let start = Instant::now();
            let taken_at = |second| {
                let now = start + Duration::from_secs(second);
                (0..1_000).filter(|_| quota.charge(&usage, items, bytes, now).is_ok()).count()
            };
            assert_eq!([0, 0, 10, 100_000].map(taken_at), [101, 0, 10, 101]);
        }
    }
}
