//! The interests that could each have a row of their own, and their first products.

use vitrine_domain::InterestId;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::CollectionCard;
use vitrine_relevance::UserFeatures;

use super::tour;
use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;
use crate::page::render;
use crate::page::rows::Title;

const INTERESTS: usize = 2;

/// Each interest comes as the card that lists its products, which is that of its bestsellers if it has enough.
#[derive(Default)]
pub struct Interests<'a> {
    pub cards: Vec<&'a CollectionCard>,
    /// This many of the first cards are the shopper's own interests.
    pub own: usize,
}

/// Chooses the shopper's best interests that differ from each other. A young shop then widens from them to the
/// nearest categories and to its main ones. Another goes by its audience, and starts a new visitor on its main
/// categories.
pub fn choose<'a>(inputs: &Inputs<'a>, user: &UserFeatures) -> Interests<'a> {
    let shelf = inputs.shelf;
    let personal = user.public_interests.iter().map(|affinity| affinity.interest);

    let mut chosen = Interests::default();
    chosen.extend(inputs, user, personal, INTERESTS);
    chosen.own = chosen.cards.len();
    let of_audience = shelf.audience_cards.iter().map(|index| shelf.cards[*index as usize].interest);
    if inputs.is_young() || !inputs.is_first_page() {
        let near =
            user.history.iter().take(1).flat_map(|it| inputs.signals.similarity.categories_near(it.listing));
        let wider = near.copied().chain(tour::categories(inputs));
        chosen.extend(inputs, user, wider, inputs.rows().saturating_sub(1).max(chosen.own + 1));
        if !inputs.is_first_page() {
            chosen.extend(inputs, user, of_audience, inputs.rows() + INTERESTS);
        }
    } else if user.history.is_empty() && inputs.rows() > 1 {
        let main = shelf.main_categories.iter().map(|index| shelf.cards[*index as usize].interest);
        chosen.extend(inputs, user, main.chain(of_audience), inputs.rows().saturating_sub(3).max(INTERESTS));
    } else {
        chosen.extend(inputs, user, of_audience, INTERESTS);
    }
    chosen
}

impl<'a> Interests<'a> {
    fn extend(
        &mut self,
        inputs: &Inputs<'a>,
        user: &UserFeatures,
        mut interests: impl Iterator<Item = InterestId>,
        most: usize,
    ) {
        while self.cards.len() < most
            && let Some(interest) = interests.next()
        {
            let card_with = |kind, fewest: usize| {
                inputs.shelf.card(kind, interest).filter(|card| {
                    card.product_count as usize >= fewest
                        && inputs.may_offer(card, user.departments)
                        && inputs.card_factor(card) >= 1.0
                        && !render::was_shown(inputs, Title::Card(card))
                })
            };
            let card = card_with(ThemeKind::Bestseller, inputs.slots())
                .or_else(|| card_with(ThemeKind::Range, inputs.shortest_row()));
            let is_new = |card: &&CollectionCard| {
                let overlaps = |other: &&CollectionCard| {
                    let has_subject =
                        other.label.subject().is_some_and(|subject| card.label.has(subject.facet));
                    other.resembles(card) || has_subject || other.label.is_nested_with(&card.label)
                };
                !card.label.is_empty() && !self.cards.iter().any(overlaps)
            };
            self.cards.extend(card.filter(is_new));
        }
    }
}

pub fn emit(pool: &mut GatedPool, inputs: &Inputs, user: &UserFeatures, interests: &Interests) {
    for card in &interests.cards {
        if user.history.is_empty() && !inputs.is_young() {
            // The rows of what is popular in the whole shop take a category's first products.
            pool.emit_first(2 * inputs.slots(), card.top_products.iter().copied());
        } else {
            tour::emit_list(pool, inputs, user, &card.top_products);
        }
    }
}
