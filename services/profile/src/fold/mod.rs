//! The fold: `(profile, message) -> (profile, facts)`. It reads no clock and does no I/O.

mod action;
mod experiments;
mod expiry;
mod exposure;
mod receipts;
#[cfg(test)]
mod recount;
mod sales;
mod tally;
#[cfg(test)]
pub mod tests;

use std::mem::take;

use foldhash::HashSet;
use vitrine_domain::event::{EventKind, Message};
use vitrine_domain::fact::Fact;
use vitrine_domain::profile::{Entry, Profile, Transfer};
use vitrine_domain::{ProductKey, ShopperKey, Time};

use self::expiry::{LONGEST, expire};
pub use self::expiry::{has_expired_parts, history_expiry};
use self::receipts::{Kind, receipt};

const MAX_ENTRIES: usize = 2_000;

/// Where a message stands in the log.
#[derive(Debug, Clone, Copy)]
pub struct Source {
    pub partition: u32,
    pub offset: u64,
    pub arrived: Time,
}

#[derive(Debug, Default)]
pub struct Effects {
    pub facts: Vec<Fact>,
    pub transfers: Vec<(ShopperKey, Transfer)>,
}

pub fn fold(profile: &mut Profile, message: &Message, source: Source, effects: &mut Effects) {
    match message {
        Message::Action(action) => effects.facts.extend(action::apply(profile, action, source.arrived)),
        Message::SignIn { user, time, event } => {
            effects
                .transfers
                .extend(hand_over(profile, *time, *event, source).map(|transfer| (*user, transfer)));
        }
        Message::Transfer(transfer) => take_over(profile, transfer, source.arrived, effects),
        Message::Erase => {
            let erased_at = profile.erased_at.max(Some(source.arrived));
            *profile = Profile { erased_at, next_offset: profile.next_offset, ..Profile::default() };
        }
        Message::Expire => expire(profile, source.arrived),
    }
}

/// The visitor keeps its receipts, so that a second import does not refill it.
fn hand_over(visitor: &mut Profile, time: Time, event: Option<u64>, source: Source) -> Option<Transfer> {
    let seen = event.map(|event| receipt(Kind::Event, event, 0));
    if visitor.erased_at > Some(time) || seen.is_some_and(|seen| visitor.receipts.hashes.contains(&seen)) {
        return None;
    }
    let inherited = visitor.receipts.hashes.clone();
    receipts::keep(&mut visitor.receipts, seen, time);
    visitor.touched_at = visitor.touched_at.max(source.arrived);
    let last = visitor.history.entries.last().map(|last| last.product.0 ^ last.time.0 as u64);
    let last = last.or(visitor.trail.enrolments.first().map(|enrolment| enrolment.since.0 as u64))?;
    // One record can sign in several visitors, so their histories tell the transfers apart.
    let place = source.offset << 16 | u64::from(source.partition);
    let receipt = receipt(Kind::Transfer, place, last);
    Some(Transfer {
        receipt,
        history: take(&mut visitor.history),
        unlisted: take(&mut visitor.unlisted),
        receipts: inherited,
        trail: take(&mut visitor.trail),
    })
}

fn take_over(user: &mut Profile, transfer: &Transfer, arrived: Time, effects: &mut Effects) {
    if user.receipts.hashes.contains(&transfer.receipt) || user.erased_at > Some(arrived) {
        return;
    }
    let known: HashSet<_> = user.receipts.hashes.iter().copied().collect();
    let new = transfer.receipts.iter().copied().filter(|receipt| !known.contains(receipt));
    receipts::keep(&mut user.receipts, new.chain([transfer.receipt]), arrived);
    let erased_at = user.erased_at;
    // An order from a checkout is in the histories of both its buyer and its browser.
    let order_line =
        |entry: &Entry| (entry.kind == EventKind::Purchase).then_some((entry.time, entry.product));
    let bought: HashSet<_> = user.history.entries.iter().filter_map(order_line).collect();
    let is_new = |entry: &&Entry| order_line(entry).is_none_or(|line| !bought.contains(&line));
    let kept = transfer.history.entries.iter().filter(|entry| erased_at <= Some(entry.time));
    user.history.entries.extend(kept.filter(is_new));
    user.history.entries.sort_by_key(|entry| entry.time);
    user.unlisted.extend_from_slice(&transfer.unlisted);
    user.unlisted.sort_unstable();
    user.unlisted.dedup();
    let arms = experiments::take_over(user, &transfer.trail.enrolments);
    effects.facts.extend((!arms.is_empty()).then(|| Fact::of_arms(arms, arrived)));
    tally::take_over(user, transfer);
    user.is_user = true;
    user.touched_at = user.touched_at.max(arrived);
    bound(user);
    forget_unused_ids(user);
}

/// Ages count from the newest entry, so that a history that ended long ago still works.
fn bound(profile: &mut Profile) {
    if let Some(newest) = profile.history.entries.last() {
        drop_oldest(profile, newest.time - LONGEST);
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
