//! Answers for a model to read: a few named fields, numbers as numbers, and money as a decimal.

use serde_json::{Value, json};
use vitrine_domain::Currency;
use vitrine_proto::v1 as pb;

fn money(minor_units: f64, currency: &str) -> f64 {
    minor_units.round() / 10_f64.powi(currency.parse().map_or(2, Currency::exponent) as i32)
}

fn rate(rate: f64) -> f64 {
    (rate * 1e4).round() / 1e4
}

fn without_blanks(mut row: Value) -> Value {
    if let Some(fields) = row.as_object_mut() {
        fields.retain(|_, field| !field.is_null() && field != "");
    }
    row
}

/// Adds the markets whose money an answer leaves out, if there are any.
pub fn naming_left_out(mut answer: Value, markets: Vec<String>) -> Value {
    if !markets.is_empty() {
        answer["marketsWhoseRevenueIsLeftOut"] = markets.into();
    }
    answer
}

pub fn engagement(row: pb::Engagement, currency: &str) -> Value {
    without_blanks(json!({
        "productId": row.product_id,
        "cardId": row.card_id,
        "title": row.title,
        "impressions": row.impressions,
        "clicks": row.clicks,
        "views": row.views,
        "addToCarts": row.add_to_carts,
        "orders": row.orders,
        "units": row.units,
        "revenue": money(row.revenue as f64, currency),
        "meanPosition": rate(row.mean_position),
        "clickThrough": rate(row.click_through),
        "addsPerView": rate(row.adds_per_view),
        "ordersPerView": rate(row.orders_per_view),
        "revenuePerThousandImpressions": money(row.revenue_per_thousand_impressions, currency),
    }))
}

pub fn context(pb::ContextTotals { context, totals }: pb::ContextTotals, currency: &str) -> Value {
    let mut row = engagement(totals.unwrap_or_default(), currency);
    row["context"] = context.into();
    row
}

pub fn interest(entry: pb::AudienceInterest) -> Value {
    let pb::Interest { label, facets, .. } = entry.interest.unwrap_or_default();
    json!({ "label": label, "facets": facets, "share": rate(entry.share.into()) })
}

/// Even without scores, the cards of a mixcard that weighs margin tell which margins are high.
pub fn page(preview: pb::PreviewHomeResponse, limit: usize, hides_mixcards: bool) -> Value {
    let pb::PreviewHomeResponse { page, layout, campaigns, .. } = preview;
    let page = page.unwrap_or_default();
    let is_hidden = |row: &pb::Carousel| hides_mixcards && row.kind() == pb::CarouselKind::Mixcard;
    let mut cells: Vec<_> = (page.carousels.iter().enumerate().filter(|(_, row)| !is_hidden(row)))
        .flat_map(|(index, row)| (0..row.cards.len()).map(move |column| (column, index)))
        .collect();
    cells.sort_unstable();
    cells.truncate(limit);
    let carousel = |(index, row): (usize, &pb::Carousel)| {
        let shown = cells.iter().filter(|cell| cell.1 == index).count();
        without_blanks(json!({
            "title": row.title,
            "kind": row.kind(),
            "cardCount": row.cards.len(),
            "cards": row.cards[..shown].iter().map(card).collect::<Vec<_>>(),
            "withheld": is_hidden(row).then_some("One of the shop's mixcards weighs a confidential figure."),
        }))
    };
    let carousels: Vec<_> = page.carousels.iter().enumerate().map(carousel).collect();
    without_blanks(
        json!({ "carousels": carousels, "layout": layout, "campaigns": campaigns, "degraded": page.degraded }),
    )
}

fn card(card: &pb::Card) -> Value {
    let product = card.product.as_ref().filter(|_| card.kind() == pb::CardKind::Product);
    without_blanks(json!({
        "id": card.id,
        "kind": card.kind(),
        "title": card.title,
        "url": card.url,
        "brand": product.map(|product| &product.brand),
        "price": product.and_then(|product| Some(money(product.price? as f64, &product.currency))),
        "currency": product.map(|product| &product.currency),
        "productCount": (card.kind() == pb::CardKind::Collection).then_some(card.product_count),
        "reason": card.explanation.as_ref().map(|explanation| &explanation.reason),
    }))
}
