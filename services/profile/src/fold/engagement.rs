//! Derives counter increments from an action, and keeps the profile's engagement state.

use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::engagement::{CartNote, EngagementState, IncrementKind, Increments, LISTING_DAYS};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::fact::{FactLine, Novelty};
use vitrine_domain::shopper::message::Action;
use vitrine_domain::shopper::profile::{Profile, Transfer};
use vitrine_domain::time::days;
use vitrine_domain::{Subject, Time};

use super::measured_action::MeasuredAction;
use super::{cart_notes, experiments, exposure};

/// Returns the increments of an action that is not of an order. `lines` are those that have not been counted
/// before.
pub fn increments(profile: &mut Profile, action: &Action, lines: &[FactLine], arrived: Time) -> Increments {
    let Some(measurement) = &action.measurement else { return Increments::default() };
    let listing = measurement.showing.iter().map(|showing| &showing.context);
    let measured = MeasuredAction::new(action, measurement, arrived);
    let mut increments = exposure::count(&mut profile.engagement, &measured);
    exposure::record_passed_over(&mut profile.history.passed_over, &measured);
    let is_add = action.kind == EventKind::AddToCart;
    for &FactLine { product, novelty, .. } in lines {
        let kind = if is_add { IncrementKind::AddToCart } else { IncrementKind::View };
        let affects_ranking = matches!(novelty, Novelty::First | Novelty::Again);
        let listed = measured.is_listed(product);
        increments.push(measured.increment(Subject::Product(product), listed, kind, affects_ranking));
        if let Some(context) = measured.context.filter(|_| is_add) {
            cart_notes::add(&mut profile.engagement, CartNote { product, context, time: action.time });
        }
    }
    let arms = experiments::count(profile, &measured);
    Increments { lines: increments, contexts: listing.cloned().collect(), arms, ..Increments::default() }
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
    cart_notes.iter().filter(|note| is_kept(note.time)).for_each(|note| cart_notes::add(engagement, *note));
    engagement.sales.extend(sales.iter().filter(|sale| is_kept(sale.time)));
    engagement.reversals.extend(reversals.iter().filter(|reversal| is_kept(reversal.time)));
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
    let is_recent = |enrolment: &&Enrolment| now.since(enrolment.seen_at) <= days(LISTING_DAYS as u64);
    let enrolments = engagement.enrolments.iter().filter(is_recent).cloned().collect();
    EngagementState { enrolments, ..EngagementState::default() }
}
