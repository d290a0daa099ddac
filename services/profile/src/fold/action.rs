//! Folding in a view, cart, impression or click, and the steps that an order shares with them.

use std::num::NonZeroU64;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use vitrine_domain::catalog::size::Size;
use vitrine_domain::shopper::event::{Few, Origin};
use vitrine_domain::shopper::fact::{Fact, FactLine, Novelty};
use vitrine_domain::shopper::lookback::{novelty, preceding};
use vitrine_domain::shopper::message::{Action, IdKind, Line};
use vitrine_domain::shopper::profile::{Entry, EventHash, Profile};
use vitrine_domain::time::HOUR;
use vitrine_domain::{ProductKey, Time};

use super::dedup::{self, Archive, Kind, Seen, event_hash, line_hashes};
use super::engagement;
use super::history::trim;
use super::position::LogPosition;

/// A caller without a key could claim a new day for each repeat, so a repeat older than this does not count
/// in rankings.
const BACKDATED: Duration = HOUR;
/// An export names the rest of an event's unlisted products by their hashes, which keeps a fact within a record.
const UNLISTED_IDS_PER_FACT: usize = 500;

type NewHashes = SmallVec<[EventHash; 2]>;

pub fn apply(
    profile: &mut Profile,
    archive: &mut Archive,
    action: &Action,
    position: LogPosition,
) -> Option<Fact> {
    if precedes_erasure(profile, action) {
        return dropped("erased");
    }
    if precedes_floor(profile, action) {
        return dropped("duplicate");
    }
    let seen = seen(profile, archive, action);
    let has_lines = action.kind.intent() > 0.0;
    let mut new_hashes = NewHashes::new();
    let mut fact = Fact::new(action.kind, action.time, action.origin);
    let is_new_line = |line: &&Line| {
        let hashes = || line_hashes(Kind::Event, action.event, line);
        let is_new = !hashes().any(|hash| seen.contains(hash));
        new_hashes.extend(hashes().filter(|_| is_new));
        is_new
    };
    let new_lines = action.lines.iter().filter(is_new_line);
    fact.lines = summed(new_lines, &profile.history.entries, action, position.arrived);
    if fact.lines.is_empty() && (has_lines || !is_new(&seen, action, &mut new_hashes)) {
        return dropped("duplicate");
    }
    fact.increments = engagement::increments(profile, action, &fact.lines, position.arrived);
    fact.increments.market = action.market.clone();
    fact.shopper = Some(position.shopper);
    remember(profile, archive, action, new_hashes, position.arrived);
    if has_lines {
        fact.preceded_by = preceding(&profile.history.entries, &fact);
        fact.unlisted = unlisted_ids(action);
        append_to_history(profile, action, &fact.lines, None);
    }
    Some(fact)
}

/// Returns when the shopper's events of this origin were last erased.
pub fn erased_at(profile: &Profile, origin: Origin) -> Option<Time> {
    profile.erased_at.filter(|_| profile.erased_up_to.is_none_or(|up_to| origin <= up_to))
}

pub fn precedes_erasure(profile: &Profile, action: &Action) -> bool {
    // A future-dated line is stamped anew by each import, so its time says nothing.
    erased_at(profile, action.origin)
        .is_some_and(|erased| action.time < erased || (action.origin == Origin::Import && action.clamped))
}

pub fn precedes_floor(profile: &Profile, action: &Action) -> bool {
    action.origin == Origin::Import && profile.seen_events.floor > Some(action.time)
}

pub fn seen<'a>(profile: &'a Profile, archive: &'a Archive, action: &Action) -> Seen<'a> {
    Seen::new(&profile.seen_events, (action.origin == Origin::Import).then_some(archive), action.lines.len())
}

pub fn dropped<T>(reason: &'static str) -> Option<T> {
    metrics::counter!("vitrine_events_dropped_total", "reason" => reason).increment(1);
    None
}

