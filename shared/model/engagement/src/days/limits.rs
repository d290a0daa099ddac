//! Keeping a day within its limits. Anyone can fill its tables, so a full one keeps its busiest entries.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use vitrine_domain::engagement::{ContextKey, ContextKind, Increment};
use vitrine_domain::{CardId, ProductKey, Subject, keep_best_unsorted};

use super::{CounterTable, DayCounters};
use crate::Counter;

/// How many contexts of each kind a day keeps. A quarter more may gather before the quietest are evicted, so
/// that a new one has time to get busy.
pub const CONTEXTS: usize = 10_000;
/// How many subjects a day keeps that the shop does not have, and that only callers without a key have named.
pub const UNVERIFIED_SUBJECTS: usize = 100_000;
const LISTING_COUNTERS: usize = 2_000_000;

impl DayCounters {
    pub(super) fn must_evict_for(&mut self, increment: &Increment) -> bool {
        !increment.verified
            && self.unverified.len() >= UNVERIFIED_SUBJECTS
            && !self.all.contains(increment.subject)
    }

    /// Call this before the increment is counted.
    pub(super) fn make_room_for_subject(&mut self, increment: &Increment) {
        if increment.verified {
            self.unverified.remove(&increment.subject);
        } else if !self.all.contains(increment.subject) {
            if self.must_evict_for(increment) {
                self.keep_busiest_unverified(UNVERIFIED_SUBJECTS / 2);
            }
            self.unverified.insert(increment.subject);
            self.unverified_subjects = self.unverified_subjects.saturating_add(1);
        }
    }

    pub(super) fn trim_listings(&mut self, kind: ContextKind) {
        if self.listings.get(&kind).is_some_and(|tables| tables.len() > CONTEXTS + CONTEXTS / 4) {
            self.keep_busiest_contexts(kind, CONTEXTS);
        }
        if self.listing_counters as usize > LISTING_COUNTERS {
            self.keep_busiest_counters(LISTING_COUNTERS / 4 * 3);
        }
    }

    fn keep_busiest_unverified(&mut self, count: usize) {
        let activity = self.all.activity().into_iter();
        let mut busiest: Vec<_> = activity.filter(|(subject, _)| self.unverified.contains(subject)).collect();
        keep_best_unsorted(&mut busiest, count, |a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
        let kept: HashSet<Subject> = busiest.into_iter().map(|(subject, _)| subject).collect();
        let former = std::mem::replace(&mut self.unverified, kept);
        let stays = |subject| !former.contains(&subject) || self.unverified.contains(&subject);
        self.all.retain(stays);
        for table in self.listings.values_mut().flat_map(BTreeMap::values_mut) {
            self.listing_counters = self.listing_counters.saturating_sub(table.retain(stays));
        }
    }

    /// Evicts the quietest contexts. Unknown ids add nothing to a context's activity, and a tie keeps the
    /// shorter name.
    fn keep_busiest_contexts(&mut self, kind: ContextKind, count: usize) {
        let tables = self.listings.entry(kind).or_default();
        let rank = |(key, table): (&ContextKey, &CounterTable)| {
            let verified =
                table.activity().into_iter().filter(|(subject, _)| !self.unverified.contains(subject));
            (Reverse(verified.map(|(_, events)| events).sum::<u64>()), *key)
        };
        let mut ranks: Vec<_> = tables.iter().map(rank).collect();
        ranks.sort_unstable();
        for table in ranks.iter().skip(count).filter_map(|(_, key)| tables.remove(key)) {
            self.listing_counters = self.listing_counters.saturating_sub(table.activity().len() as u32);
        }
    }

    /// Evicts the quietest counters. Unknown ids go first, and a tie evicts from the longest listing.
    fn keep_busiest_counters(&mut self, count: usize) {
        let ranks_in = |table: &CounterTable| {
            let activity = table.activity();
            let length = activity.len();
            let rank = |(subject, events): (Subject, u64)| {
                let (Subject::Product(ProductKey(id)) | Subject::Card(CardId(id))) = subject;
                let events = if self.unverified.contains(&subject) { 0 } else { events };
                (subject, (Reverse(events), length as u32, id as u32))
            };
            activity.into_iter().map(rank).collect::<HashMap<_, _>>()
        };
        let tables = self.listings.values().flat_map(BTreeMap::values);
        let mut ranks: Vec<_> = tables.flat_map(|table| ranks_in(table).into_values()).collect();
        self.listing_counters = ranks.len() as u32;
        if ranks.len() <= count {
            return;
        }
        let (_, first_to_go, _) = ranks.select_nth_unstable(count);
        for table in self.listings.values_mut().flat_map(BTreeMap::values_mut) {
            let ranks = ranks_in(table);
            self.listing_counters -= table.retain(|subject| ranks[&subject] < *first_to_go);
        }
    }
}

impl CounterTable {
    /// How many events each subject has had.
    fn activity(&self) -> HashMap<Subject, u64> {
        let mut activity = HashMap::default();
        for (subject, part) in self.whole().parts() {
            let mut counter = Counter::default();
            part.add_to(&mut counter);
            let exposures = counter.all_impressions() + counter.all_clicks();
            let orders = u64::try_from(counter.sold.orders).unwrap_or(0);
            *activity.entry(subject).or_default() += exposures + counter.views + counter.adds + orders;
        }
        activity
    }

