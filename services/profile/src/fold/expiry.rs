//! How long a profile is kept.

use std::time::Duration;

use vitrine_domain::Time;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::{Profile, Receipts};
use vitrine_domain::time::days;

use super::{drop_oldest, tally};

/// The longest that an entry is kept, which is 13 months.
pub const LONGEST: Duration = days(396);
const SHORTEST: Duration = days(30);
/// A shopper whose history spans more than this has come back.
const ONE_SITTING: Duration = Duration::from_secs(6 * 3_600);

pub fn history_expiry(profile: &Profile) -> Time {
    let entries = &profile.history.entries;
    let came_back = entries
        .first()
        .zip(entries.last())
        .is_some_and(|(first, last)| last.time.since(first.time) > ONE_SITTING);
    let bought = entries.iter().any(|entry| entry.kind == EventKind::Purchase);
    let newest = entries.last().map(|entry| entry.time).filter(|_| profile.is_user || came_back || bought);
    (profile.touched_at + SHORTEST).max(newest.map(|time| time + LONGEST).unwrap_or_default())
}

/// Returns the time before which entries are dropped.
fn cutoff(profile: &Profile, now: Time) -> Time {
    match now {
        now if now >= history_expiry(profile) => Time(i64::MAX),
        now if now >= profile.touched_at + SHORTEST => now - LONGEST,
        _ => Time(0),
    }
}

fn receipts_have_expired(profile: &Profile, now: Time) -> bool {
    let imports_until = profile.touched_at + if profile.receipts.imported { LONGEST } else { SHORTEST };
    now >= imports_until.max(history_expiry(profile))
}

pub fn has_expired_parts(profile: &Profile, now: Time) -> bool {
    profile.history.entries.first().is_some_and(|oldest| oldest.time < cutoff(profile, now))
        || (!profile.receipts.hashes.is_empty() && receipts_have_expired(profile, now))
        || profile.browsers.iter().any(|browser| now >= browser.seen_at + LONGEST)
        || (now >= profile.touched_at + SHORTEST && tally::has_traces(profile, now))
}

pub fn expire(profile: &mut Profile, now: Time) {
    if receipts_have_expired(profile, now) {
        profile.receipts = Receipts::default();
    }
    if now >= profile.touched_at + SHORTEST {
        tally::forget(profile, now);
    }
    profile.browsers.retain(|browser| now < browser.seen_at + LONGEST);
    drop_oldest(profile, cutoff(profile, now));
}
