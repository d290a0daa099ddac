//! The row of article cards.

use vitrine_domain::articles::top_up;
use vitrine_domain::engagement::Context;
use vitrine_domain::page::{Card, Carousel, Explanation, Face, RowKind};
use vitrine_domain::titles::Template;
use vitrine_relevance::UserFeatures;

use super::Inputs;

/// The shopper's own articles, then the audience's. `place` is the row's on the page, from 0.
pub fn row(inputs: &Inputs, user: &UserFeatures, place: usize) -> Carousel {
    let articles = &inputs.shelf.articles;
    let interests = user.interests.iter().map(|liked| (liked.interest, liked.score));
    let is_shown =
        |article: &u32| !inputs.rules.is_some_and(|it| it.hides_card(articles.cards[*article as usize].id));
    let spare = inputs.rules.map_or(0, |ruling| ruling.index.cards_named());
    let mut chosen = articles.best_for(interests, inputs.slots() + spare);
    chosen.retain(|(article, _)| is_shown(article));
    chosen.truncate(inputs.slots());
    top_up(&mut chosen, articles.of_audience.iter().copied().filter(is_shown), inputs.slots());
    let card = |(article, score): (u32, f32)| Card {
        face: Face::Content(articles.cards[article as usize].clone()),
        explanation: inputs.request.explain.then(|| explain(score)),
    };
    let kind = RowKind::Articles;
    let token = inputs.sealer.as_ref().map(|sealer| sealer.seal(&Context::Carousel(kind), Some(place as u8)));
    Carousel {
        kind,
        title: inputs.titles.fill(Template::Articles, ""),
        cards: chosen.into_iter().map(card).collect(),
        attribution_token: token.unwrap_or_default(),
    }
}

fn explain(score: f32) -> Explanation {
    let (reason, signal) = if score > 0.0 {
        ("It is about one of the shopper's interests", "affinity")
    } else {
        ("It is recent, or about what shoppers want", "audience")
    };
    Explanation { reason: reason.into(), score, signals: vec![(signal.into(), 1.0)], rules: Vec::new() }
}
