//! The fold: `(profile, message) -> (profile, facts)`. It reads no clock and does no I/O.

mod action;
mod dedup;
mod erasure;
mod experiments;
mod expiry;
mod exposure;
#[cfg(test)]
mod recount;
mod sales;
mod sign_in;
mod tally;
#[cfg(test)]
pub mod tests;

use foldhash::HashSet;
use vitrine_domain::shopper::event::{Message, Origin};
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::profile::{Browser, Entry, Profile};
use vitrine_domain::{ProductKey, ShopperKey, Time};

pub use self::dedup::{Archive, HASHES_PER_PAGE};
use self::expiry::{MAX_RETENTION, expire};
pub use self::expiry::{has_expired_parts, history_expiry};
use self::sign_in::SignIn;

const MAX_ENTRIES: usize = 2_000;

/// Where a message stands in the log.
#[derive(Debug, Clone, Copy)]
pub struct LogPosition {
    pub partition: u32,
    pub offset: u64,
    pub arrived: Time,
}

#[derive(Debug, Default)]
pub struct Effects {
    pub facts: Vec<Fact>,
    /// Messages to other shoppers. Each may be delivered more than once.
    pub follow_ups: Vec<(ShopperKey, Message)>,
}

pub fn fold(
    profile: &mut Profile,
    archive: &mut Archive,
    message: &Message,
    position: LogPosition,
    effects: &mut Effects,
) {
    let arrived = position.arrived;
    match *message {
        Message::Action(ref action) => effects.facts.extend(action::apply(profile, archive, action, arrived)),
        Message::SignIn { user, time, event, up_to } => {
            let transfer = sign_in::transfer_out(profile, archive, SignIn { time, event, up_to }, position);
            effects.follow_ups.extend(transfer.map(|transfer| (user, Message::Transfer(transfer))));
        }
        Message::Transfer(ref transfer) => {
            effects.facts.extend(sign_in::merge(profile, archive, transfer, arrived));
        }
        Message::SeenWith { visitor, up_to, time } => {
            erasure::record_browser(profile, Browser { visitor, up_to, seen_at: arrived }, time);
        }
        Message::Erase => effects.follow_ups.extend(erasure::erase(profile, archive, arrived)),
        Message::EraseBrowser { up_to } => erasure::erase_browser(profile, archive, up_to, arrived),
        Message::Expire => expire(profile, arrived),
    }
}

/// Trims the history to its limits. Ages count from the newest entry, so that a history that ended long ago
/// still works.
fn trim(profile: &mut Profile) {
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

fn drop_oldest(profile: &mut Profile, before: Time) {
    let entries = &mut profile.history.entries;
    let excess =
        entries.partition_point(|entry| entry.time < before).max(entries.len().saturating_sub(MAX_ENTRIES));
    if excess > 0 {
        entries.drain(..excess);
        forget_unused_ids(profile);
    }
}

fn forget_unused_ids(profile: &mut Profile) {
    if !profile.unlisted.is_empty() {
        let used: HashSet<ProductKey> = profile.history.entries.iter().map(|entry| entry.product).collect();
        profile.unlisted.retain(|id| used.contains(&ProductKey::of(id)));
    }
}
