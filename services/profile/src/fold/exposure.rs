//! Impressions and clicks: counting each once, and noting what a shopper passes over.

use std::cmp::Reverse;

use foldhash::HashSet;
use vitrine_domain::engagement::{Cell, EngagementState, Increment, IncrementKind, Slot, TOKEN_LIFE};
use vitrine_domain::shopper::event::{EventKind, Few};
use vitrine_domain::shopper::message::Action;
use vitrine_domain::shopper::profile::{PassedOver, VISIT};
use vitrine_domain::time::DAY;
use vitrine_domain::{Subject, Time, keep_best};
use xxhash_rust::xxh3::xxh3_64;

use super::measured_action::MeasuredAction;

/// The most exposure hashes in a profile. Past half of them, the shopper stops counting in rankings, and the
/// rest only detect repeats.
pub const MAX_EXPOSURE_HASHES: usize = 2_000;
const KEPT_FOR_CLICKS: usize = 200;
/// The most passed-over cards in a profile. It is small because every page decodes them.
const MAX_PASSED_OVER: usize = 120;

/// Counts each impression or click once for each showing. Rankings take it once a day for each subject.
pub fn count(engagement: &mut EngagementState, measured: &MeasuredAction) -> Few<Increment> {
    let MeasuredAction { action, measurement, arrived, .. } = *measured;
    if measurement.cells.is_empty() {
        return Few::new();
    }
    engagement.exposure_hashes.retain(|_, until| *until > arrived);
    let is_impression = action.kind == EventKind::Impression;
    // A caller without a key does not choose the day.
    let clock = if action.origin.is_trusted() { action.time } else { arrived };
    let day = clock.since(Time(0)).as_secs() / DAY.as_secs();
    let mut increments = Few::with_capacity(measurement.cells.len());
    for Cell { subject, position, listed, is_excess } in measurement.cells.iter().copied() {
        if let Some(showing) = &measurement.showing {
            let hash = exposure_hash(subject, is_impression, showing.id);
            if engagement.exposure_hashes.contains_key(&hash) {
                continue;
            }
            if engagement.exposure_hashes.len()
                < MAX_EXPOSURE_HASHES - if is_impression { KEPT_FOR_CLICKS } else { 0 }
            {
                engagement.exposure_hashes.insert(hash, arrived + TOKEN_LIFE);
            }
        }
        let affects_ranking = !is_excess
            && engagement.exposure_hashes.len() < MAX_EXPOSURE_HASHES / 2
            && engagement
                .exposure_hashes
                .insert(exposure_hash(subject, is_impression, day), arrived + DAY)
                .is_none();
        let slot = Slot { row: measurement.showing.as_ref().and_then(|showing| showing.row), position };
        let kind = if is_impression { IncrementKind::Impression(slot) } else { IncrementKind::Click(slot) };
        increments.push(measured.increment(subject, listed, kind, affects_ranking));
    }
    increments
}

/// Hashes an impression or a click. `scope` is a showing's id, or a day.
fn exposure_hash(subject: Subject, is_impression: bool, scope: u64) -> u64 {
    let (id, is_card) = match subject {
        Subject::Product(product) => (product.0, false),
        Subject::Card(card) => (card.0, true),
    };
    xxh3_64([id, is_card.into(), is_impression.into(), scope].map(u64::to_le_bytes).as_flattened())
}

pub fn record_passed_over(passed_over: &mut Vec<PassedOver>, measured: &MeasuredAction) {
    let MeasuredAction { action, measurement, .. } = *measured;
    let cells = measurement.cells.iter().map(|cell| cell.subject);
    if action.kind != EventKind::Impression {
        return clear_passed_over(passed_over, action, &measurement.cells);
    }
    // To scroll past a product in a long listing says little.
    if measurement.showing.as_ref().is_some_and(|showing| showing.row.is_none()) {
        return;
    }
    passed_over.retain(|passed| action.time.since(passed.shown_at) < PassedOver::FORGOTTEN_AFTER);
    for subject in cells.take(MAX_PASSED_OVER) {
        match passed_over.iter_mut().find(|passed| passed.subject == subject) {
            Some(passed) => {
                let is_another_visit = action.time.since(passed.shown_at) > VISIT;
                passed.visits = passed.visits.saturating_add(is_another_visit.into());
                passed.shown_at = passed.shown_at.max(action.time);
            }
            None => passed_over.push(PassedOver { subject, visits: 1, shown_at: action.time }),
        }
    }
    trim(passed_over);
}

/// Forgets that the shopper has passed over what they now act on.
pub fn clear_passed_over(passed_over: &mut Vec<PassedOver>, action: &Action, cells: &[Cell]) {
    if !passed_over.is_empty() {
        let products = action.lines.iter().map(|line| Subject::Product(line.product));
        let acted_on: HashSet<Subject> = cells.iter().map(|cell| cell.subject).chain(products).collect();
        passed_over.retain(|passed| !acted_on.contains(&passed.subject));
    }
}

pub fn merge_passed_over<'a>(
    passed_over: &mut Vec<PassedOver>,
    others: impl Iterator<Item = &'a PassedOver>,
) {
    for other in others {
        if passed_over.iter().all(|passed| passed.subject != other.subject) {
            passed_over.push(*other);
        }
    }
    trim(passed_over);
}

fn trim(passed_over: &mut Vec<PassedOver>) {
    let order = |passed: &PassedOver| Reverse((passed.shown_at, passed.visits, passed.subject));
    keep_best(passed_over, MAX_PASSED_OVER, |a, b| order(a).cmp(&order(b)));
}
