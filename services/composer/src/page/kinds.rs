//! The kinds of product row: what each title promises, and which candidates keep that promise.

use vitrine_domain::engagement::MixcardRow;
use vitrine_domain::merchandising::LayoutRow;
use vitrine_domain::page::RowKind;
use vitrine_domain::shelf::{CollectionCard, Listing};
use vitrine_domain::theme::ThemeKind;
use vitrine_domain::titles::Template;

use vitrine_relevance::{Candidate, UserFeatures};

use super::Inputs;
use super::subjects::SUBJECTS;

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
}

const NEAR: [Mark; 2] = [Mark::NearFirst, Mark::NearSecond];
const OF_SUBJECT: [Mark; SUBJECTS] = [Mark::FirstSubject, Mark::SecondSubject];
const OF_THEME: [(Mark, ThemeKind); 4] = [
    (Mark::Bestseller, ThemeKind::Bestseller),
    (Mark::Trending, ThemeKind::Trending),
    (Mark::Deal, ThemeKind::Discount),
    (Mark::New, ThemeKind::New),
];
pub const MARKS: usize = Mark::SecondSubject as usize + 1;

#[derive(Debug, Clone, Copy, Default)]
pub struct Marks(pub u16);

impl Marks {
    fn set(&mut self, mark: Mark, is_true: bool) {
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
    Mixcard(&'a MixcardRow),
    /// As the layout or the row's source has it.
    Fixed(&'a LayoutRow),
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
        Self { kind: RowKind::Range, title: Title::Fallback(nth), mark: Mark::Any, appeal: 0.45 }
    }
}

/// The candidates, best first, with the rows that they could fill.
pub struct Kinds<'a> {
    pub candidates: &'a [Candidate<'a>],
    /// By rank.
    pub marks: Vec<Marks>,
    pub offers: Vec<Offer<'a>>,
}

impl<'a> Kinds<'a> {
    pub fn new(
        inputs: &Inputs,
        user: &UserFeatures<'a>,
        subjects: &[&'a CollectionCard],
        candidates: &'a [Candidate<'a>],
    ) -> Self {
        let themes = OF_THEME.map(|(mark, kind)| (mark, inputs.shelf.theme(kind)));
        let of_subjects: Vec<_> =
            subjects.iter().map(|card| (card.interest, inputs.shelf.theme_of(card))).collect();
        let mark = |candidate: &Candidate| {
            let (listing, mut marks) = (candidate.listing, Marks::default());
            marks.set(Mark::Any, true);
            marks.set(Mark::Undecided, candidate.trace.is_some_and(|trace| trace.undecided));
            marks.set(Mark::Bought, candidate.trace.is_some_and(|trace| trace.orders > 0));
            marks.set(Mark::BoughtWith, candidate.bought_with_first);
            marks.set(Mark::Popular, candidate.signals.is_some_and(|product| product.popularity > 0.0));
            for (mark, theme) in themes {
                marks.set(mark, theme.is_some_and(|theme| theme.contains(listing)));
            }
            for ((mark, (_, anchor)), after) in NEAR.into_iter().zip(&user.latest).zip(candidate.after) {
                let same_category = anchor.groups[0] != 0 && anchor.groups[0] == listing.groups[0];
                marks.set(mark, (after > 0.0 || same_category) && anchor.no != listing.no);
            }
            for (mark, (interest, theme)) in OF_SUBJECT.into_iter().zip(&of_subjects) {
                marks.set(mark, theme.contains(listing) && listing.matches(*interest));
            }
            marks
        };
        Self {
            candidates,
            marks: candidates.iter().map(mark).collect(),
            offers: offers(inputs, user, subjects),
        }
    }
}

fn offers<'a>(inputs: &Inputs, user: &UserFeatures<'a>, subjects: &[&'a CollectionCard]) -> Vec<Offer<'a>> {
    let plain = |kind, template, mark, appeal| Offer { kind, title: Title::Plain(template), mark, appeal };
    let about = |kind, template, anchor, mark| Offer {
        kind,
        title: Title::About(template, anchor),
        mark,
        appeal: 1.0,
    };
    let mut offers = Vec::with_capacity(20);
    if !user.own.is_empty() {
        offers.extend([
            plain(RowKind::PickedForYou, Template::PickedForYou, Mark::Any, 1.0),
            plain(RowKind::PickedForYou, Template::MorePicks, Mark::Any, 0.85),
            plain(RowKind::KeepShopping, Template::KeepShopping, Mark::Undecided, 1.0),
            plain(RowKind::BuyAgain, Template::BuyAgain, Mark::Bought, 1.0),
            plain(RowKind::BuyAgain, Template::BuyMore, Mark::Bought, 0.9),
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
            if user.own.is_empty() { 0.95 } else { 0.8 },
        ),
    ]);
    offers.extend([0, 1].map(Offer::fallback));
    let mut last = None;
    for (mark, (trace, anchor)) in NEAR.into_iter().zip(&user.latest) {
        // Two products can share a title, and two rows must not.
        let shown = anchor.summary.in_locale(&inputs.request.locale);
        if trace.viewed() && last.replace(shown.clone()).is_none_or(|last| last.title() != shown.title()) {
            offers.push(about(RowKind::BecauseYouViewed, Template::BecauseYouViewed, anchor, mark));
        }
    }
    let chosen = user.chosen().next();
    offers.extend(
        chosen.map(|(_, anchor)| about(RowKind::BoughtWith, Template::BoughtWith, anchor, Mark::BoughtWith)),
    );
    let of_interest =
        |(mark, card)| Offer { kind: RowKind::Interest, title: Title::Card(card), mark, appeal: 0.95 };
    offers.extend(OF_SUBJECT.into_iter().zip(subjects.iter().copied()).map(of_interest));
    offers.retain(|it| !matches!(it.title, Title::About(_, anchor) if may_be_unpublished(inputs, anchor)));
    offers
}

/// Only the next shelf tells whether a product that has just left the stock is sold out or unpublished.
fn may_be_unpublished(inputs: &Inputs, listing: &Listing) -> bool {
    !inputs.sellable.contains(listing.no)
        && inputs.shelf.theme(ThemeKind::Range).is_some_and(|sellable_then| sellable_then.contains(listing))
}
