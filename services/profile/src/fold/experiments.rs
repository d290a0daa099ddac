//! A shopper's part in experiments. Each change to their outcome leaves as a difference of sums,
//! which names no shopper.

use std::cmp::Reverse;
use std::time::Duration;

use vitrine_domain::engagement::experiment::{Assignment, Enrolment, Outcome, Sums};
use vitrine_domain::order::{EnrolmentId, Placed};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::message::Action;
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::time::HOUR;
use vitrine_domain::{Amount, Time};

use super::measured_action::MeasuredAction;

const MAX_ENROLMENTS: usize = 16;
/// How long after a visitor's last event their user's order can have overtaken the sign-in.
const SIGN_IN_DELAY: Duration = HOUR;

type Difference = (Assignment, Sums);

pub fn id_of(enrolment: &Enrolment) -> EnrolmentId {
    EnrolmentId { assignment: enrolment.assignment, since: enrolment.since }
}

/// Returns the start of the experiment that the action takes part in. Imports take part in none.
fn running(action: &Action) -> Option<Time> {
    action.measurement.as_ref()?.experiment.filter(|_| action.origin != Origin::Import)
}

/// Returns the shopper's own enrolment in that experiment, and notes that they have been seen in it.
fn visit<'a>(profile: &'a mut Profile, action: &Action, arrived: Time) -> Option<&'a mut Enrolment> {
    let running = running(action)?;
    let own = profile.engagement.enrolments.iter_mut().find(|it| it.assignment.experiment == running)?;
    own.seen_at = arrived;
    Some(own)
}

/// Applies an action that is not of an order to the shopper's enrolments.
pub fn count(profile: &mut Profile, measured: &MeasuredAction) -> Vec<Difference> {
    let MeasuredAction { action, measurement, arrived, .. } = *measured;
    let shown = measurement.showing.as_ref().and_then(|showing| showing.assignment);
    let shown = shown.filter(|assignment| Some(assignment.experiment) == running(action));
    let mut differences = Vec::new();
    if let Some(assignment) = shown.filter(|shown| !is_enrolled(profile, *shown)) {
        let outcome = Outcome::default();
        enrol(
            profile,
            Enrolment { assignment, since: action.time, seen_at: arrived, outcome, orders: Vec::new() },
        );
        differences.push((assignment, outcome.into()));
    }
    if let Some(own) = visit(profile, action, arrived) {
        let is_click = shown.is_some() && action.kind != EventKind::Impression;
        differences.extend(revise(own, |outcome| outcome.clicked |= is_click));
    }
    differences
}

/// Returns the enrolment that a purchase may count for.
pub fn enrolment_for_order(profile: &mut Profile, action: &Action, arrived: Time) -> Option<EnrolmentId> {
    visit(profile, action, arrived).filter(|own| action.time >= own.since).map(|own| id_of(own))
}

/// Replaces what an order adds to its enrolment's outcome.
pub fn credit(profile: &mut Profile, placed: &Placed, credit: Option<Amount>) -> Option<Difference> {
    let enrolment =
        profile.engagement.enrolments.iter_mut().find(|it| Some(id_of(it)) == placed.enrolment)?;
    revise(enrolment, |outcome| {
        let revenue = |credit: Option<Amount>| credit.unwrap_or_default().0;
        outcome.orders += i64::from(credit.is_some()) - i64::from(placed.credit.is_some());
        outcome.revenue = Amount(outcome.revenue.0.saturating_add(revenue(credit) - revenue(placed.credit)));
    })
}

