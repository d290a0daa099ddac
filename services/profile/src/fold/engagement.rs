//! Derives counter increments from an action, and keeps the profile's engagement state.

use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::engagement::{EngagementState, IncrementKind, Increments, KEPT_DAYS};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::fact::{FactLine, Novelty};
use vitrine_domain::shopper::message::Action;
use vitrine_domain::shopper::profile::{Profile, Transfer};
use vitrine_domain::time::days;
use vitrine_domain::{Subject, Time};

use super::measured_action::MeasuredAction;
use super::{experiments, exposure, sales};

/// Returns the action's increments. `lines` are those of its lines that have not been counted before.
pub fn increments(profile: &mut Profile, action: &Action, lines: &[FactLine], arrived: Time) -> Increments {
    let Some(measurement) = &action.measurement else { return Increments::default() };
    let listing = measurement.showing.iter().map(|showing| &showing.context);
    let measured = MeasuredAction::new(action, measurement, arrived);
    let mut increments = exposure::count(&mut profile.engagement, &measured);
    exposure::record_passed_over(&mut profile.history.passed_over, &measured);
    let each_line = |kind| {
        let measured = &measured;
        lines.iter().map(move |FactLine { product, novelty, .. }| {
            measured.increment(
                Subject::Product(*product),
                measured.is_listed(*product),
                kind,
                *novelty != Novelty::SameDay,
            )
        })
    };
    match action.kind {
        EventKind::View => increments.extend(each_line(IncrementKind::View)),
        EventKind::AddToCart => {
            increments.extend(each_line(IncrementKind::AddToCart));
            sales::record_adds(&mut profile.engagement, &measured, lines);
        }
        EventKind::Purchase => {
            increments = sales::place_order(&mut profile.engagement, &measured, lines).into()
        }
        EventKind::Cancel | EventKind::Refund => {
            increments = sales::reverse_order(&mut profile.engagement, action).into()
        }
        EventKind::Impression | EventKind::Click | EventKind::SignIn => {}
    }
    let arms = experiments::count(profile, &measured, &increments);
    Increments { lines: increments, contexts: listing.cloned().collect(), arms }
}

/// Merges a visitor's engagement into the user's, so that an order placed after signing in is credited to
/// what the visitor did.
pub fn merge(user: &mut Profile, transfer: &Transfer) {
    let erased_at = user.erased_at;
    let EngagementState { exposure_hashes, cart_notes, sales, reversals, .. } = &transfer.engagement;
    let is_kept = |time: Time| erased_at <= Some(time);
    let engagement = &mut user.engagement;
    engagement.exposure_hashes.extend(
        exposure_hashes
            .iter()
            .take(exposure::MAX_EXPOSURE_HASHES.saturating_sub(engagement.exposure_hashes.len())),
    );
    cart_notes
        .iter()
        .filter(|note| is_kept(note.time))
        .for_each(|note| sales::add_cart_note(engagement, *note));
    engagement.sales.extend(sales.iter().filter(|sale| is_kept(sale.time)));
    engagement.reversals.extend(reversals.iter().filter(|reversal| is_kept(reversal.time)));
    sales::trim(engagement);
    let passed_over = transfer.history.passed_over.iter().filter(|passed| is_kept(passed.shown_at));
    exposure::merge_passed_over(&mut user.history.passed_over, passed_over);
}

/// Whether [`expire`] has anything to do.
pub fn has_expired_parts(profile: &Profile, now: Time) -> bool {
    !profile.history.passed_over.is_empty() || unexpired(&profile.engagement, now) != profile.engagement
}

/// Drops the expired engagement state of a shopper who has long been away.
pub fn expire(profile: &mut Profile, now: Time) {
    profile.history.passed_over.clear();
    profile.engagement = unexpired(&profile.engagement, now);
    profile.history.assignment = profile.engagement.enrolments.first().map(|enrolment| enrolment.assignment);
}

fn unexpired(engagement: &EngagementState, now: Time) -> EngagementState {
    let mut unexpired = EngagementState {
        sales: engagement.sales.clone(),
        reversals: engagement.reversals.clone(),
        ..EngagementState::default()
    };
    sales::drop_closed(&mut unexpired, now);
    let is_recent = |enrolment: &&Enrolment| now.since(enrolment.seen_at) <= days(KEPT_DAYS as u64);
    unexpired.enrolments = engagement.enrolments.iter().filter(is_recent).cloned().collect();
    unexpired
}
