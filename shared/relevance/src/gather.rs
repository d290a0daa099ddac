//! Gathering candidates: the shopper's own products, those related to them, and the most popular.

use crate::{Goods, Pool, Taste};

const POPULAR: usize = 50;
const INTERESTS: usize = 3;
const OF_AN_INTEREST: usize = 10;
const BOUGHT_SOURCES: usize = 4;
const ALIKE_SOURCES: usize = 30;
/// How much of each latest product's list is read, latest first.
const NEXT_DEPTHS: [usize; 6] = [40, 24, 12, 8, 8, 8];
/// Once the pool holds this many, weaker relations only add to the products already in it.
const ROOM: usize = 260;

impl<'a, G: Goods<'a>> Pool<'a, G> {
    pub fn gather(goods: &'a G, taste: &Taste<'a>) -> Self {
        let mut pool = Self::new(goods);
        for (trace, listing) in &taste.own {
            if let Some(candidate) = pool.admit_with(listing.no, || Some(listing)) {
                candidate.trace.get_or_insert(trace);
            }
        }
        pool.admit_first(
            POPULAR,
            goods.signals().products.iter().take(4 * POPULAR).map(|product| product.no),
        );
        for liked in taste.interests.iter().take(INTERESTS) {
            pool.admit_first(OF_AN_INTEREST, goods.leaders(liked.interest).iter().copied());
        }
        pool.viewed_next(taste);
        pool.alike(taste);
        pool.bought_with(taste);
        pool
    }

    fn viewed_next(&mut self, taste: &Taste<'a>) {
        let signals = self.goods.signals();
        for (nth, ((trace, listing), depth)) in taste.latest.iter().zip(NEXT_DEPTHS).enumerate() {
            let related =
                signals.of(listing.no).map_or(&[][..], |product| signals.related(&product.viewed_next));
            for neighbour in related.iter().take(depth) {
                if let Some(candidate) = self.admit(neighbour.no) {
                    candidate.viewed_next += trace.attention * neighbour.weight;
                    candidate.after.get_mut(nth).into_iter().for_each(|after| *after = neighbour.weight);
                }
            }
        }
    }

    fn alike(&mut self, taste: &Taste<'a>) {
        let alike = &self.goods.signals().learned.alike;
        let strongest = taste.own.first().map_or(0.0, |(trace, _)| trace.attention + trace.habit);
        for (trace, listing) in taste.own.iter().take(ALIKE_SOURCES) {
            let (weight, is_latest) =
                (trace.attention + trace.habit, trace.looks > 0 && trace.looks_since == 0);
            if weight < 0.1 * strongest {
                break;
            }
            for neighbour in alike.of(listing.no) {
                if let Some(candidate) = self.admit_within(ROOM, neighbour.no) {
                    candidate.alike += weight * neighbour.weight;
                    candidate.alike_latest += if is_latest { neighbour.weight } else { 0.0 };
                }
            }
        }
    }

    fn bought_with(&mut self, taste: &Taste<'a>) {
        let signals = self.goods.signals();
        for (nth, (trace, listing)) in taste.chosen().take(BOUGHT_SOURCES).enumerate() {
            let related =
                signals.of(listing.no).map_or(&[][..], |product| signals.related(&product.bought_with));
            for neighbour in related {
                if let Some(candidate) =
                    self.admit_within(if nth == 0 { usize::MAX } else { ROOM }, neighbour.no)
                {
                    candidate.bought_with += (trace.attention + trace.habit) * neighbour.weight;
                    candidate.bought_with_first |= nth == 0;
                }
            }
        }
    }
}
