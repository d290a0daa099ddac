//! Turning rows into carousels, with their titles, cards, explanations and attribution tokens.

mod articles;
mod banners;
pub mod explain;

use vitrine_domain::engagement::Context;
use vitrine_domain::limits;
use vitrine_domain::merchandising::{LayoutRow, Source};
use vitrine_domain::page::template::Template;
use vitrine_domain::page::{Card, CardBody, Carousel, RowKind, more_like};
use vitrine_domain::prefetch;
use vitrine_domain::text::{capitalised, quoted};
use vitrine_relevance::{Candidate, UserFeatures};

use super::collection::Collection;
use super::inputs::Inputs;
use super::rows::{Cell, Row, RowSpec, Title};
use super::scoring::Scored;
use crate::view::with_criteria;

pub fn carousels(inputs: &Inputs, user: &UserFeatures, scored: &Scored, rows: &[Row]) -> Vec<Carousel> {
    prefetch_text(inputs, rows, &scored.ranked.candidates);
    let carousel = |(place, Row { spec, cells, .. }): (usize, &Row)| Carousel {
        kind: spec.kind,
        title: title(inputs, spec.title),
        cards: match spec.title {
            Title::Fixed(row) if spec.kind == RowKind::Banners => banners::cards(inputs, row),
            _ => cells.iter().map(|cell| card(inputs, scored, cell, spec)).collect(),
        },
        attribution_token: token(inputs, || context(spec), place),
    };
    let mut carousels: Vec<Carousel> = rows.iter().enumerate().map(carousel).collect();

    let articles = if inputs.has_article_row() { articles::cards(inputs, user) } else { Vec::new() };
    if !articles.is_empty() {
        carousels.push(Carousel {
            kind: RowKind::Articles,
            title: title(inputs, Title::Plain(Template::Articles)),
            cards: articles,
            attribution_token: token(inputs, || Context::Carousel(RowKind::Articles), rows.len()),
        });
    }
    carousels
}

/// Returns whether an earlier page has had this title.
pub fn was_shown(inputs: &Inputs, shown: Title) -> bool {
    !inputs.is_first_page() && inputs.request.cursor.has_title(&title(inputs, shown))
}

/// Prefetches the text that the reply will be written from.
fn prefetch_text(inputs: &Inputs, rows: &[Row], candidates: &[Candidate]) {
    let cells = rows.iter().flat_map(|row| &row.cells);
    let shown = cells.clone().filter_map(|cell| candidates[cell.rank].listing.summary.as_deref());
    shown.clone().for_each(prefetch);
    inputs.products.table.prefetch(cells.clone().map(|cell| candidates[cell.rank].listing.no));
    for Collection { card, .. } in cells.filter_map(|cell| cell.collection) {
        prefetch(&*card.url);
    }
    shown.for_each(|summary| summary.text.prefetch());
}

fn card(inputs: &Inputs, scored: &Scored, cell: &Cell, row: &RowSpec) -> Card {
    let listing = scored.ranked.candidates[cell.rank].listing;
    let product = inputs.summary(listing);
    let body = match &cell.collection {
        Some(Collection { card, theme, .. }) => {
            let mut link = card.link(&theme.theme, &inputs.titles);
            // A polled card's list is the shop's own, and hides none.
            let hidden = if card.polled_until.is_some() { 0 } else { inputs.hidden_in(card.id) };
            link.product_count = link.product_count.saturating_sub(hidden);
            CardBody::Collection(with_criteria(link, inputs.request), product)
        }
        None if row.kind == RowKind::Collections => {
            let link =
                more_like::link(&product, inputs.count_like(listing.no), inputs.landing_url, &inputs.titles);
            CardBody::Collection(with_criteria(link, inputs.request), product)
        }
        None => CardBody::Product(product),
    };
    Card {
        body,
        explanation: inputs.request.explain.then(|| explain::cell(inputs, scored, cell, Some(row.title))),
    }
}

