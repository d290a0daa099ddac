//! The kinds of product row: what each title promises, and which candidates keep that promise.

use vitrine_domain::page::RowKind;
use vitrine_domain::shelf::{CollectionCard, Listing};
use vitrine_domain::theme::ThemeKind;
use vitrine_domain::titles::Template;

use super::Inputs;
use super::pool::Candidate;
use super::taste::{ROW_INTERESTS, Taste};

/// Something that is true of a candidate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    Any,
    Undecided,
    Bought,
    NearFirst,
    NearSecond,
    BoughtWith,
    Popular,
    Trending,
    Bestseller,
    Deal,
    New,
    FirstSubject,
    SecondSubject,
    ThirdSubject,
}

const NEAR: [Mark; 2] = [Mark::NearFirst, Mark::NearSecond];
const SUBJECTS: [Mark; ROW_INTERESTS] = [Mark::FirstSubject, Mark::SecondSubject, Mark::ThirdSubject];
pub const MARKS: usize = Mark::ThirdSubject as usize + 1;

impl Mark {
    pub fn near(nth_anchor: usize) -> Self {
        NEAR[nth_anchor]
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Marks(pub u16);

impl Marks {
    /// Never takes a mark away.
    pub fn set(&mut self, mark: Mark, is_true: bool) {
        self.0 |= u16::from(is_true) << mark as u16;
    }

    pub fn has(self, mark: Mark) -> bool {
        self.0 >> mark as u16 & 1 == 1
    }
}

#[derive(Clone, Copy)]
pub enum Title<'a> {
    Plain(Template),
    About(Template, &'a Listing),
    Card(&'a CollectionCard),
    Fallback(usize),
}

/// A row that the page could have.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub kind: RowKind,
    pub title: Title<'a>,
    pub mark: Mark,
    /// Weighs its worth. A row that says why its cards are there beats a vague one.
    pub appeal: f32,
}

impl Offer<'_> {
    /// Whether no one brand or category should fill it.
    pub fn is_mixed(&self) -> bool {
        !matches!(self.mark, Mark::Undecided | Mark::Bought | Mark::NearFirst | Mark::NearSecond)
            && self.kind != RowKind::Interest
    }

    pub fn fallback(nth: usize) -> Self {
        Self { kind: RowKind::Range, title: Title::Fallback(nth), mark: Mark::Any, appeal: 0.0 }
    }
}

/// The products that "Because you viewed" rows are about.
pub fn viewed_anchors<'a>(taste: &Taste<'a>) -> impl Iterator<Item = &'a Listing> {
    taste.own.iter().filter(|(trace, _)| trace.viewed).map(|(_, listing)| *listing).take(NEAR.len())
}

/// Adds the marks that do not depend on where a candidate came from.
pub fn mark(inputs: &Inputs, taste: &Taste, Candidate { listing, marks, .. }: &mut Candidate) {
    marks.set(Mark::Any, true);
    marks.set(Mark::Popular, inputs.signals.of(listing.no).is_some_and(|signals| signals.popularity > 0.0));
    for theme in inputs.shelf.themes.iter().take_while(|theme| theme.theme.kind != ThemeKind::Range) {
        let mark = match theme.theme.kind {
            ThemeKind::Bestseller => Mark::Bestseller,
            ThemeKind::Trending => Mark::Trending,
            ThemeKind::Discount => Mark::Deal,
            _ => Mark::New,
        };
        marks.set(mark, theme.contains(listing.no));
    }
    for (mark, anchor) in NEAR.into_iter().zip(viewed_anchors(taste)) {
        marks.set(
            mark,
            anchor.groups[0] != 0 && anchor.groups[0] == listing.groups[0] && anchor.no != listing.no,
        );
    }
    for (mark, subject) in SUBJECTS.into_iter().zip(&taste.subjects) {
        marks.set(
            mark,
            listing.matches(subject.card.interest)
                && inputs.shelf.theme_of(subject.card).contains(listing.no),
        );
    }
}

pub fn offers<'a>(taste: &Taste<'a>) -> Vec<Offer<'a>> {
    let plain = |kind, template, mark, appeal| Offer { kind, title: Title::Plain(template), mark, appeal };
    let about = |kind, template, anchor, mark| Offer {
        kind,
        title: Title::About(template, anchor),
        mark,
        appeal: 1.0,
    };
    let mut offers = Vec::with_capacity(16);
    if !taste.own.is_empty() {
        offers.extend([
            plain(RowKind::PickedForYou, Template::PickedForYou, Mark::Any, 1.0),
            plain(RowKind::PickedForYou, Template::MorePicks, Mark::Any, 0.75),
            plain(RowKind::KeepShopping, Template::KeepShopping, Mark::Undecided, 1.0),
            plain(RowKind::BuyAgain, Template::BuyAgain, Mark::Bought, 1.0),
        ]);
    }
    offers.extend([
        plain(RowKind::Bestsellers, Template::Bestsellers, Mark::Bestseller, 0.95),
        plain(RowKind::Trending, Template::Trending, Mark::Trending, 1.0),
        plain(RowKind::Deals, Template::Deals, Mark::Deal, 1.0),
        plain(RowKind::New, Template::New, Mark::New, 1.0),
        plain(
            RowKind::Popular,
            Template::Popular,
            Mark::Popular,
            if taste.own.is_empty() { 0.9 } else { 0.7 },
        ),
    ]);
    let mut last_title = None;
    for (mark, anchor) in NEAR.into_iter().zip(viewed_anchors(taste)) {
        // Two products can share a title, and two rows must not.
        if last_title.replace(&anchor.summary.title) != Some(&anchor.summary.title) {
            offers.push(about(RowKind::BecauseYouViewed, Template::BecauseYouViewed, anchor, mark));
        }
    }
    let chosen = taste.own.iter().find(|(trace, _)| trace.bought || trace.in_cart);
    offers.extend(
        chosen.map(|(_, anchor)| about(RowKind::BoughtWith, Template::BoughtWith, anchor, Mark::BoughtWith)),
    );
    let of_interest =
        |(mark, card)| Offer { kind: RowKind::Interest, title: Title::Card(card), mark, appeal: 0.95 };
    offers
        .extend(SUBJECTS.into_iter().zip(taste.subjects.iter().map(|subject| subject.card)).map(of_interest));
    offers
}
