//! A shopper's part in experiments. Each change to their outcome leaves as a difference of sums,
//! which names no shopper.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

use vitrine_domain::Amount;
use vitrine_domain::engagement::experiment::{Assignment, Enrolment, Outcome, Sums};
use vitrine_domain::engagement::{Increment, IncrementKind};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::time::HOUR;

use super::measured_action::MeasuredAction;
use super::sales;

const MAX_ENROLMENTS: usize = 16;
/// How many orders an enrolment remembers. An older order stays counted, but can no longer be reversed.
const MAX_ORDERS: usize = 200;
/// How long after a visitor's last event their user's order can have overtaken the sign-in.
const SIGN_IN_DELAY: Duration = HOUR;

type Differences = Vec<(Assignment, Sums)>;

/// Applies an action and its `increments` to the shopper's enrolments. Imports enrol nobody and bring no new
/// order, but they can confirm or refund one that is counted.
pub fn count(profile: &mut Profile, measured: &MeasuredAction, increments: &[Increment]) -> Differences {
    let MeasuredAction { action, measurement, arrived, .. } = *measured;
    let running = measurement.experiment.filter(|_| action.origin != Origin::Import);
    let is_running = |assignment: &Assignment| Some(assignment.experiment) == running;
    let shown = measurement.showing.as_ref().and_then(|showing| showing.assignment).filter(is_running);
    let mut differences = Differences::new();
    if let Some(assignment) = shown.filter(|shown| !is_enrolled(profile, *shown)) {
        let outcome = Outcome::default();
        enrol(
            profile,
            Enrolment { assignment, since: action.time, seen_at: arrived, outcome, orders: Vec::new() },
        );
        differences.push((assignment, outcome.into()));
    }
    let enrolments = &mut profile.engagement.enrolments;
    let has_order = |it: &&mut Enrolment| action.order.is_some_and(|order| it.orders.contains(&order));
    if let Some(enrolment) = enrolments.iter_mut().find(has_order) {
        differences.extend(revise(enrolment, |enrolment| credit(&mut enrolment.outcome, increments)));
    } else if let Some(own) = enrolments.iter_mut().find(|it| is_running(&it.assignment)) {
        own.seen_at = arrived;
        differences.extend(revise(own, |own| {
            own.outcome.clicked |= shown.is_some() && action.kind != EventKind::Impression;
            if action.kind == EventKind::Purchase && action.time >= own.since {
                credit_new_order(own, action.order, increments);
            }
        }));
    }
    differences
}

/// A visitor's enrolment moves to their user and goes on. A user who has one already keeps it, and
/// the visitor's then changes only by refunds: merging the two would favour the larger arms.
///
/// Call it before the visitor's sales join the user's.
pub fn merge(user: &mut Profile, enrolments: &[Enrolment]) -> Differences {
    let mut differences = Differences::new();
    for mut enrolment in enrolments.iter().cloned() {
        if user.erased_at > Some(enrolment.since) {
            continue;
        }
        if !is_enrolled(user, enrolment.assignment) {
            let meanwhile = enrolment.since..=enrolment.seen_at + SIGN_IN_DELAY;
            let sales = user
                .engagement
                .sales
                .iter()
                .filter(|it| it.origin != Origin::Import && meanwhile.contains(&it.time));
            for order in sales.map(|sale| sale.order).collect::<BTreeSet<_>>() {
                let increments = sales::net_lines(&user.engagement, order);
                differences.extend(revise(&mut enrolment, |it| credit_new_order(it, order, &increments)));
            }
        }
        enrol(user, enrolment);
    }
    differences
}

fn is_enrolled(profile: &Profile, assignment: Assignment) -> bool {
    profile.engagement.enrolments.iter().any(|it| it.assignment.experiment == assignment.experiment)
}

fn enrol(profile: &mut Profile, enrolment: Enrolment) {
    let enrolments = &mut profile.engagement.enrolments;
    enrolments.push(enrolment);
    enrolments.sort_by_key(|it| Reverse(it.assignment.experiment));
    enrolments.truncate(MAX_ENROLMENTS);
    profile.history.assignment = enrolments.first().map(|it| it.assignment);
}

fn revise(enrolment: &mut Enrolment, change: impl FnOnce(&mut Enrolment)) -> Option<(Assignment, Sums)> {
    let before = enrolment.outcome;
    change(enrolment);
    let difference = Sums::from(enrolment.outcome).minus(before.into());
    (difference != Sums::default()).then_some((enrolment.assignment, difference))
}

/// Credits an order only if it is new. The confirmation of an order from before the enrolment adds no
/// checkout.
fn credit_new_order(enrolment: &mut Enrolment, order: Option<u64>, increments: &[Increment]) {
    let mut outcome = enrolment.outcome;
    credit(&mut outcome, increments);
    if outcome.orders > enrolment.outcome.orders && order.is_none_or(|it| !enrolment.orders.contains(&it)) {
        enrolment.outcome = outcome;
        enrolment.orders.extend(order);
        enrolment.orders.drain(..enrolment.orders.len().saturating_sub(MAX_ORDERS));
    }
}