    /// Returns how many subjects were removed.
    fn retain(&mut self, stays: impl Fn(Subject) -> bool) -> u32 {
        let subjects = self.whole().parts().map(|(subject, _)| subject);
        let gone: HashSet<Subject> = subjects.filter(|subject| !stays(*subject)).collect();
        if !gone.is_empty() {
            self.totals.take();
            self.shown.remove(&gone);
            self.viewed.remove(&gone);
            self.sold.remove(&gone);
            self.unconfirmed.remove(&gone);
        }
        gone.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::engagement::Context;

    use super::*;

    /// Products below this are the shop's own.
    const UNKNOWN: u64 = 1_000;

    fn view(day: &mut DayCounters, product: u64, context: &Context) -> bool {
        day.count(&Increment {
            verified: product < UNKNOWN,
            ..super::super::tests::view(1, product, context)
        })
    }

    fn views(day: &DayCounters, product: u64, context: &Context) -> Option<u64> {
        day.table(context.key())?.activity().get(&Subject::Product(ProductKey(product))).copied()
    }

    fn search(term: impl ToString) -> Context {
        Context::Search(term.to_string())
    }

    #[test]
    fn a_flood_of_searches_leaves_the_busy_terms_and_the_categories() {
        let mut day = DayCounters::default();
        let early = search("an early real term");
        let late = search("a late real term");
        let category = Context::Category("a category with a single view".into());
        for context in [&early, &early, &category] {
            view(&mut day, 1, context);
        }
        for junk in 0..3 * CONTEXTS {
            for product in [1, UNKNOWN, UNKNOWN + 1] {
                view(&mut day, product, &search(junk));
            }
            if junk >= 2 * CONTEXTS && junk % 1_000 == 0 {
                view(&mut day, 1, &late);
            }
        }
        let kept = [&early, &late, &category].map(|context| views(&day, 1, context));
        assert_eq!(kept, [Some(2), Some(10), Some(1)]);
        let searches = day.listings[&ContextKind::Search].len();
        assert!((CONTEXTS..=CONTEXTS + CONTEXTS / 4).contains(&searches));
        let tables = day.listings.values().flat_map(BTreeMap::values);
        assert_eq!(day.listing_counters as usize, tables.map(|table| table.activity().len()).sum::<usize>());
    }

    #[test]
    fn made_up_ids_take_bounded_room_and_push_out_neither_a_product_nor_a_busy_id() {
        let mut day = DayCounters::default();
        let hats = search("hats");
        view(&mut day, 1, &hats);
        let mut ranked = 0;
        for junk in 1..=2 * UNVERIFIED_SUBJECTS {
            ranked += usize::from(view(&mut day, UNKNOWN + junk as u64, &hats));
            if junk > UNVERIFIED_SUBJECTS && junk % 10_000 == 0 {
                view(&mut day, UNKNOWN, &hats);
            }
        }
        assert_eq!(ranked, UNVERIFIED_SUBJECTS);
        assert!(view(&mut day, 2, &hats));
        for context in [&hats, &Context::All] {
            assert_eq!([1, 2, UNKNOWN].map(|id| views(&day, id, context)), [Some(1), Some(1), Some(10)]);
            assert!(day.table(context.key()).unwrap().activity().len() <= UNVERIFIED_SUBJECTS + 2);
        }
    }

    #[test]
    fn full_listings_lose_unknown_ids_first_and_then_the_quiet_counters_of_long_listings() {
        let mut day = DayCounters::default();
        let real = search("real");
        let junk = search("junk");
        for product in [1, 2, UNKNOWN, UNKNOWN, UNKNOWN] {
            view(&mut day, product, &real);
        }
        for product in (0..100).chain([99]) {
            view(&mut day, product, &junk);
        }
        day.keep_busiest_counters(10);
        assert_eq!([1, 2, UNKNOWN].map(|id| views(&day, id, &real)), [Some(1), Some(1), None]);
        assert_eq!((views(&day, 99, &junk), day.listing_counters), (Some(2), 10));
    }
}
