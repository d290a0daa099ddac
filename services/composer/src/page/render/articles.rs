//! The cards of the row of articles.

use vitrine_domain::page::{Card, CardBody, Explanation};
use vitrine_domain::snapshot::articles::top_up;
use vitrine_relevance::UserFeatures;

use super::explain::by_interest;
use crate::page::inputs::Inputs;

/// Returns the articles about the shopper's interests, and then those for the whole audience.
pub fn cards(inputs: &Inputs, user: &UserFeatures) -> Vec<Card> {
    let articles = &inputs.shelf.articles;
    let interests = user.interests.iter().map(|affinity| (affinity.interest, affinity.score));
    let is_shown =
        |article: &u32| !inputs.rules.is_some_and(|it| it.hides_card(articles.cards[*article as usize].id));
    // Each card that a rule names may be a hidden article.
    let spare = inputs.rules.map_or(0, |rules| rules.index.cards_named());
    let mut chosen = articles.best_for(interests, inputs.slots() + spare);
    chosen.retain(|(article, _)| is_shown(article));
    chosen.truncate(inputs.slots());
    top_up(&mut chosen, articles.of_audience.iter().copied().filter(is_shown), inputs.slots());
    let card = |(article, score): (u32, f32)| Card {
        body: CardBody::Content(articles.cards[article as usize].clone()),
        explanation: inputs.request.explain.then(|| explain(score)),
    };
    chosen.into_iter().map(card).collect()
}

fn explain(score: f32) -> Explanation {
    let is_personal = score > 0.0;
    let reason = if is_personal {
        "It is about one of the shopper's interests"
    } else {
        "It is recent, or about what shoppers want"
    };
    by_interest(reason.into(), score, is_personal)
}
