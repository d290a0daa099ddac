//! A profile's links to its orders in the ledger, by which a change to an order reaches its history and its
//! experiments.

use std::num::NonZeroU64;

use foldhash::HashMap;
use vitrine_domain::engagement::EngagementState;
use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::order::{EnrolmentId, KeptUnits, Link, OrderMessage, OrderState, Placed};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::message::{Action, Message};
use vitrine_domain::shopper::profile::{Entry, EventHash, Profile, Transfer};
use vitrine_domain::{ShopperKey, Time};

use super::action::erased_at;
use super::history::{MAX_ENTRIES, forget_unused_ids, trim};
use super::position::LogPosition;
use super::{Effects, experiments};

/// A history has no room for more orders than this.
const MAX_ORDERS: usize = MAX_ENTRIES;

pub fn link(placed: &Placed, shopper: Option<ShopperKey>, is_erased: bool) -> Link {
    Link {
        id: placed.link,
        moves: placed.moves,
        shopper,
        is_trusted: placed.origin.is_trusted(),
        is_enrolled: placed.enrolment.is_some(),
        is_erased,
    }
}

/// Returns the shopper's link to the order. Only an order that is new to them can join an `enrolment`.
pub fn place(
    profile: &mut Profile,
    order: u64,
    action: &Action,
    enrolment: Option<EnrolmentId>,
    position: LogPosition,
) -> Link {
    let Action { time, origin, .. } = *action;
    let index = profile.orders.iter().position(|placed| placed.order == order).unwrap_or_else(|| {
        let link = position.id(order);
        profile.orders.push(Placed {
            link,
            order,
            moves: 0,
            time,
            origin,
            version: 0,
            enrolment,
            credit: None,
        });
        profile.orders.len() - 1
    });
    let placed = &mut profile.orders[index];
    if !placed.origin.is_trusted() {
        placed.origin = origin;
    }
    link(placed, Some(position.shopper), false)
}

/// Tells the order's record that its link now leads to `shopper`.
pub fn relink(placed: &mut Placed, shopper: Option<ShopperKey>, is_erased: bool, effects: &mut Effects) {
    placed.moves += 1;
    let link = Some(link(placed, shopper, is_erased));
    effects.tell_ledger(OrderMessage { link, ..OrderMessage::new(placed.order, EventKind::SignIn) });
}

/// Lets the oldest orders go. Those without a key push out the others only until they hold half of the list.
pub fn limit(profile: &mut Profile, effects: &mut Effects) {
    let orders = &mut profile.orders;
    while orders.len() > MAX_ORDERS {
        let mut public = (0..orders.len()).filter(|index| orders[*index].origin == Origin::Public);
        let oldest = public.next().filter(|_| public.count() >= MAX_ORDERS / 2).unwrap_or(0);
        relink(&mut orders.remove(oldest), None, false, effects);
    }
}

/// Takes an erased shopper out of their orders. An arm's sums need each shopper's total, so the orders that count
/// in an experiment pass with their enrolments to an anonymous record, where a later refund still finds them.
pub fn erase(
    orders: Vec<Placed>,
    mut enrolments: Vec<Enrolment>,
    position: LogPosition,
    effects: &mut Effects,
) {
    let (enrolled, others): (Vec<Placed>, _) =
        orders.into_iter().partition(|placed| placed.enrolment.is_some());
    others.into_iter().for_each(|mut placed| relink(&mut placed, None, true, effects));
    let Some(first) = enrolled.first() else { return };
    let id = position.id(first.link);
    enrolments.retain(|it| enrolled.iter().any(|placed| placed.enrolment == Some(experiments::id_of(it))));
    let transfer = Transfer {
        id: EventHash(id),
        engagement: EngagementState { enrolments, ..EngagementState::default() },
        orders: enrolled,
        is_anonymous: true,
        ..Transfer::default()
    };
    // The id is no order's, so its key is free.
    effects.follow_ups.push((ShopperKey::of_order(id), Message::Transfer(transfer)));
}

/// Brings the history and the experiments in line with what is left of an order.
pub fn take_state(profile: &mut Profile, state: &OrderState, arrived: Time, effects: &mut Effects) {
    let found = profile.orders.iter().position(|it| it.link == state.link && it.version < state.version);
    let Some(index) = found else { return };
    let before = profile.orders[index];
    // A new report of an order from before an erasure must not tie that order to the shopper again.
    if !state.lines.is_empty() && erased_at(profile, before.origin) > Some(state.time) {
        relink(&mut profile.orders.remove(index), None, true, effects);
        let gone = OrderState { lines: Default::default(), is_whole: true, ..*state };
        return revise_history(profile, &before, &gone);
    }
    profile.orders[index] = Placed { version: state.version, credit: state.credit, ..before };
    profile.touched_at = profile.touched_at.max(arrived);
    if !profile.is_anonymous {
        revise_history(profile, &before, state);
    }
    let arms = experiments::credit(profile, &before, state.credit).into_iter().collect();
    effects.facts.extend(Fact::of_arms(arms, arrived));
}

fn revise_history(profile: &mut Profile, placed: &Placed, state: &OrderState) {
    let order = NonZeroU64::new(placed.order);
    let entries = &mut profile.history.entries;
    // An order whose payment has failed is gone from the history, and comes back if it is paid after all.
    if state.is_whole || entries.iter().all(|entry| entry.order != order) {
        let time = if state.is_whole { state.time } else { placed.time };
        let first = entries.iter().position(|entry| entry.order == order && entry.time == time);
        let stay_before = first.map(|first| entries[..first].iter().filter(|it| it.order != order).count());
        let sizes: HashMap<_, _> =
            entries.extract_if(.., |entry| entry.order == order).map(|it| (it.product, it.size)).collect();
        let entry = |&KeptUnits { product, units }: &KeptUnits| Entry {
            time,
            kind: EventKind::Purchase,
            product,
            quantity: units,
            origin: placed.origin,
            order,
            size: sizes.get(&product).copied().unwrap_or_default(),
        };
        let index = stay_before.unwrap_or_else(|| entries.partition_point(|entry| entry.time <= time));
        entries.splice(index..index, state.lines.iter().filter(|line| line.units > 0).map(entry));
    } else {
        let kept: HashMap<_, _> = state.lines.iter().map(|line| (line.product, line.units)).collect();
        entries.retain_mut(|entry| {
            if entry.order == order {
                entry.quantity = kept.get(&entry.product).copied().unwrap_or(entry.quantity);
            }
            entry.quantity > 0
        });
    }
    trim(profile);
    forget_unused_ids(profile);
}
