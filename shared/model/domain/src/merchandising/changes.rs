//! What differs between two documents, for the history.

use foldhash::HashMap;

use super::{Merchandising, Named};

const MAX_CHANGES: usize = 20;

impl Merchandising {
    pub fn changes_from(&self, previous: &Self) -> Vec<String> {
        let mut changes = [
            changes(&previous.layouts, &self.layouts),
            changes(&previous.rules, &self.rules),
            changes(&previous.banners, &self.banners),
            changes(&previous.collections, &self.collections),
            changes(&previous.campaigns, &self.campaigns),
            changes(&previous.experiments, &self.experiments),
            changes(&previous.facets, &self.facets),
            changes(&previous.titles, &self.titles),
            changes(&previous.mixcards, &self.mixcards),
            changes(&previous.pairings, &self.pairings),
        ]
        .concat();
        if changes.len() > MAX_CHANGES {
            let others = changes.drain(MAX_CHANGES - 1..).count();
            changes.push(format!("and {others} more"));
        }
        changes
    }
}

fn changes<T: Named>(before: &[T], after: &[T]) -> Vec<String> {
    let mut unmatched: HashMap<&str, &T> = before.iter().map(|entry| (entry.id(), entry)).collect();
    let describe = |verb: &str, entry: &T| format!("{verb} {} {}", T::NOUN, entry.id());
    let compare = |entry: &T| match unmatched.remove(entry.id()) {
        Some(old) => (old != entry).then(|| describe("changed", entry)),
        None => Some(describe("added", entry)),
    };
    let mut changes: Vec<String> = after.iter().filter_map(compare).collect();
    changes.extend(
        before
            .iter()
            .filter(|entry| unmatched.contains_key(entry.id()))
            .map(|entry| describe("removed", entry)),
    );
    if changes.is_empty() && before != after {
        changes.push(format!("reordered {}s", T::NOUN));
    }
    changes
}
