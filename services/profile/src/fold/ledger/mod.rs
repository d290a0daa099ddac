//! The ledger's fold: one order's record takes a message, and rankings, reports and buyers get the difference.

mod copies;
mod facts;
mod lines;
mod markets;
mod merge;
mod reversals;
mod revisions;
mod standing;
mod variants;

use std::time::Duration;

use vitrine_domain::engagement::{Increments, KEPT_DAYS, LISTING_DAYS, Sold};
use vitrine_domain::order::{Order, OrderMessage, OrderState, Placed, Reversal, Sale};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::market::rate_of;
use vitrine_domain::shopper::message::Message;
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::time::days;
use vitrine_domain::{Amount, Time};

pub use self::markets::rate_for;
use self::standing::Standing;
use super::Effects;

const RETENTION: Duration = days(KEPT_DAYS as u64);
/// Anybody can make up orders, so those that no trusted caller has named go sooner.
const UNCONFIRMED_RETENTION: Duration = days(LISTING_DAYS as u64);

pub fn apply(record: &mut Profile, message: &OrderMessage, arrived: Time, effects: &mut Effects) {
    let order = record.order.get_or_insert_default();
    if message.is_adoption
        && order.buyers.iter().any(|it| it.is_adopted && Some(it.link.id) == link_id(message))
    {
        return;
    }
    let is_new = order.version == 0;
    let before = Standing::of(order);
    let states_before: Vec<_> = order.buyers.iter().map(|buyer| before.state_for(buyer, order)).collect();
    merge::take(order, message);
    pass_on(order, effects);
    order.version = (order.version + 1).max(arrived.0 as u64);
    let after = Standing::of(order);
    for (index, buyer) in order.buyers.iter().enumerate() {
        let Some(shopper) = buyer.link.shopper else { continue };
        // A profile has put its own report in its history, which is all there is to say of most orders.
        if is_new && !buyer.link.is_enrolled && message.reversals.is_empty() && !message.sales.is_empty() {
            continue;
        }
        let state = after.state_for(buyer, order);
        if Some(buyer.link.id) == link_id(message) || states_before.get(index) != Some(&state) {
            effects
                .follow_ups
                .push((shopper, Message::OrderState(OrderState { version: order.version, ..state })));
        }
    }
    if !message.is_counted {
        let adopted =
            link_id(message).filter(|_| message.is_adoption).map(|id| Standing::in_format_1(message, id));
        effects.facts.extend(facts::difference([Some(before), adopted], &after, order, message));
    }
    if message.kind != EventKind::SignIn {
        record.touched_at = record.touched_at.max(arrived);
    }
}

fn link_id(message: &OrderMessage) -> Option<u64> {
    message.link.map(|link| link.id)
}

fn pass_on(order: &mut Order, effects: &mut Effects) {
    let Some(other) = order.same_as else { return };
    let trusted = order.reversals.extract_if(.., |reversal| reversal.link.is_none());
    let reversals: Vec<Reversal> = trusted.map(|reversal| Reversal { order: other, ..reversal }).collect();
    if !reversals.is_empty() {
        effects.tell_ledger(OrderMessage { reversals, ..OrderMessage::new(other, EventKind::Refund) });
    }
}

/// Returns the lines that the order now goes by, before its reversals.
pub fn lines_of(order: &Order) -> Vec<Sale> {
    Standing::of(order).lines.into_iter().map(|line| line.sale).collect()
}

/// Returns what is left of each line of a shopper's order, in the shop's currency, with the line's origin. A buyer
/// without a key may have guessed the order's id, and so gets only their own report.
pub fn kept_by(placed: Option<&Placed>, order: &Order) -> Vec<(Sold, Origin)> {
    let standing = match placed.filter(|placed| !placed.origin.is_trusted()) {
        Some(placed) => Standing::as_reported(order, placed.link),
        None => Standing::of(order),
    };
    let rate = placed.map_or_else(|| rate_of(&standing.market), |placed| rate_for(placed, order));
    standing.lines.into_iter().map(|line| (line.sold.converted(rate), line.sale.origin)).collect()
}

/// Returns what format 1 has added to an experiment's revenue for the order of an adoption.
pub fn credit_in_format_1(message: &OrderMessage, link: u64) -> Option<Amount> {
    Standing::in_format_1(message, link).credit()
}

pub fn has_expired(record: &Profile, now: Time) -> bool {
    record.order.as_ref().is_some_and(|order| {
        let is_trusted = !order.confirmed.is_empty()
            || order.is_unpaid
            || order.same_as.is_some()
            || order.reversals.iter().any(|reversal| reversal.link.is_none());
        now >= record.touched_at + if is_trusted { RETENTION } else { UNCONFIRMED_RETENTION }
    })
}

/// Forgets an expired order, which stays counted.
pub fn expire(record: &mut Profile, now: Time) -> Option<Fact> {
    let order = has_expired(record, now).then(|| record.order.take())??;
    let waiting_refunds = -Standing::of(&order).waiting_refunds;
    let increments = Increments { waiting_refunds, ..Increments::default() };
    (waiting_refunds != 0)
        .then(|| Fact { increments, ..Fact::new(EventKind::Refund, Time(0), Origin::Trusted) })
}
