//! Derives counter increments from an action, and keeps the profile's engagement state.

use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::engagement::{Deed, KEPT_DAYS, Tallies, Trail};
use vitrine_domain::shopper::event::{Action, EventKind};
use vitrine_domain::shopper::fact::{FactLine, Novelty};
use vitrine_domain::shopper::profile::{Profile, Transfer};
use vitrine_domain::time::days;
use vitrine_domain::{Subject, Time};

use super::measured_action::MeasuredAction;
use super::{experiments, exposure, sales};

/// Returns the action's increments. `lines` are those of its lines that have not been counted before.
pub fn of(profile: &mut Profile, action: &Action, lines: &[FactLine], arrived: Time) -> Tallies {
    let Some(measurement) = &action.measurement else { return Tallies::default() };
    let listing = measurement.showing.iter().map(|showing| &showing.context);
    let measured = MeasuredAction::new(action, measurement, arrived);
    let mut tallies = exposure::count(&mut profile.trail, &measured);
    exposure::record_passed_over(&mut profile.history.passed_over, &measured);
    let each_line = |deed| {
        let measured = &measured;
        lines.iter().map(move |FactLine { product, novelty, .. }| {
            measured.tally(
                Subject::Product(*product),
                measured.is_listed(*product),
                deed,
                *novelty != Novelty::SameDay,
            )
        })
    };
    match action.kind {
        EventKind::View => tallies.extend(each_line(Deed::View)),
        EventKind::AddToCart => {
            tallies.extend(each_line(Deed::AddToCart));
            sales::record_adds(&mut profile.trail, &measured, lines);
        }
        EventKind::Purchase => tallies = sales::place_order(&mut profile.trail, &measured, lines).into(),
        EventKind::Cancel | EventKind::Refund => {
            tallies = sales::reverse_order(&mut profile.trail, action).into()
        }
        EventKind::Impression | EventKind::Click | EventKind::SignIn => {}
    }
    let arms = experiments::count(profile, &measured, &tallies);
    Tallies { lines: tallies, contexts: listing.cloned().collect(), arms }
}

/// Merges a visitor's engagement into the user's, so that an order placed after signing in is credited to
/// what the visitor did.
pub fn merge(user: &mut Profile, transfer: &Transfer) {
    let erased_at = user.erased_at;
    let Trail { marks, notes, sales, reversals, .. } = &transfer.trail;
    let is_kept = |time: Time| erased_at <= Some(time);
    let trail = &mut user.trail;
    trail.marks.extend(marks.iter().take(exposure::MAX_EXPOSURE_HASHES.saturating_sub(trail.marks.len())));
    notes.iter().filter(|note| is_kept(note.time)).for_each(|note| sales::add_cart_note(trail, *note));
    trail.sales.extend(sales.iter().filter(|sale| is_kept(sale.time)));
    trail.reversals.extend(reversals.iter().filter(|reversal| is_kept(reversal.time)));
    sales::trim(trail);
    let passed_over = transfer.history.passed_over.iter().filter(|passed| is_kept(passed.shown_at));
    exposure::merge_passed_over(&mut user.history.passed_over, passed_over);
}

/// Whether [`expire`] has anything to do.
pub fn has_expired_parts(profile: &Profile, now: Time) -> bool {
    !profile.history.passed_over.is_empty() || unexpired(&profile.trail, now) != profile.trail
}

/// Drops the expired engagement state of a shopper who has long been away.
pub fn expire(profile: &mut Profile, now: Time) {
    profile.history.passed_over.clear();
    profile.trail = unexpired(&profile.trail, now);
    profile.history.assignment = profile.trail.enrolments.first().map(|enrolment| enrolment.assignment);
}

fn unexpired(trail: &Trail, now: Time) -> Trail {
    let mut unexpired =
        Trail { sales: trail.sales.clone(), reversals: trail.reversals.clone(), ..Trail::default() };
    sales::drop_closed(&mut unexpired, now);
    let is_recent = |enrolment: &&Enrolment| now.since(enrolment.seen_at) <= days(KEPT_DAYS as u64);
    unexpired.enrolments = trail.enrolments.iter().filter(is_recent).cloned().collect();
    unexpired
}
