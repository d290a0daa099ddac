//! The shopper's own products as the shop lists them, and the interests that they show.

use vitrine_domain::affinity::{Affinity, Strength, affinities};
use vitrine_domain::shelf::{CollectionCard, Listing};
use vitrine_domain::theme::ThemeKind;

use super::shopper::Trace;
use super::{Inputs, Shopper};

/// Interests come from this many of the strongest products.
const TELLING_PRODUCTS: usize = 12;
const INTERESTS: usize = 12;
/// Interests that give product candidates and rows.
pub const ROW_INTERESTS: usize = 3;

pub struct Taste<'a> {
    /// The strongest first.
    pub own: Vec<(&'a Trace, &'a Listing)>,
    /// The best first, with scores as shares of the best.
    pub interests: Vec<Affinity>,
    /// The best few interests that could fill a row and differ from each other. For a new shopper
    /// they are the audience's.
    pub subjects: Vec<Subject<'a>>,
}

pub struct Subject<'a> {
    /// The card that lists the interest's products: its bestsellers, if it has enough.
    pub card: &'a CollectionCard,
    pub affinity: f32,
}

impl<'a> Taste<'a> {
    pub fn new(inputs: &Inputs<'a>, shopper: &'a Shopper) -> Self {
        let own: Vec<_> =
            shopper.traces.iter().filter_map(|trace| Some((trace, inputs.find(trace.key)?))).collect();
        let telling = own.iter().take(TELLING_PRODUCTS).map(|(trace, listing)| {
            // Within one visit, the latest looks say the most.
            let Strength { recent, historical } = trace.strength;
            (
                Strength { recent: recent * (0.5 + trace.attention), historical },
                listing.interests.iter().copied(),
            )
        });
        let mut interests = affinities(telling, INTERESTS);
        let best = interests.first().map_or(0.0, |best| best.score).max(f32::MIN_POSITIVE);
        interests.iter_mut().for_each(|interest| interest.score /= best);
        Self { subjects: subjects(inputs, &interests), own, interests }
    }
}

fn subjects<'a>(inputs: &Inputs<'a>, interests: &[Affinity]) -> Vec<Subject<'a>> {
    let shelf = inputs.shelf;
    let of_audience = shelf.audience_cards.iter().map(|index| (shelf.cards[*index as usize].interest, 0.0));
    let mut subjects: Vec<Subject> = Vec::with_capacity(ROW_INTERESTS);
    for (interest, affinity) in
        interests.iter().map(|affinity| (affinity.interest, affinity.score)).chain(of_audience)
    {
        let fills = |kind, fewest: usize| {
            let mut cards = shelf.cards_of(interest).iter();
            cards
                .find(|card| shelf.theme_of(card).theme.kind == kind && card.product_count as usize >= fewest)
        };
        let card = fills(ThemeKind::Bestseller, inputs.slots())
            .or_else(|| fills(ThemeKind::Range, inputs.shortest_row()));
        let is_new = |card: &&CollectionCard| {
            !card.label.is_empty() && !subjects.iter().any(|other| other.card.resembles(card))
        };
        if let Some(card) = card.filter(is_new) {
            subjects.push(Subject { card, affinity });
        }
        if subjects.len() == ROW_INTERESTS {
            break;
        }
    }
    subjects
}
