//! The cards that a shop's own search has given, which take the place of harvested ones.

use std::sync::Arc;

use foldhash::HashMap;
use vitrine_domain::snapshot::shelf::{CollectionCard, Shelf};

use crate::card::{performance, summarise};
use crate::harvest::Harvest;
use crate::index::RankedCard;
use crate::input::{HarvestInput, ResolvedCard};
use crate::naming::Namer;

/// Adds the polled cards to the shelf. Of the harvested cards in `best_first`, only a merchandiser's own
/// stay.
pub fn add_to_shelf(
    input: &HarvestInput,
    namer: &Namer,
    harvests: &[Arc<Harvest>],
    shelf: &mut Shelf,
    best_first: &mut Vec<RankedCard>,
) {
    let Some(polled) = &input.polled else { return };
    let theme_of =
        |ranked: &RankedCard| &harvests[usize::from(shelf.cards[ranked.card as usize].theme)].theme;
    best_first.retain(|ranked| !theme_of(ranked).name.is_empty());
    let mut by_interest = HashMap::default();
    for ResolvedCard { id, card, top_products } in polled {
        let theme = harvests.iter().position(|harvest| harvest.theme.kind == card.theme);
        // The log may hold a card that was polled while its facet was public.
        let interests = &input.table.interests;
        let interest = interests.number(card.interest).filter(|no| interests.is_visible(*no));
        let Some((theme, interest)) = theme.zip(interest) else {
            continue;
        };
        let (interest, label) = namer.describe(Some(interest));
        let (sketch, department) = summarise(&input.table, top_products);
        let index = shelf.cards.len() as u32;
        by_interest.entry(interest.id).or_insert(index..index).end += 1;
        shelf.cards.push(CollectionCard {
            id: *id,
            theme: theme as u16,
            interest: interest.id,
            label,
            url: card.url.as_str().into(),
            product_count: card.product_count,
            performance: performance(card.theme, 1.0, card.product_count as usize),
            audience: input.signals.audience.get(&interest.id).copied().unwrap_or(0.0),
            top_products: top_products.clone(),
            sketch,
            is_offered: true,
            department,
            polled_until: Some(card.expires_at),
        });
        best_first.push(RankedCard { card: index, interest });
    }
    let value = |ranked: &RankedCard| {
        let card = &shelf.cards[ranked.card as usize];
        card.performance * card.audience.sqrt()
    };
    best_first.sort_by(|a, b| value(b).total_cmp(&value(a)));
    shelf.polled = Some(by_interest);
}
