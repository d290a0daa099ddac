//! Gathering and scoring collection cards.

use vitrine_domain::shelf::{CollectionCard, Listing, ThemeMembers};
use vitrine_relevance::{Pool, UserFeatures};

use super::Inputs;
use super::gate::Gate;

/// A page with fewer rows spends none on collections.
pub const FEWEST_ROWS: usize = 3;
/// What the audience's interest in a card is worth beside the shopper's best interest.
const AUDIENCE: f32 = 0.2;
/// What a card keeps of its score for each better card with its theme.
const SAME_THEME: f32 = 0.85;
/// Products to stand for each card, should the rows above take the best ones.
pub const REPRESENTATIVES: usize = 2;

#[derive(Clone, Copy)]
pub struct Collection<'a> {
    pub card: &'a CollectionCard,
    pub theme: &'a ThemeMembers,
    pub affinity: f32,
    pub score: f32,
}

impl Collection<'_> {
    pub fn holds(&self, listing: &Listing) -> bool {
        if self.card.polled_until.is_some() {
            return self.card.leaders.contains(&listing.no);
        }
        self.theme.contains(listing) && listing.matches(self.card.interest)
    }
}

/// The best cards that differ from each other and have a product in the pool, best first.
pub fn gather<'a>(
    inputs: &Inputs<'a>,
    user: &UserFeatures,
    subjects: &[&CollectionCard],
    pool: &mut Pool<'a, Gate<'a>>,
) -> Vec<Collection<'a>> {
    if (inputs.rows() < FEWEST_ROWS || !inputs.variety.collection_row) && !inputs.wants_collections() {
        return Vec::new();
    }
    let shelf = inputs.shelf;
    let personal = user
        .public_interests
        .iter()
        .flat_map(|liked| shelf.cards_on_offer(liked.interest).iter().map(|card| (card, liked.score)));
    let of_audience = shelf.audience_cards.iter().map(|index| (&shelf.cards[*index as usize], 0.0));
    let mut exploration = inputs.exploration.of_cards(inputs.slots());
    let mut scored = personal.chain(of_audience).filter_map(|(card, affinity)| {
        let theme = Some(shelf.theme_of(card))
            .filter(|theme| !theme.theme.has_ended(inputs.now) && !card.has_lapsed(inputs.now))?;
        let factor = Some(inputs.card_factor(card)).filter(|factor| *factor > 0.0)?;
        Some(Collection {
            card,
            theme,
            affinity,
            score: factor
                * exploration(card.id)
                * card.performance
                * (affinity + AUDIENCE * card.audience.sqrt()),
        })
    });
    // Clicks can lift a card from far down the audience's list.
    let reach = if inputs.signals.standings.cards.is_empty() {
        2 * inputs.slots()
    } else {
        shelf.audience_cards.len()
    };
    let mut waiting: Vec<Collection> =
        scored.by_ref().take(5 * user.public_interests.len() + reach).collect();

    let mut chosen: Vec<Collection> = Vec::with_capacity(inputs.slots() + 2);
    // A card that could be a row of its own is used only if there are too few others.
    let mut rows = Vec::new();
    while chosen.len() < inputs.slots() + 2 {
        let other = take_best(&mut waiting).or_else(|| scored.next());
        if let Some(row) = other.filter(|other| subjects.iter().any(|subject| subject.id == other.card.id)) {
            rows.push(row);
            continue;
        }
        let Some(next) = other.or_else(|| rows.pop().filter(|_| chosen.len() < inputs.shortest_row())) else {
            break;
        };
        if !chosen.iter().any(|other| other.card.resembles(next.card))
            && pool.admit_first(REPRESENTATIVES, next.card.leaders.iter().copied()) > 0
        {
            waiting.retain(|other| other.card.interest != next.card.interest || other.card.label.is_empty());
            waiting
                .iter_mut()
                .filter(|other| other.card.theme == next.card.theme)
                .for_each(|other| other.score *= SAME_THEME);
            chosen.push(next);
        }
    }
    chosen
}

fn take_best<'a>(waiting: &mut Vec<Collection<'a>>) -> Option<Collection<'a>> {
    let best = (0..waiting.len())
        .reduce(|best, next| if waiting[next].score > waiting[best].score { next } else { best })?;
    Some(waiting.swap_remove(best))
}
