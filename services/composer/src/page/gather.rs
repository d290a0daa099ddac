//! Gathering candidates: the shopper's own products, those related to them, and the shop's best.

use vitrine_domain::shelf::Listing;
use vitrine_domain::theme::ThemeKind;

use super::Inputs;
use super::kinds::{Mark, viewed_anchors};
use super::pool::Pool;
use super::taste::Taste;

/// How many of the shopper's products bring their related ones.
const VIEWED_SOURCES: usize = 5;
const BOUGHT_SOURCES: usize = 6;

pub fn products<'a>(inputs: &Inputs<'a>, taste: &Taste<'a>, pool: &mut Pool<'a>) {
    own(taste, pool);
    viewed_next(inputs, taste, pool);
    bought_with(inputs, taste, pool);
    for subject in &taste.subjects {
        pool.admit_first(inputs.slots() + 4, subject.card.leaders.iter().copied());
    }
    for kind in
        [ThemeKind::Bestseller, ThemeKind::Trending, ThemeKind::Discount, ThemeKind::New, ThemeKind::Range]
    {
        let leaders = inputs.shelf.theme(kind).into_iter().flat_map(|theme| &theme.leaders);
        pool.admit_first(inputs.slots() * if kind == ThemeKind::Range { 2 } else { 1 } + 4, leaders.copied());
    }
    // Enough to fill the page whatever else there is, with one row's worth to spare.
    pool.admit_first(
        (inputs.rows() + 1) * inputs.slots(),
        inputs.shelf.listings.iter().map(|listing| listing.no),
    );
}

fn own<'a>(taste: &Taste<'a>, pool: &mut Pool<'a>) {
    for (trace, listing) in &taste.own {
        if let Some(candidate) = pool.admit_listing(listing) {
            candidate.parts.seen += trace.attention;
            candidate.parts.habit += trace.habit;
            candidate.marks.set(Mark::Undecided, trace.undecided);
            candidate.marks.set(Mark::Bought, trace.bought);
        }
    }
}

fn viewed_next<'a>(inputs: &Inputs<'a>, taste: &Taste<'a>, pool: &mut Pool<'a>) {
    let anchors: Vec<&Listing> = viewed_anchors(taste).collect();
    for (trace, listing) in taste.own.iter().filter(|(trace, _)| trace.attention > 0.0).take(VIEWED_SOURCES) {
        let anchor = anchors.iter().position(|anchor| anchor.no == listing.no);
        let related = inputs
            .signals
            .of(listing.no)
            .map_or(&[][..], |signals| inputs.signals.related(&signals.viewed_next));
        for neighbour in related {
            if let Some(candidate) = pool.admit(neighbour.no) {
                candidate.parts.viewed_next += trace.attention * neighbour.weight;
                anchor.into_iter().for_each(|nth| candidate.marks.set(Mark::near(nth), true));
            }
        }
    }
}

fn bought_with<'a>(inputs: &Inputs<'a>, taste: &Taste<'a>, pool: &mut Pool<'a>) {
    let sources = taste.own.iter().filter(|(trace, _)| trace.bought || trace.in_cart);
    for (nth, (trace, listing)) in sources.take(BOUGHT_SOURCES).enumerate() {
        let related = inputs
            .signals
            .of(listing.no)
            .map_or(&[][..], |signals| inputs.signals.related(&signals.bought_with));
        for neighbour in related {
            if let Some(candidate) = pool.admit(neighbour.no) {
                candidate.parts.bought_with +=
                    if trace.in_cart { 1.0 } else { trace.habit } * neighbour.weight;
                candidate.marks.set(Mark::BoughtWith, nth == 0);
            }
        }
    }
}
