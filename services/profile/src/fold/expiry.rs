//! How long a profile is kept.

use std::time::Duration;

use vitrine_domain::Time;
use vitrine_domain::order::Placed;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::{Profile, SeenEvents};
use vitrine_domain::time::days;

use super::history::{MAX_RETENTION, drop_oldest};
use super::{Effects, adoption, engagement, ledger, links};

const MIN_RETENTION: Duration = days(30);
/// A shopper whose history spans more than this has come back.
const ONE_SESSION: Duration = Duration::from_secs(6 * 3_600);

pub fn history_expiry(profile: &Profile) -> Time {
    let entries = &profile.history.entries;
    let came_back = entries
        .first()
        .zip(entries.last())
        .is_some_and(|(first, last)| last.time.since(first.time) > ONE_SESSION);
    let bought = entries.iter().any(|entry| entry.kind == EventKind::Purchase);
    let newest = entries.last().map(|entry| entry.time).filter(|_| profile.is_user || came_back || bought);
    (profile.touched_at + MIN_RETENTION).max(newest.map(|time| time + MAX_RETENTION).unwrap_or_default())
}

pub fn traits_expiry(profile: &Profile) -> Time {
    profile.changed_at() + MAX_RETENTION
}

/// Returns the time before which entries are dropped.
fn cutoff(profile: &Profile, now: Time) -> Time {
    match now {
        now if now >= history_expiry(profile) => Time(i64::MAX),
        now if now >= profile.touched_at + MIN_RETENTION => now - MAX_RETENTION,
        _ => Time(0),
    }
}

fn hashes_have_expired(profile: &Profile, now: Time) -> bool {
    let imports_until =
        profile.touched_at + if profile.seen_events.imported { MAX_RETENTION } else { MIN_RETENTION };
    now >= imports_until.max(history_expiry(profile))
}

fn link_has_expired(placed: &Placed, touched_at: Time, now: Time) -> bool {
    now >= (touched_at + MIN_RETENTION).max(placed.time + MAX_RETENTION)
}

pub fn has_expired_parts(profile: &Profile, now: Time) -> bool {
    ledger::has_expired(profile, now)
        || adoption::is_due(profile)
        || (!profile.history.traits.is_empty() && now >= traits_expiry(profile))
        || profile.orders.iter().any(|placed| link_has_expired(placed, profile.touched_at, now))
        || profile.history.entries.first().is_some_and(|oldest| oldest.time < cutoff(profile, now))
        || (!profile.seen_events.hashes.is_empty() && hashes_have_expired(profile, now))
        || profile.browsers.iter().any(|browser| now >= browser.seen_at + MAX_RETENTION)
        || (now >= profile.touched_at + MIN_RETENTION && engagement::has_expired_parts(profile, now))
}

pub fn expire(profile: &mut Profile, now: Time, effects: &mut Effects) {
    effects.facts.extend(ledger::expire(profile, now));
    for mut placed in
        profile.orders.extract_if(.., |placed| link_has_expired(placed, profile.touched_at, now))
    {
        links::relink(&mut placed, None, profile.is_anonymous, effects);
    }
    if hashes_have_expired(profile, now) {
        let predates_ledger = profile.seen_events.predates_ledger;
        profile.seen_events = SeenEvents { predates_ledger, ..SeenEvents::default() };
    }
    if now >= profile.touched_at + MIN_RETENTION {
        engagement::expire(profile, now);
    }
    if now >= traits_expiry(profile) {
        profile.history.traits.0.clear();
    }
    profile.browsers.retain(|browser| now < browser.seen_at + MAX_RETENTION);
    drop_oldest(profile, cutoff(profile, now));
}