/// Adds sales to an outcome. Untrusted revenue is capped as in rankings, or one visitor could decide an
/// experiment.
fn credit(outcome: &mut Outcome, increments: &[Increment]) {
    for increment in increments {
        if let IncrementKind::Sale { sold, capped, checkouts } = increment.kind {
            let revenue = if increment.origin.is_trusted() { sold.revenue } else { capped.revenue };
            outcome.orders += i64::from(checkouts);
            outcome.revenue = Amount(outcome.revenue.0.saturating_add(revenue.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::engagement::{Context, Day, Measurement, Showing};
    use vitrine_domain::shopper::event::EventKind::{Click, Impression, Purchase, Refund};
    use vitrine_domain::shopper::message::{Action, Message};
    use vitrine_domain::{ShopperKey, Time};

    use super::*;
    use crate::fold::tests::action;
    use crate::fold::{Effects, LogPosition, fold};

    const EXPERIMENT: Time = Time(7);

    /// Folds messages, and adds up what they say of two arms.
    #[derive(Default)]
    struct Shop {
        arms: [Sums; 2],
        offset: u64,
    }

    impl Shop {
        fn send(&mut self, profile: &mut Profile, message: Message) -> Effects {
            self.offset += 1;
            let position =
                LogPosition { partition: 0, offset: self.offset, arrived: action(Click, 2, &[]).time };
            let mut effects = Effects::default();
            fold(profile, &mut crate::fold::Archive::default(), &message, position, &mut effects);
            for (Assignment { arm, .. }, difference) in
                effects.facts.iter().flat_map(|it| it.increments.arms.clone())
            {
                self.arms[usize::from(arm)] = self.arms[usize::from(arm)].plus(difference);
            }
            effects
        }

        fn act(&mut self, profile: &mut Profile, action: Action) {
            self.send(profile, Message::Action(action));
        }

        fn sign_in(&mut self, visitor: &mut Profile) -> Message {
            let sign_in = Message::SignIn {
                user: ShopperKey([0; 16]),
                time: Time(0),
                event: None,
                up_to: vitrine_domain::shopper::event::Origin::Import,
            };
            self.send(visitor, sign_in).follow_ups.remove(0).1
        }
    }

    fn measurement(showing: Option<Showing>, experiment: Option<Time>) -> Option<Measurement> {
        Some(Measurement { day: Day(0), showing, cells: Vec::new(), experiment })
    }

    fn on_page(kind: EventKind, arm: u8) -> Action {
        let assignment = Some(Assignment { experiment: EXPERIMENT, arm });
        let showing = Showing { id: 1, context: Context::All, row: Some(0), assignment };
        Action { measurement: measurement(Some(showing), Some(EXPERIMENT)), ..action(kind, 1, &[]) }
    }

    /// Each product costs 50.
    fn order(kind: EventKind, id: u64, products: &[&str]) -> Action {
        let measurement = measurement(None, Some(EXPERIMENT));
        Action { order: Some(id), origin: Origin::Trusted, measurement, ..action(kind, 2, products) }
    }

    fn sums(clickers: i64, revenue: i128) -> Sums {
        Sums {
            shoppers: 1,
            clickers,
            buyers: (revenue > 0).into(),
            revenue,
            revenue_squares: revenue * revenue,
        }
    }

    #[test]
    fn a_shopper_counts_once_with_the_live_orders_that_follow_their_first_page() {
        let mut shop = Shop::default();
        let mut shopper = Profile::default();
        shop.act(&mut shopper, Action { origin: Origin::Public, ..order(Purchase, 1, &["early"]) });
        shop.act(&mut shopper, Action { origin: Origin::Import, ..on_page(Click, 1) });
        assert_eq!(shop.arms, [Sums::default(); 2]);

        for action in [
            on_page(Impression, 1),
            on_page(Click, 1),
            on_page(Click, 0),
            order(Purchase, 1, &["early"]),
            order(Purchase, 2, &["hat", "cap"]),
            order(Purchase, 2, &["hat", "cap"]),
            order(Purchase, 3, &["bag"]),
            Action { origin: Origin::Import, ..order(Purchase, 4, &["old"]) },
            Action { measurement: measurement(None, None), ..order(Purchase, 5, &["late"]) },
            order(Refund, 1, &[]),
        ] {
            shop.act(&mut shopper, action);
        }
        assert_eq!(shop.arms, [Sums::default(), sums(1, 150)]);

        shop.act(&mut shopper, Action { measurement: measurement(None, None), ..order(Refund, 2, &["cap"]) });
        assert_eq!(shop.arms[1], sums(1, 100));
        [2, 3].into_iter().for_each(|id| shop.act(&mut shopper, order(Refund, id, &[])));
        shop.send(&mut shopper, Message::Erase);
        assert_eq!(
            (shop.arms[1], shopper.history.assignment, shopper.engagement.enrolments),
            (sums(1, 0), None, vec![])
        );
    }

    #[test]
    fn a_sign_in_carries_the_arm_and_a_second_device_keeps_its_own_orders() {
        let mut shop = Shop::default();
        let [mut phone, mut laptop, mut user] = <[Profile; 3]>::default();
        shop.act(&mut phone, on_page(Impression, 1));
        let transfer = shop.sign_in(&mut phone);
        shop.act(&mut user, order(Purchase, 1, &["overtakes the transfer"]));
        shop.send(&mut user, transfer.clone());
        shop.send(&mut user, transfer);
        assert_eq!(shop.arms[1], sums(0, 50));

        shop.act(&mut laptop, on_page(Impression, 0));
        shop.act(&mut laptop, order(Purchase, 2, &["hat", "cap"]));
        let transfer = shop.sign_in(&mut laptop);
        shop.send(&mut user, transfer);
        shop.act(&mut user, order(Purchase, 3, &["bag"]));
        shop.act(&mut user, order(Refund, 2, &["cap"]));

        assert_eq!(shop.arms, [sums(0, 50), sums(0, 100)]);
        assert_eq!(user.history.assignment, Some(Assignment { experiment: EXPERIMENT, arm: 1 }));
    }
}
