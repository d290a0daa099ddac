//! Format 1 kept a shopper's recent orders in their profile. They pass to the ledger when the profile next changes,
//! or when the daily sweep comes by.

use std::collections::BTreeMap;
use std::mem::take;
use std::num::NonZeroU64;

use vitrine_domain::order::{Order, OrderMessage, Placed};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::Profile;

use super::position::LogPosition;
use super::{Effects, experiments, ledger, links};

pub fn is_due(profile: &Profile) -> bool {
    !profile.engagement.sales.is_empty() || !profile.engagement.reversals.is_empty()
}

pub fn hand_over(profile: &mut Profile, position: LogPosition, effects: &mut Effects) {
    if !is_due(profile) {
        return;
    }
    let mut messages: BTreeMap<u64, OrderMessage> = BTreeMap::new();
    let new = |order| OrderMessage { is_adoption: true, ..OrderMessage::new(order, EventKind::Purchase) };
    for mut sale in take(&mut profile.engagement.sales) {
        let Some(order) = sale.order.take() else { continue };
        sale.revised_at = sale.time;
        messages.entry(order).or_insert_with(|| new(order)).sales.push(sale);
    }
    for reversal in take(&mut profile.engagement.reversals) {
        messages.entry(reversal.order).or_insert_with(|| new(reversal.order)).reversals.push(reversal);
    }
    for (order, mut message) in messages {
        let link = position.id(!order);
        for reversal in &mut message.reversals {
            reversal.event = link;
            reversal.refund = link;
            reversal.link = (!reversal.origin.is_trusted()).then_some(link);
        }
        let enrolment = profile.engagement.enrolments.iter().find(|it| it.orders.contains(&order));
        let placed = Placed {
            link,
            order,
            moves: 0,
            time: message.sales.first().map_or(position.arrived, |sale| sale.time),
            origin: message.sales.iter().map(|sale| sale.origin).max().unwrap_or(Origin::Public),
            version: 0,
            enrolment: enrolment.map(experiments::id_of),
            credit: enrolment.and_then(|_| ledger::credit_in_format_1(&message, link)),
        };
        mark_entries(profile, &message);
        profile.orders.push(placed);
        message.link = Some(links::link(&placed, Some(position.shopper), false));
        effects.tell_ledger(message);
    }
    profile.engagement.enrolments.iter_mut().for_each(|enrolment| enrolment.orders.clear());
}

/// Returns the orders that have yet to pass to the ledger.
pub fn orders_in_format_1(profile: &Profile) -> impl Iterator<Item = Order> {
    let mut orders: BTreeMap<Option<u64>, Order> = BTreeMap::new();
    for sale in &profile.engagement.sales {
        orders.entry(sale.order).or_default().confirmed.push(*sale);
    }
    for reversal in &profile.engagement.reversals {
        orders.entry(Some(reversal.order)).or_default().reversals.push(*reversal);
    }
    orders.into_values()
}

/// Format 1's entries do not name their order. A confirmed line has the server's time, and its entry the browser's.
fn mark_entries(profile: &mut Profile, message: &OrderMessage) {
    for sale in &message.sales {
        let unmarked = profile.history.entries.iter_mut().filter(|entry| {
            entry.kind == EventKind::Purchase && entry.product == sale.product && entry.order.is_none()
        });
        if let Some(entry) = unmarked.min_by_key(|entry| entry.time.0.abs_diff(sale.time.0)) {
            entry.order = NonZeroU64::new(message.order);
        }
    }
}
