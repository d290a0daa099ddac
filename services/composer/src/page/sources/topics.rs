//! Rows of cards on one topic each, for a layout that has several. They run from the shopper's recent and narrow
//! interests to the shop's broad ones.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::page::label::{Part, Role};
use vitrine_domain::page::template::Template;
use vitrine_domain::snapshot::shelf::Topic;
use vitrine_relevance::UserFeatures;

use super::collections::{REPRESENTATIVES, represent, score};
use crate::page::card_mix::CardMix;
use crate::page::collection::Collection;
use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

const BROAD_TOPICS: [(Topic, Template); 6] = [
    (Topic::Categories, Template::ByCategory),
    (Topic::Theme(ThemeKind::Discount), Template::DealCards),
    (Topic::Theme(ThemeKind::Bestseller), Template::BestsellerCards),
    (Topic::Brands, Template::ByBrand),
    (Topic::Theme(ThemeKind::New), Template::NewCards),
    (Topic::Theme(ThemeKind::Trending), Template::TrendingCards),
];
/// This many rows more than the layout's are made, in case one is left without products.
const SPARE_ROWS: usize = 1;

pub struct TopicRow<'a> {
    pub template: Template,
    /// The facet that the title names, if it names one.
    pub subject: Option<&'a Part>,
    pub collections: Vec<Collection<'a>>,
}

pub fn emit<'a>(pool: &mut GatedPool, inputs: &Inputs<'a>, user: &UserFeatures) -> Vec<TopicRow<'a>> {
    let wanted = inputs.rows_of_cards();
    if wanted < 2 {
        return Vec::new();
    }
    let shelf = inputs.shelf;
    let of_interests = user.public_interests.iter().flat_map(|it| shelf.showable_cards(it.interest).first());
    let personal = of_interests.flat_map(|card| &card.label.parts).filter_map(|part| match part.role {
        Role::Category(_) => Some((Topic::Facet(part.facet), Template::CardsIn, Some(part))),
        Role::Price { .. } => None,
        _ => Some((Topic::Facet(part.facet), Template::BecauseYouLike, Some(part))),
    });
    let main_categories =
        shelf.main_categories.iter().filter_map(|it| shelf.cards[*it as usize].label.subject());
    let broad = BROAD_TOPICS.map(|(topic, template)| (topic, template, None));
    let broad = broad
        .into_iter()
        .chain(main_categories.map(|it| (Topic::Facet(it.facet), Template::CardsIn, Some(it))));

    let mut rows: Vec<TopicRow> = Vec::new();
    let mut tried: Vec<Topic> = Vec::new();
    // The page ends on broad rows, however many interests the shopper has.
    let all = personal.map(|it| (it, wanted.div_ceil(2))).chain(broad.map(|it| (it, wanted + SPARE_ROWS)));
    for ((topic, template, subject), most_rows) in all {
        let reads_the_same =
            |row: &TopicRow| row.subject.zip(subject).is_some_and(|(a, b)| inputs.titles.read_alike(a, b));
        if rows.len() >= most_rows || tried.contains(&topic) || rows.iter().any(reads_the_same) {
            continue;
        }
        tried.push(topic);
        let collections = choose(pool, inputs, user, topic, &rows);
        if collections.len() >= inputs.shortest_row() {
            rows.push(TopicRow { template, subject, collections });
        }
    }
    rows
}

fn choose<'a>(
    pool: &mut GatedPool,
    inputs: &Inputs<'a>,
    user: &UserFeatures,
    topic: Topic,
    above: &[TopicRow<'a>],
) -> Vec<Collection<'a>> {
    let shelf = inputs.shelf;
    let affinity =
        |interest| user.public_interests.iter().find(|it| it.interest == interest).map_or(0.0, |it| it.score);
    let cards = shelf.topics.get(&topic).into_iter().flatten().map(|index| &shelf.cards[*index as usize]);
    let mut scored: Vec<Collection> =
        score(inputs, user, cards.map(|card| (card, affinity(card.interest)))).collect();
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mix = CardMix {
        topic: if let Topic::Facet(facet) = topic { Some(facet) } else { None },
        ..CardMix::VARIED
    };
    let mut chosen: Vec<Collection> = Vec::new();
    for next in scored {
        // One subject may come back under another theme, but not with the same products.
        let is_above =
            above.iter().flat_map(|row| &row.collections).any(|it| it.card.has_same_products(next.card));
        // Cards on one topic share their first products, and each needs one of its own.
        if chosen.len() < inputs.slots()
            && !is_above
            && mix.accepts(chosen.iter(), &next)
            && represent(pool, next.card, 2 * REPRESENTATIVES + above.len())
        {
            chosen.push(next);
        }
    }
    chosen
}
