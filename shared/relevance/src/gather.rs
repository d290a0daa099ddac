//! Gathering candidates: the shopper's own products, those related to them, and the most popular.

use vitrine_domain::prefetch;
use vitrine_domain::signals::Neighbour;

use crate::{CatalogView, Pool, UserFeatures};

const POPULAR: usize = 50;
const INTERESTS: usize = 3;
const OF_AN_INTEREST: usize = 10;
const BOUGHT_SOURCES: usize = 4;
const ALIKE_SOURCES: usize = 30;
/// How much of each latest product's list is read, latest first.
const NEXT_DEPTHS: [usize; 6] = [40, 24, 12, 8, 8, 8];
/// Once the pool holds this many, weaker relations only add to the products already in it.
const ROOM: usize = 260;
/// How many related products bring theirs in turn, and how many each.
const STEPPING_STONES: usize = 10;
const BEYOND_A_STONE: usize = 12;
/// A pool this large has enough without them.
const SPARSE: usize = 180;

impl<'a, G: CatalogView<'a>> Pool<'a, G> {
    pub fn gather(goods: &'a G, user: &UserFeatures<'a>) -> Self {
        let mut pool = Self::new(goods);
        pool.look_ahead(user);
        for (trace, listing) in &user.own {
            if let Some(candidate) = pool.admit_with(listing.no, || Some(listing)) {
                candidate.trace.get_or_insert(trace);
            }
        }
        pool.admit_first(
            POPULAR,
            goods.signals().products.iter().take(4 * POPULAR).map(|product| product.no),
        );
        for liked in user.interests.iter().take(INTERESTS) {
            pool.admit_first(OF_AN_INTEREST, goods.leaders(liked.interest).iter().copied());
        }
        pool.viewed_next(user);
        pool.alike(user);
        pool.two_steps();
        pool.bought_with(user);
        pool
    }

    /// At the shopper's lists, which arrive while the popular products are admitted.
    fn look_ahead(&self, user: &UserFeatures<'a>) {
        let signals = self.goods.signals();
        for (_, listing) in user.own.iter().take(ALIKE_SOURCES) {
            prefetch(signals.learned.alike.of(listing.no));
        }
        for product in user.latest.iter().filter_map(|(_, listing)| signals.of(listing.no)) {
            prefetch(signals.related(&product.viewed_next));
        }
    }

    fn look_at(&self, neighbours: &[Neighbour], depth: usize) {
        self.expect(neighbours.iter().take(depth).map(|neighbour| neighbour.no()));
    }

    fn viewed_next(&mut self, user: &UserFeatures<'a>) {
        let signals = self.goods.signals();
        let lists = user.latest.iter().zip(NEXT_DEPTHS).map(|((trace, listing), depth)| {
            let related =
                signals.of(listing.no).map_or(&[][..], |product| signals.related(&product.viewed_next));
            (trace, related, depth)
        });
        lists.clone().for_each(|(_, related, depth)| self.look_at(related, depth));
        for (nth, (trace, related, depth)) in lists.enumerate() {
            for neighbour in related.iter().take(depth) {
                if let Some(candidate) = self.admit(neighbour.no()) {
                    candidate.viewed_next += trace.attention * neighbour.weight();
                    candidate.after.get_mut(nth).into_iter().for_each(|after| *after = neighbour.weight());
                }
            }
        }
    }

    fn alike(&mut self, user: &UserFeatures<'a>) {
        let alike = &self.goods.signals().learned.alike;
        let strongest = user.own.first().map_or(0.0, |(trace, _)| trace.attention + trace.habit);
        for (trace, listing) in user.own.iter().take(ALIKE_SOURCES) {
            let (weight, is_latest) =
                (trace.attention + trace.habit, trace.looks > 0 && trace.looks_since == 0);
            if weight < 0.1 * strongest {
                break;
            }
            if self.candidates.len() < ROOM {
                self.look_at(alike.of(listing.no), ROOM);
            }
            for neighbour in alike.of(listing.no) {
                if let Some(candidate) = self.admit_within(ROOM, neighbour.no()) {
                    candidate.alike += weight * neighbour.weight();
                    candidate.alike_latest += if is_latest { neighbour.weight() } else { 0.0 };
                }
            }
        }
    }

    /// A seldom viewed product has few relations of its own.
    fn two_steps(&mut self) {
        if self.candidates.len() >= SPARSE {
            return;
        }
        let signals = self.goods.signals();
        let related = self
            .candidates
            .iter()
            .filter(|candidate| candidate.trace.is_none() && candidate.viewed_next > 0.0);
        let mut stones: Vec<_> =
            related.filter_map(|candidate| Some((candidate.viewed_next, candidate.signals?))).collect();
        vitrine_domain::keep_best(&mut stones, STEPPING_STONES, |a, b| {
            b.0.total_cmp(&a.0).then(a.1.no.cmp(&b.1.no))
        });
        let lists = stones.iter().map(|(_, stone)| signals.related(&stone.viewed_next));
        lists.clone().for_each(|list| prefetch(&list[..list.len().min(BEYOND_A_STONE)]));
        lists.for_each(|list| self.look_at(list, BEYOND_A_STONE));
        for (weight, stone) in stones {
            for neighbour in signals.related(&stone.viewed_next).iter().take(BEYOND_A_STONE) {
                if let Some(candidate) = self.admit(neighbour.no()) {
                    candidate.two_steps += weight * neighbour.weight();
                }
            }
        }
    }

    fn bought_with(&mut self, user: &UserFeatures<'a>) {
        let signals = self.goods.signals();
        for (nth, (trace, listing)) in user.chosen().take(BOUGHT_SOURCES).enumerate() {
            let related =
                signals.of(listing.no).map_or(&[][..], |product| signals.related(&product.bought_with));
            self.look_at(related, ROOM);
            for neighbour in related {
                if let Some(candidate) =
                    self.admit_within(if nth == 0 { usize::MAX } else { ROOM }, neighbour.no())
                {
                    candidate.bought_with += (trace.attention + trace.habit) * neighbour.weight();
                    candidate.bought_with_first |= nth == 0;
                }
            }
        }
    }
}
