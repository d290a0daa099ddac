//! From rows to carousels: titles, cards and explanations.

use vitrine_domain::engagement::Context;
use vitrine_domain::merchandising::{LayoutRow, Source};
use vitrine_domain::page::{Card, Carousel, Explanation, Face, RowKind};
use vitrine_domain::prefetch;
use vitrine_relevance::{Candidate, Ranked};

use super::collections::Collection;
use super::kinds::Title;
use super::rows::{Cell, Row};
use super::{Inputs, merchandised};

pub fn carousels(inputs: &Inputs, rows: &[Row], ranked: &Ranked) -> Vec<Carousel> {
    look_ahead(rows, ranked);
    let card = |cell: &Cell, title: Title| {
        let candidate = &ranked.candidates[cell.rank];
        let explain = || {
            let own = cell.collection.map_or_else(|| explain_product(ranked, candidate), explain_collection);
            merchandised::explain(
                inputs,
                (candidate.listing, cell.collection.map(|it| it.card)),
                Some(title),
                own,
            )
        };
        let product = candidate.listing.summary.in_locale(&inputs.request.locale);
        let face = match cell.collection {
            Some(Collection { card, theme, .. }) => {
                Face::Collection(card.link(&theme.theme, &inputs.titles), product)
            }
            None => Face::Product(product),
        };
        Card { face, explanation: inputs.request.explain.then(explain) }
    };
    let carousel = |(place, row): (u8, &Row)| Carousel {
        kind: row.offer.kind,
        title: title(inputs, row.offer.title),
        cards: match row.offer.kind {
            RowKind::Banners => merchandised::banners(inputs, row.offer.title),
            _ => row.cells.iter().map(|cell| card(cell, row.offer.title)).collect(),
        },
        attribution_token: inputs
            .sealer
            .as_ref()
            .map(|sealer| sealer.seal(&context(row), Some(place)))
            .unwrap_or_default(),
    };
    (0..).zip(rows).map(carousel).collect()
}

/// At the text that the reply will be written from.
fn look_ahead(rows: &[Row], ranked: &Ranked) {
    let cells = rows.iter().flat_map(|row| &row.cells);
    let shown = cells.clone().map(|cell| &*ranked.candidates[cell.rank].listing.summary);
    shown.clone().for_each(prefetch);
    for Collection { card, .. } in cells.filter_map(|cell| cell.collection) {
        [&*card.label, &*card.url].into_iter().for_each(prefetch);
    }
    shown.for_each(|summary| summary.text.prefetch());
}

fn context(row: &Row) -> Context {
    match row.offer.title {
        Title::Mixcard(mixcard) => Context::Mixcard(mixcard.slug.clone()),
        Title::Fixed(LayoutRow { source: Source::Mixcard(slug), .. }) => Context::Mixcard(slug.clone()),
        _ => Context::Carousel(row.offer.kind),
    }
}

fn title(inputs: &Inputs, title: Title) -> String {
    match title {
        Title::Plain(template) => inputs.titles.fill(template, ""),
        Title::About(template, anchor) => {
            inputs.titles.fill(template, anchor.summary.in_locale(&inputs.request.locale).title())
        }
        Title::Card(card) => inputs.titles.themed(&inputs.shelf.theme_of(card).theme, &card.label),
        Title::Mixcard(mixcard) => mixcard.title.clone(),
        Title::Fixed(row) => inputs.rules.map_or("", |ruling| ruling.title(row)).into(),
        Title::Fallback(nth) => inputs.titles.fallback(nth),
    }
}

pub fn explain_product(ranked: &Ranked, candidate: &Candidate) -> Explanation {
    let shares = ranked.explain(candidate);
    Explanation {
        reason: shares.first().map_or("It is in stock", |(signal, _)| signal.reason).into(),
        score: candidate.score,
        signals: shares.iter().map(|(signal, share)| (signal.name.into(), *share)).collect(),
        rules: Vec::new(),
    }
}

fn explain_collection(collection: &Collection) -> Explanation {
    let Collection { card, affinity, score, .. } = *collection;
    let (reason, signal) = if affinity > 0.0 {
        (format!("The shopper is interested in {}", card.label), "affinity")
    } else {
        ("It holds products that shoppers want".into(), "audience")
    };
    Explanation { reason, score, signals: vec![(signal.into(), 1.0)], rules: Vec::new() }
}
