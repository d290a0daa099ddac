//! The cards that a shop's own search has given, which take the place of harvested ones.

use std::sync::Arc;

use foldhash::HashMap;
use vitrine_catalog::Catalog;
use vitrine_domain::catalog::poll::PolledCard;
use vitrine_domain::snapshot::shelf::{CollectionCard, Shelf, Sketch};
use vitrine_domain::{CardId, ProductKey, ProductNo, Time};

use crate::assemble::{CARD_LEADERS, describe, performance};
use crate::harvest::{Field, Harvest};
use crate::index::Indexed;

/// A polled card, and those of its products that the catalogue knows.
pub struct Found {
    id: CardId,
    card: PolledCard,
    leaders: Box<[ProductNo]>,
}

/// Returns the polled cards that have not expired, grouped by interest.
pub fn found(catalog: &Catalog, now: Time) -> Vec<Found> {
    let resolve = |(id, card): (&CardId, &PolledCard)| {
        let mut leaders = Vec::new();
        for (no, _) in card.product_ids.iter().filter_map(|id| catalog.resolve(ProductKey::of(id))) {
            if leaders.len() < CARD_LEADERS && !leaders.contains(&no) {
                leaders.push(no);
            }
        }
        Found { id: *id, card: card.clone(), leaders: leaders.into() }
    };
    let mut found: Vec<_> =
        catalog.polled.iter().filter(|(_, card)| card.lapses_at > now).map(resolve).collect();
    found.sort_by_key(|found| found.card.interest);
    found
}

/// Adds the polled cards to the shelf. Of the harvested cards in `best_first`, only a merchandiser's own
/// stay.
pub fn offer(field: &Field, harvests: &[Arc<Harvest>], shelf: &mut Shelf, best_first: &mut Vec<Indexed>) {
    let Some(polled) = &field.polled else { return };
    let theme_of = |indexed: &Indexed| &harvests[usize::from(shelf.cards[indexed.card as usize].theme)].theme;
    best_first.retain(|indexed| !theme_of(indexed).name.is_empty());
    let mut by_interest = HashMap::default();
    for Found { id, card, leaders } in polled {
        let theme = harvests.iter().position(|harvest| harvest.theme.kind == card.theme);
        // The log may hold a card that was polled while its facet was public.
        let interests = &field.table.interests;
        let interest = interests.number(card.interest).filter(|no| interests.is_on_show(*no));
        let Some((theme, interest)) = theme.zip(interest) else {
            continue;
        };
        let (interest, label) = describe(&field.table, Some(interest));
        let place = shelf.cards.len() as u32;
        by_interest.entry(interest.id).or_insert(place..place).end += 1;
        shelf.cards.push(CollectionCard {
            id: *id,
            theme: theme as u16,
            interest: interest.id,
            label,
            url: card.url.as_str().into(),
            product_count: card.product_count,
            performance: performance(card.theme, 1.0, card.product_count as usize),
            audience: field.signals.audience.get(&interest.id).copied().unwrap_or(0.0),
            leaders: leaders.clone(),
            sketch: Sketch::of(leaders.iter().filter_map(|no| field.table.get(*no)).map(|entry| entry.key.0)),
            polled_until: Some(card.lapses_at),
        });
        best_first.push(Indexed { card: place, interest });
    }
    let worth = |indexed: &Indexed| {
        let card = &shelf.cards[indexed.card as usize];
        card.performance * card.audience.sqrt()
    };
    best_first.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    shelf.polled = Some(by_interest);
}
