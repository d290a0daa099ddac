//! Passes a large record's value from its writer to its follower in the same process, which then need not decode it.
//!
//! A value is found by the hash of its payload, so it can only ever stand in for the bytes that the log gave back.
//! `docs/performance.md` has the gain.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_128;

/// Live events come in smaller records, which are not worth the bookkeeping.
const FEWEST_BYTES: usize = 16 << 10;
/// The payloads of the waiting values have at most this size together. A follower that is further behind decodes.
const MOST_BYTES: u64 = 16 << 20;

/// A payload's size, and its value until that is taken.
type Waiting = (u32, Arc<Mutex<Option<Box<dyn Any + Send>>>>);

static WAITING: OnceLock<Cache<u128, Waiting>> = OnceLock::new();

/// Without this call nothing is kept, since in a mesh the followers are other processes.
pub(crate) fn enable() {
    WAITING.get_or_init(|| {
        let cache = Cache::builder().max_capacity(MOST_BYTES).eviction_policy(EvictionPolicy::lru());
        cache.weigher(|_, (bytes, _): &Waiting| *bytes).build()
    });
}

fn cache_for(payload: &[u8]) -> Option<&'static Cache<u128, Waiting>> {
    WAITING.get().filter(|_| payload.len() >= FEWEST_BYTES)
}

/// `payload` must be the encoding of `value`.
pub fn hand_over(payload: &[u8], value: impl Any + Send) {
    if let Some(cache) = cache_for(payload) {
        cache.insert(xxh3_128(payload), (payload.len() as u32, Arc::new(Mutex::new(Some(Box::new(value))))));
        cache.run_pending_tasks();
    }
}

pub(crate) fn take<T: Any>(payload: &[u8]) -> Option<T> {
    let (_, waiting) = cache_for(payload)?.remove(&xxh3_128(payload))?;
    let value = waiting.lock().take()?;
    value.downcast().ok().map(|value| *value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_taken_once_and_only_for_its_own_payload() {
        enable();
        let [own, other] = [1, 2].map(|byte| vec![byte; FEWEST_BYTES]);
        hand_over(&own, 7u8);
        assert_eq!([&other, &own, &own].map(|payload| take::<u8>(payload)), [None, Some(7), None]);
    }
}
