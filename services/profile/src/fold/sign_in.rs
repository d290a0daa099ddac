//! Moving a visitor's history to the user who has signed in.

use std::mem::take;

use foldhash::HashSet;
use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::order::Placed;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::{Entry, Profile, Transfer};
use vitrine_domain::{ProductKey, Time};

use super::dedup::{self, Archive, Kind, event_hash};
use super::history::{forget_unused_ids, trim};
use super::position::LogPosition;
use super::{Effects, engagement, experiments, links};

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
    let last =
        last.or(visitor.orders.iter().rfind(|placed| placed.origin <= up_to).map(|placed| placed.link));
    let last = last.or(visitor.engagement.enrolments.first().map(|enrolment| enrolment.since.0 as u64));
    let has_traits = visitor.history.traits.0.iter().any(|it| it.origin <= up_to);
    let last = last.or(has_traits.then(|| position.id(0)))?;
    // One record can sign in several visitors, so their histories tell the transfers apart.
    let location = position.offset << 16 | u64::from(position.partition);
    let unlisted = visitor.unlisted.clone();
    let mut transfer = take_up_to(visitor, up_to);
    // Sending every event hash each time would let small requests write large records.
    let moves_imports = transfer.history.entries.iter().any(|entry| entry.origin == Origin::Import);
    let sent_before = if moves_imports { 0 } else { visitor.seen_events.transferred };
    visitor.seen_events.transferred = visitor.seen_events.hashes.len();
    transfer.hashes = visitor.seen_events.hashes.iter().copied().skip(sent_before).collect();
    let moved: HashSet<_> = transfer.history.entries.iter().map(|entry| entry.product).collect();
    transfer.unlisted = unlisted.into_iter().filter(|id| moved.contains(&ProductKey::of(id))).collect();
    let predates_ledger = visitor.seen_events.predates_ledger;
    Some(Transfer { id: event_hash(Kind::Transfer, location, last), predates_ledger, ..transfer })
}

/// Leaves the visitor only what came from a more trusted origin, and returns the rest.
pub fn take_up_to(visitor: &mut Profile, up_to: Origin) -> Transfer {
    let mut history = take(&mut visitor.history);
    visitor.history = history.withhold_above(up_to);
    forget_unused_ids(visitor);
    let orders = visitor.orders.extract_if(.., |placed| placed.origin <= up_to).collect();
    Transfer { history, engagement: take(&mut visitor.engagement), orders, ..Transfer::default() }
}

/// Merges a transfer into the user's profile.
pub fn merge(
    user: &mut Profile,
    archive: &mut Archive,
    transfer: &Transfer,
    position: LogPosition,
    effects: &mut Effects,
) {
    if user.seen_events.hashes.contains(&transfer.id) {
        return;
    }
    let erased_at = user.erased_at;
    let is_erased = |time: Time| erased_at > Some(time.min(position.arrived));
    let (erased_enrolments, enrolments): (Vec<Enrolment>, Vec<Enrolment>) =
        transfer.engagement.enrolments.iter().cloned().partition(|enrolment| is_erased(enrolment.since));
    let (erased_orders, orders): (Vec<Placed>, Vec<Placed>) = transfer.orders.iter().partition(|placed| {
        is_erased(placed.time) || placed.enrolment.is_some_and(|enrolment| is_erased(enrolment.since))
    });
    links::erase(erased_orders, erased_enrolments, position, effects);
    if is_erased(position.arrived) {
        return;
    }
    let known: HashSet<_> = user.seen_events.hashes.iter().copied().collect();
    let new = transfer.hashes.iter().copied().filter(|hash| !known.contains(hash));
    dedup::keep(&mut user.seen_events, new.chain([transfer.id]), Some(archive));
    user.seen_events.predates_ledger |= transfer.predates_ledger;
    merge_history(user, transfer);
    // The user's own traits hold, since somebody else may have used the browser.
    user.history.traits.fill_from(transfer.history.traits.0.iter().filter(|it| !is_erased(it.time)));
    let joined = experiments::merge(user, enrolments.iter());
    let moved = user.orders.len()..user.orders.len() + orders.len();
    user.orders.extend(orders);
    for index in joined.into_iter().chain(moved) {
        links::relink(&mut user.orders[index], Some(position.shopper), transfer.is_anonymous, effects);
    }
    links::limit(user, effects);
    engagement::merge(user, transfer);
    user.is_user = true;
    user.is_anonymous = transfer.is_anonymous;
    user.touched_at = user.touched_at.max(position.arrived);
}

fn merge_history(user: &mut Profile, transfer: &Transfer) {
    // An order may be in the histories of both its buyer and its browser. Format 1's copies share only their time.
    let names = |entry: &Entry| {
        let by_time = (entry.kind == EventKind::Purchase).then_some((Err(entry.time), entry.product));
        [entry.order.map(|order| (Ok(order), entry.product)), by_time]
    };
    let own: HashSet<_> = user.history.entries.iter().flat_map(names).flatten().collect();
    let is_new =
        |entry: &&Entry| names(entry).into_iter().flatten().next().is_none_or(|it| !own.contains(&it));
    let kept = transfer.history.entries.iter().filter(|entry| user.erased_at <= Some(entry.time));
    user.history.entries.extend(kept.filter(is_new));
    user.history.entries.sort_by_key(|entry| entry.time);
    user.unlisted.extend_from_slice(&transfer.unlisted);
    user.unlisted.sort_unstable();
    user.unlisted.dedup();
    trim(user);
    forget_unused_ids(user);
}
