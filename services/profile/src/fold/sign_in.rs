//! Moving a visitor's history to the user who has signed in.

use std::mem::take;

use foldhash::HashSet;
use vitrine_domain::engagement::EngagementState;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::profile::{Entry, History, Profile, Transfer};
use vitrine_domain::{ProductKey, Time};

use super::dedup::{self, Archive, Kind, event_hash};
use super::history::{forget_unused_ids, trim};
use super::position::LogPosition;
use super::{engagement, experiments};

pub struct SignIn {
    pub time: Time,
    pub event: Option<u64>,
    pub up_to: Origin,
}

/// Takes a visitor's history for its user. The visitor keeps its event hashes, so that a second import does
/// not refill it.
pub fn transfer_out(
    visitor: &mut Profile,
    archive: &mut Archive,
    SignIn { time, event, up_to }: SignIn,
    position: LogPosition,
) -> Option<Transfer> {
    let seen = event.map(|event| event_hash(Kind::Event, event, 0));
    if visitor.erased_at > Some(time) || seen.is_some_and(|seen| visitor.seen_events.hashes.contains(&seen)) {
        return None;
    }
    visitor.touched_at = visitor.touched_at.max(position.arrived);
    let transfer = transfer(visitor, up_to, position);
    let archive = visitor.seen_events.imported.then_some(archive);
    dedup::keep(&mut visitor.seen_events, seen, archive);
    transfer
}

fn transfer(visitor: &mut Profile, up_to: Origin, position: LogPosition) -> Option<Transfer> {
    let last = visitor.history.entries.iter().rfind(|entry| entry.origin <= up_to);
    let last = last.map(|last| last.product.0 ^ last.time.0 as u64);
    let last = last.or(visitor.engagement.enrolments.first().map(|enrolment| enrolment.since.0 as u64))?;
    // One record can sign in several visitors, so their histories tell the transfers apart.
    let location = position.offset << 16 | u64::from(position.partition);
    let unlisted = visitor.unlisted.clone();
    let (history, engagement) = take_up_to(visitor, up_to);
    // Sending every event hash each time would let small requests write large records.
    let moves_imports = history.entries.iter().any(|entry| entry.origin == Origin::Import);
    let sent_before = if moves_imports { 0 } else { visitor.seen_events.transferred };
    visitor.seen_events.transferred = visitor.seen_events.hashes.len();
    let hashes = visitor.seen_events.hashes.iter().copied().skip(sent_before).collect();
    let moved: HashSet<_> = history.entries.iter().map(|entry| entry.product).collect();
    let unlisted = unlisted.into_iter().filter(|id| moved.contains(&ProductKey::of(id))).collect();
    Some(Transfer { id: event_hash(Kind::Transfer, location, last), history, unlisted, hashes, engagement })
}

/// Leaves the visitor only what came from a more trusted origin.
pub fn take_up_to(visitor: &mut Profile, up_to: Origin) -> (History, EngagementState) {
    let mut history = take(&mut visitor.history);
    visitor.history.entries = history.withhold_above(up_to);
    forget_unused_ids(visitor);
    let mut engagement = take(&mut visitor.engagement);
    visitor.engagement.sales = engagement.sales.extract_if(.., |sale| sale.origin > up_to).collect();
    let kept: HashSet<u64> = visitor.engagement.sales.iter().filter_map(|sale| sale.order).collect();
    visitor.engagement.reversals =
        engagement.reversals.extract_if(.., |it| kept.contains(&it.order)).collect();
    (history, engagement)
}

/// Merges a transfer into the user's profile. Returns the change that it makes to experiments, if any.
pub fn merge(user: &mut Profile, archive: &mut Archive, transfer: &Transfer, arrived: Time) -> Option<Fact> {
    if user.seen_events.hashes.contains(&transfer.id) || user.erased_at > Some(arrived) {
        return None;
    }
    let known: HashSet<_> = user.seen_events.hashes.iter().copied().collect();
    let new = transfer.hashes.iter().copied().filter(|hash| !known.contains(hash));
    dedup::keep(&mut user.seen_events, new.chain([transfer.id]), Some(archive));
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
    let arms = experiments::merge(user, &transfer.engagement.enrolments);
    engagement::merge(user, transfer);
    user.is_user = true;
    user.touched_at = user.touched_at.max(arrived);
    trim(user);
    forget_unused_ids(user);
    (!arms.is_empty()).then(|| Fact::of_arms(arms, arrived))
}
