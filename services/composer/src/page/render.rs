//! From rows to carousels: titles, cards and explanations.

use vitrine_domain::page::{Card, Carousel, Explanation};

use super::Inputs;
use super::collections::Collection;
use super::kinds::Title;
use super::pool::Candidate;
use super::rows::{Cell, Row};

pub fn carousels(inputs: &Inputs, rows: &[Row], candidates: &[Candidate]) -> Vec<Carousel> {
    let card = |cell: &Cell| {
        let candidate = &candidates[cell.rank];
        let explain = || cell.collection.map_or_else(|| explain_product(candidate), explain_collection);
        Card {
            product: candidate.listing.summary.in_locale(&inputs.request.locale),
            collection: cell
                .collection
                .map(|collection| collection.card.link(&collection.theme.theme, &inputs.titles)),
            explanation: inputs.request.explain.then(explain),
        }
    };
    let carousel = |row: &Row| Carousel {
        kind: row.offer.kind,
        title: title(inputs, row.offer.title),
        cards: row.cells.iter().map(card).collect(),
    };
    rows.iter().map(carousel).collect()
}

fn title(inputs: &Inputs, title: Title) -> String {
    match title {
        Title::Plain(template) => inputs.titles.fill(template, ""),
        Title::About(template, anchor) => {
            inputs.titles.fill(template, &anchor.summary.in_locale(&inputs.request.locale).title)
        }
        Title::Card(card) => inputs.titles.themed(&inputs.shelf.theme_of(card).theme, &card.label),
        Title::Fallback(nth) => inputs.titles.fallback(nth),
    }
}

fn explain_product(candidate: &Candidate) -> Explanation {
    let mut parts = candidate.parts.named();
    parts.sort_by(|a, b| b.2.total_cmp(&a.2));
    let is_filler = parts[0].0 == "popularity" && !candidate.marks.has(super::kinds::Mark::Popular);
    let shares = parts
        .iter()
        .filter(|(.., part)| *part > 0.0)
        .map(|(name, _, part)| ((*name).into(), part / candidate.score));
    Explanation {
        reason: if is_filler { "It is in stock" } else { parts[0].1 }.into(),
        score: candidate.score,
        signals: shares.collect(),
    }
}

fn explain_collection(collection: &Collection) -> Explanation {
    let Collection { card, affinity, score, .. } = *collection;
    let (reason, signal) = if affinity > 0.0 {
        (format!("The shopper is interested in {}", card.label), "affinity")
    } else {
        ("It suits the shop's audience".into(), "audience")
    };
    Explanation { reason, score, signals: vec![(signal.into(), 1.0)] }
}
