//! The cards of a layout's row of banners.

use std::sync::Arc;

use vitrine_domain::merchandising::{Banner, LayoutRow};
use vitrine_domain::page::{Card, CardBody, Content, ContentKind, Explanation};

use super::explain::FEATURED;
use crate::page::inputs::Inputs;

pub fn cards<'a>(inputs: &Inputs<'a>, row: &'a LayoutRow) -> Vec<Card> {
    let Some(rules) = inputs.rules else { return Vec::new() };
    let card = |banner: &Banner| {
        let content = Content {
            kind: ContentKind::Banner,
            id: banner.card_id(),
            title: banner.title.in_locale(rules.locale).into(),
            url: banner.url.clone(),
            image_url: banner.image_url.clone(),
            text: banner.text.in_locale(rules.locale).into(),
            published_at: None,
        };
        let explanation = inputs.request.explain.then(|| explain(inputs, banner));
        Card { body: CardBody::Content(Arc::new(content)), explanation }
    };
    rules.banners(&row.source).take(inputs.slots()).map(card).collect()
}

fn explain(inputs: &Inputs, banner: &Banner) -> Explanation {
    let reason = if inputs.request.for_staff {
        format!("The layout has the banner {} here", banner.id)
    } else {
        FEATURED.into()
    };
    Explanation { reason, ..Explanation::default() }
}