/// A visitor's enrolment moves to their user and goes on. A user who has one already keeps it, and
/// the visitor's then changes only by refunds: merging the two would favour the larger arms.
///
/// Call it before the visitor's orders join the user's. It returns the indexes of the user's orders that have
/// overtaken the sign-in, and so join an enrolment.
pub fn merge<'a>(user: &mut Profile, enrolments: impl Iterator<Item = &'a Enrolment>) -> Vec<usize> {
    let mut joined = Vec::new();
    for enrolment in enrolments {
        if !is_enrolled(user, enrolment.assignment) {
            let meanwhile = enrolment.since..=enrolment.seen_at + SIGN_IN_DELAY;
            for (index, placed) in user.orders.iter_mut().enumerate() {
                if placed.enrolment.is_none()
                    && placed.origin != Origin::Import
                    && meanwhile.contains(&placed.time)
                {
                    placed.enrolment = Some(id_of(enrolment));
                    joined.push(index);
                }
            }
        }
        enrol(user, enrolment.clone());
    }
    joined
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

fn revise(enrolment: &mut Enrolment, change: impl FnOnce(&mut Outcome)) -> Option<Difference> {
    let before = enrolment.outcome;
    change(&mut enrolment.outcome);
    let difference = Sums::from(enrolment.outcome).minus(before.into());
    (difference != Sums::default()).then_some((enrolment.assignment, difference))
}

#[cfg(test)]
mod tests {
    use vitrine_domain::engagement::{Context, Day, Measurement, Showing};
    use vitrine_domain::shopper::event::EventKind::{Click, Impression, Purchase, Refund};
    use vitrine_domain::shopper::message::Message;

    use super::*;
    use crate::fold::tests::{Store, action, key};

    const EXPERIMENT: Time = Time(7);

    /// Adds up what the facts say of two arms.
    fn arms(store: &Store) -> [Sums; 2] {
        let mut arms = [Sums::default(); 2];
        for (Assignment { arm, .. }, difference) in store.facts.iter().flat_map(|it| &it.increments.arms) {
            arms[usize::from(*arm)] = arms[usize::from(*arm)].plus(*difference);
        }
        arms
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
        let mut store = Store::default();
        store.act(1, Action { origin: Origin::Public, ..order(Purchase, 1, &["early"]) });
        store.act(1, Action { origin: Origin::Import, ..on_page(Click, 1) });
        assert_eq!(arms(&store), [Sums::default(); 2]);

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
            store.act(1, action);
        }
        assert_eq!(arms(&store), [Sums::default(), sums(1, 150)]);

        store.act(9, Action { measurement: measurement(None, None), ..order(Refund, 2, &["cap"]) });
        assert_eq!(arms(&store)[1], sums(1, 100));
        store.send(key(1), Message::Erase, action(Click, 3, &[]).time);
        assert_eq!(store.records[&key(1)].engagement.enrolments, []);
        for (id, left) in [(2, 50), (3, 0)] {
            store.act(9, order(Refund, id, &[]));
            assert_eq!(arms(&store)[1], sums(1, left));
        }
    }

    #[test]
    fn a_sign_in_carries_the_arm_and_a_second_device_keeps_its_own_orders() {
        let mut store = Store::default();
        let [phone, laptop, user] = [1, 2, 3];
        let now = action(Click, 2, &[]).time;
        let sign_in = Message::SignIn { user: key(user), time: now, event: None, up_to: Origin::Import };
        store.act(phone, on_page(Impression, 1));
        let (_, transfer) = store.send_alone(key(phone), &sign_in, now).remove(0);
        store.act(user, order(Purchase, 1, &["overtakes the transfer"]));
        store.send(key(user), transfer, now);
        assert_eq!(arms(&store)[1], sums(0, 50));

        store.act(laptop, on_page(Impression, 0));
        store.act(laptop, order(Purchase, 2, &["hat", "cap"]));
        store.send(key(laptop), sign_in, now);
        store.act(user, order(Purchase, 3, &["bag"]));
        store.act(user, order(Refund, 2, &["cap"]));

        assert_eq!(arms(&store), [sums(0, 50), sums(0, 100)]);
        assert_eq!(
            store.records[&key(user)].history.assignment,
            Some(Assignment { experiment: EXPERIMENT, arm: 1 })
        );
    }
}