/// Sums the lines of each product, and judges its novelty by the `earlier` entries.
pub fn summed<'a>(
    lines: impl Iterator<Item = &'a Line>,
    earlier: &[Entry],
    action: &Action,
    arrived: Time,
) -> Few<FactLine> {
    let is_backdated = action.origin == Origin::Public && arrived.since(action.time) > BACKDATED;
    let mut sums: Few<FactLine> = Few::with_capacity(action.lines.len());
    let mut indexes: HashMap<ProductKey, usize> = HashMap::default();
    for line in lines {
        // Most actions have one line, which needs no map.
        let index =
            if action.lines.len() > 1 { *indexes.entry(line.product).or_insert(sums.len()) } else { 0 };
        if let Some(same) = sums.get_mut(index) {
            same.units = same.units.saturating_add(line.quantity);
            continue;
        }
        let novelty = match novelty(earlier, action.kind, action.time, line.product) {
            _ if line.is_excess => Novelty::Excess,
            Novelty::Again if is_backdated => Novelty::SameDay,
            novelty => novelty,
        };
        sums.push(FactLine { product: line.product, units: line.quantity, novelty });
    }
    sums
}

/// An event without lines is new or a repeat as a whole.
fn is_new(seen: &Seen, action: &Action, new_hashes: &mut NewHashes) -> bool {
    let hash = action.event.map(|event| event_hash(Kind::Event, event, action.kind as u64));
    new_hashes.extend(hash);
    hash.is_none_or(|hash| !seen.contains(hash))
}

/// Notes that the action has been counted.
pub fn remember(
    profile: &mut Profile,
    archive: &mut Archive,
    action: &Action,
    hashes: impl IntoIterator<Item = EventHash>,
    arrived: Time,
) {
    profile.seen_events.imported |= action.origin == Origin::Import;
    // What only a browser has reported is in no file that the shop could import.
    let may_be_imported = profile.seen_events.imported || profile.is_user || action.origin.is_trusted();
    dedup::keep(&mut profile.seen_events, hashes, may_be_imported.then_some(archive));
    profile.touched_at = profile.touched_at.max(arrived);
    profile.is_user |= action.signed_in;
}

pub fn append_to_history(
    profile: &mut Profile,
    action: &Action,
    lines: &[FactLine],
    order: Option<NonZeroU64>,
) {
    let Action { time, kind, origin, .. } = *action;
    let sized = action.lines.iter().filter(|line| line.size != Size::default());
    let sizes: HashMap<ProductKey, Size> = sized.map(|line| (line.product, line.size)).collect();
    let entry = |line: &FactLine| {
        let size = sizes.get(&line.product).copied().unwrap_or_default();
        Entry { time, kind, product: line.product, quantity: line.units, origin, order, size }
    };
    let index = profile.history.entries.partition_point(|entry| entry.time <= time);
    profile.history.entries.splice(index..index, lines.iter().map(entry));
    remember_unlisted_ids(profile, action, lines);
    trim(profile);
}

fn unlisted_lines(action: &Action) -> impl Iterator<Item = (&str, ProductKey)> {
    action.lines.iter().filter_map(|line| match &line.id_kind {
        IdKind::Unlisted(id) => Some((id.as_str(), line.product)),
        IdKind::OwnId | IdKind::Alias(_) => None,
    })
}

pub fn unlisted_ids(action: &Action) -> Vec<String> {
    unlisted_lines(action).take(UNLISTED_IDS_PER_FACT).map(|(id, _)| id.into()).collect()
}

fn remember_unlisted_ids(profile: &mut Profile, action: &Action, lines: &[FactLine]) {
    let mut new: HashMap<&str, ProductKey> = unlisted_lines(action).collect();
    if new.is_empty() {
        return;
    }
    for known in &profile.unlisted {
        new.remove(known.as_str());
    }
    let counted: HashSet<ProductKey> = lines.iter().map(|line| line.product).collect();
    let mut new: Vec<&str> =
        new.into_iter().filter(|(_, key)| counted.contains(key)).map(|(id, _)| id).collect();
    new.sort_unstable();
    profile.unlisted.extend(new.into_iter().map(String::from));
}
