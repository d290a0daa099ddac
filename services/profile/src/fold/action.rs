//! Folding in a view, cart, purchase, impression or click.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use vitrine_domain::engagement::Increments;
use vitrine_domain::shopper::event::{Few, Origin};
use vitrine_domain::shopper::fact::{Fact, FactLine, Novelty};
use vitrine_domain::shopper::lookback::{novelty, preceding};
use vitrine_domain::shopper::message::{Action, IdKind, Line};
use vitrine_domain::shopper::profile::{Entry, EventHash, Profile};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Amount, ProductKey, Time};

use super::dedup::{self, Archive, Kind, Seen, event_hash};
use super::engagement;
use super::history::trim;

/// A caller without a key could claim a new day for each repeat, so a repeat older than this does not count
/// in rankings.
const BACKDATED: Duration = HOUR;

type NewHashes = SmallVec<[EventHash; 2]>;

pub fn apply(profile: &mut Profile, archive: &mut Archive, action: &Action, arrived: Time) -> Option<Fact> {
    let imported = action.origin == Origin::Import;
    // A future-dated line is stamped anew by each import, so its time says nothing.
    let erased_at =
        profile.erased_at.filter(|_| profile.erased_up_to.is_none_or(|up_to| action.origin <= up_to));
    if erased_at.is_some_and(|erased| action.time < erased || (imported && action.clamped)) {
        return dropped("erased");
    }
    if imported && profile.seen_events.floor > Some(action.time) {
        return dropped("duplicate");
    }
    let seen = Seen::new(&profile.seen_events, imported.then_some(&*archive), action.lines.len());
    let has_lines = action.kind.intent() > 0.0;
    let mut new_hashes = NewHashes::new();
    let mut fact = Fact {
        kind: action.kind,
        time: action.time,
        origin: action.origin,
        lines: if has_lines { new_lines(profile, &seen, action, &mut new_hashes) } else { Few::new() },
        increments: Increments::default(),
        preceded_by: Default::default(),
    };
    if fact.lines.is_empty() && (has_lines || !is_new(&seen, action, &mut new_hashes)) {
        return dropped("duplicate");
    }
    if action.origin == Origin::Public && arrived.since(action.time) > BACKDATED {
        let repeats = fact.lines.iter_mut().filter(|line| line.novelty == Novelty::Again);
        repeats.for_each(|line| line.novelty = Novelty::SameDay);
    }
    fact.increments = engagement::increments(profile, action, &fact.lines, arrived);
    profile.seen_events.imported |= imported;
    // What only a browser has reported is in no file that the shop could import.
    let may_be_imported = profile.seen_events.imported || profile.is_user || action.origin.is_trusted();
    dedup::keep(&mut profile.seen_events, new_hashes, may_be_imported.then_some(archive));
    profile.touched_at = profile.touched_at.max(arrived);
    profile.is_user |= action.signed_in;
    if has_lines {
        fact.preceded_by = preceding(&profile.history.entries, &fact);
        append_to_history(profile, action, &fact);
    }
    Some(fact)
}

fn dropped(reason: &'static str) -> Option<Fact> {
    metrics::counter!("vitrine_events_dropped_total", "reason" => reason).increment(1);
    None
}

/// Returns the lines not counted before, with those of one product summed.
fn new_lines(profile: &Profile, seen: &Seen, action: &Action, new_hashes: &mut NewHashes) -> Few<FactLine> {
    let contains = |kind, id, line| line_hashes(kind, id, line).any(|hash| seen.contains(hash));
    let own_order = if action.origin.is_trusted() { Kind::Order } else { Kind::UntrustedOrder };
    let mut lines: Few<FactLine> = Few::with_capacity(action.lines.len());
    let mut indexes: HashMap<ProductKey, usize> = HashMap::default();
    for line in &action.lines {
        let seen_untrusted = contains(Kind::UntrustedOrder, action.order, line);
        let confirms = seen_untrusted && action.origin.is_trusted();
        if contains(Kind::Order, action.order, line)
            || ((seen_untrusted || contains(Kind::Event, action.event, line)) && !confirms)
        {
            continue;
        }
        new_hashes.extend(line_hashes(Kind::Event, action.event, line));
        new_hashes.extend(line_hashes(own_order, action.order, line));
        let total =
            |each: Option<Amount>| each.map(|each| Amount(each.0.saturating_mul(line.quantity.into())));
        let revenue = total(line.price);
        let cost = total(line.cost);
        // Most actions have one line, which needs no map.
        let index =
            if action.lines.len() > 1 { *indexes.entry(line.product).or_insert(lines.len()) } else { 0 };
        if let Some(same) = lines.get_mut(index) {
            let sum = |a: Option<Amount>, b: Option<Amount>| Some(Amount(a?.0.saturating_add(b?.0)));
            same.units = same.units.saturating_add(line.quantity);
            same.revenue = sum(same.revenue, revenue).or(same.revenue).or(revenue);
            same.cost = sum(same.cost, cost);
        } else {
            let novelty = if confirms {
                Novelty::Confirmed
            } else {
                novelty(&profile.history.entries, action.kind, action.time, line.product)
            };
            lines.push(FactLine { product: line.product, units: line.quantity, revenue, cost, novelty });
        }
    }
    lines
}

/// Returns a hash for each of the line's ids, since a repeat may come before or after the catalogue learns
/// that they are one product.
fn line_hashes(kind: Kind, id: Option<u64>, line: &Line) -> impl Iterator<Item = EventHash> {
    let alias = if let IdKind::Alias(alias) = line.id_kind { Some(alias) } else { None };
    [Some(line.product), alias].into_iter().filter_map(move |name| Some(event_hash(kind, id?, name?.0)))
}

/// An event without lines is new or a repeat as a whole.
fn is_new(seen: &Seen, action: &Action, new_hashes: &mut NewHashes) -> bool {
    let hash = action.event.map(|event| event_hash(Kind::Event, event, action.kind as u64));
    new_hashes.extend(hash);
    hash.is_none_or(|hash| !seen.contains(hash))
}

fn append_to_history(profile: &mut Profile, action: &Action, fact: &Fact) {
    let lines = fact.lines.iter().filter(|line| line.novelty != Novelty::Confirmed);
    let entries = lines.map(|line| Entry {
        time: fact.time,
        kind: fact.kind,
        product: line.product,
        quantity: line.units,
        origin: fact.origin,
    });
    let index = profile.history.entries.partition_point(|entry| entry.time <= fact.time);
    profile.history.entries.splice(index..index, entries);
    remember_unlisted_ids(profile, action, fact);
    trim(profile);
}

fn remember_unlisted_ids(profile: &mut Profile, action: &Action, fact: &Fact) {
    let mut new: HashMap<&str, ProductKey> = HashMap::default();
    for line in &action.lines {
        if let IdKind::Unlisted(id) = &line.id_kind {
            new.insert(id, line.product);
        }
    }
    if new.is_empty() {
        return;
    }
    for known in &profile.unlisted {
        new.remove(known.as_str());
    }
    let counted: HashSet<ProductKey> = fact.lines.iter().map(|line| line.product).collect();
    let mut new: Vec<&str> =
        new.into_iter().filter(|(_, key)| counted.contains(key)).map(|(id, _)| id).collect();
    new.sort_unstable();
    profile.unlisted.extend(new.into_iter().map(String::from));
}
