//! Keeps a history within its limits of size and age.

use std::time::Duration;

use foldhash::HashSet;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::profile::{Entry, Profile};
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Time};

/// The longest that an entry is kept, which is 13 months.
pub const MAX_RETENTION: Duration = days(396);
pub const MAX_ENTRIES: usize = 2_000;

/// Trims the history to its limits. Ages count from the newest entry, so that a history that ended long ago
/// still works.
pub fn trim(profile: &mut Profile) {
    drop_public_excess(profile);
    if let Some(newest) = profile.history.entries.last() {
        drop_oldest(profile, newest.time - MAX_RETENTION);
    }
}

/// Anybody can send events under a guessable id, so those push out the others only up to half of a history.
fn drop_public_excess(profile: &mut Profile) {
    let entries = &mut profile.history.entries;
    let excess = entries.len().saturating_sub(MAX_ENTRIES);
    if excess > 0 {
        let is_public = |entry: &Entry| entry.origin == Origin::Public;
        let spare = entries.iter().filter(|entry| is_public(entry)).count().saturating_sub(MAX_ENTRIES / 2);
        entries.extract_if(.., |entry| is_public(entry)).take(excess.min(spare)).for_each(drop);
        forget_unused_ids(profile);
    }
}

pub fn drop_oldest(profile: &mut Profile, before: Time) {
    let entries = &mut profile.history.entries;
    let excess =
        entries.partition_point(|entry| entry.time < before).max(entries.len().saturating_sub(MAX_ENTRIES));
    if excess > 0 {
        entries.drain(..excess);
        forget_unused_ids(profile);
    }
}

pub fn forget_unused_ids(profile: &mut Profile) {
    if !profile.unlisted.is_empty() {
        let used: HashSet<ProductKey> = profile.history.entries.iter().map(|entry| entry.product).collect();
        profile.unlisted.retain(|id| used.contains(&ProductKey::of(id)));
    }
}