fn title(inputs: &Inputs, title: Title) -> String {
    match title {
        Title::Plain(template) => inputs.titles.fill(template, ""),
        Title::About(template, anchor) => {
            inputs.titles.fill(template, &quoted(inputs.summary(anchor).title()))
        }
        Title::Card(card) => inputs.titles.themed(&inputs.shelf.theme_of(card).theme, &card.label),
        Title::Facet(template, part) => {
            capitalised(inputs.titles.fill(template, &inputs.titles.name(std::slice::from_ref(part))))
        }
        Title::Mixcard(mixcard) => mixcard.title.clone(),
        Title::Fixed(row) => inputs.rules.map_or("", |rules| rules.title(row)).into(),
        Title::Fallback(nth) => inputs.titles.fallback(nth),
    }
}

/// The token is empty in a shop that does not record engagement.
fn token(inputs: &Inputs, context: impl FnOnce() -> Context, place: usize) -> String {
    let row = (inputs.request.cursor.rows() + place).min(limits::CAROUSELS - 1) as u8;
    inputs.sealer.as_ref().map(|sealer| sealer.seal(&context(), Some(row))).unwrap_or_default()
}

fn context(spec: &RowSpec) -> Context {
    match spec.title {
        Title::Mixcard(mixcard) => Context::Mixcard(mixcard.slug.clone()),
        Title::Fixed(LayoutRow { source: Source::Mixcard(slug), .. }) => Context::Mixcard(slug.clone()),
        _ => Context::Carousel(spec.kind),
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;
    use vitrine_domain::merchandising::Action;
    use vitrine_relevance::{Pool, Shopper, Source};

    use super::*;
    use crate::page::fixture::{NOW, Shop, rounded};
    use crate::page::gate::Gate;
    use crate::page::scoring;

    /// Renders one row, titled after product 2, that holds product 0 and a card represented by product 1.
    fn render(shop: &mut Shop) -> Carousel {
        shop.request.explain = true;
        shop.add_card("Hats", 0.0, &[1]);
        let shopper = Shopper::new(std::iter::empty(), NOW);
        shop.with_inputs(|inputs| {
            let mut pool = Pool::new(Gate::new(inputs, &[]));
            pool.emit(ProductNo(0), [(Source::BoughtWith, 3.0)]);
            pool.emit(ProductNo(1), [(Source::BoughtWith, 1.0)]);
            let user = UserFeatures::new(pool.catalog(), &shopper);
            let scored = scoring::score(inputs, &user, &pool);
            let collection = Some(Collection::new(inputs.shelf, &inputs.shelf.cards[0], 0.5));
            let title = Title::About(Template::BoughtWith, &inputs.shelf.listings[2]);
            let cells = vec![Cell::product(0), Cell { rank: 1, collection }];
            let rows = [Row::new(RowSpec { title, ..RowSpec::fallback(0) }, cells)];
            carousels(inputs, &user, &scored, &rows).remove(0)
        })
    }

    #[test]
    fn cells_become_cards_with_their_scores_and_reasons() {
        let Carousel { title, cards, .. } = render(&mut Shop::new(3, 1));
        assert_eq!(title, "Often bought with p2");
        assert_eq!(cards[1].collection().unwrap().title, "Hats");
        let described = |card: &Card| {
            let explanation = card.explanation.as_ref().unwrap();
            format!(
                "{} {} {}",
                card.product().unwrap().id(),
                rounded(explanation.score),
                explanation.signals[0].0
            )
        };
        assert_eq!(Vec::from_iter(cards.iter().map(described)), ["p0 0.751 bought_with", "p1 0.5 audience"]);
    }

    #[test]
    fn only_staff_are_told_which_rule_placed_a_card() {
        let explanation = |for_staff| {
            let mut shop = Shop::new(3, 1);
            shop.request.for_staff = for_staff;
            shop.add_rule(Action::Boost, 0);
            shop.add_rule(Action::Pin, 0);
            let explanation = render(&mut shop).cards.remove(0).explanation.unwrap();
            (explanation.reason, explanation.rules)
        };
        assert_eq!(explanation(true), ("The rule Pin-0 pins it".into(), vec!["Pin-0".into()]));
        assert_eq!(explanation(false), ("The shop features it".into(), vec![]));
    }
}
