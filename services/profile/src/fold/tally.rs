//! Derives counter increments from an action, and keeps the profile's engagement state.

use foldhash::HashMap;
use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::engagement::{ContextKey, Deed, KEPT_DAYS, Measurement, Tallies, Tally, Trail};
use vitrine_domain::shopper::event::{Action, EventKind, IdKind, Line};
use vitrine_domain::shopper::fact::{FactLine, Novelty};
use vitrine_domain::shopper::profile::{Profile, Transfer};
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Subject, Time};

use super::{experiments, exposure, sales};

/// An action that is known to be new, in a shop that records engagement.
pub struct MeasuredAction<'a> {
    pub action: &'a Action,
    pub measurement: &'a Measurement,
    pub context: Option<ContextKey>,
    pub arrived: Time,
    /// The first line of each product, for an action with too many lines to search.
    lines: Option<HashMap<ProductKey, &'a Line>>,
}

const FEW_LINES: usize = 16;

impl MeasuredAction<'_> {
    pub fn tally(&self, subject: Subject, listed: bool, deed: Deed, ranks: bool) -> Tally {
        let Action { time, origin, .. } = *self.action;
        let vouched = listed || origin.is_trusted();
        Tally {
            time,
            day: self.measurement.day,
            origin,
            subject,
            vouched,
            context: self.context,
            deed,
            ranks,
        }
    }

    pub fn line_of(&self, product: ProductKey) -> Option<&Line> {
        match &self.lines {
            Some(lines) => lines.get(&product).copied(),
            None => self.action.lines.iter().find(|line| line.product == product),
        }
    }

    pub fn is_listed(&self, product: ProductKey) -> bool {
        self.line_of(product).is_some_and(|line| !matches!(line.id_kind, IdKind::Unlisted(_)))
    }
}

/// Returns the action's increments. `lines` are those of its lines that have not been counted before.
pub fn of(profile: &mut Profile, action: &Action, lines: &[FactLine], arrived: Time) -> Tallies {
    let Some(measurement) = &action.measurement else { return Tallies::default() };
    let listing = measurement.showing.iter().map(|showing| &showing.context);
    let by_product = || action.lines.iter().rev().map(|line| (line.product, line)).collect();
    let measured = MeasuredAction {
        action,
        measurement,
        context: listing.clone().find_map(|it| it.key()),
        arrived,
        lines: (action.lines.len() > FEW_LINES).then(by_product),
    };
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
