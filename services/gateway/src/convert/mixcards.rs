//! Mixcards and their scores.

use vitrine_api::ranking::NamedProduct;
use vitrine_domain::CardId;
use vitrine_domain::engagement::{AttributeWeight, Coefficients, Metric, Mixcard};
use vitrine_engagement::Ranked;
use vitrine_proto::v1 as pb;

fn metrics(values: [f32; Metric::COUNT], with_margin: bool) -> Option<pb::Metrics> {
    let [conversion, add_to_cart_rate, revenue, margin, units, click_through, trend] = values;
    let margin = with_margin.then_some(margin);
    Some(pb::Metrics { conversion, add_to_cart_rate, revenue, margin, units, click_through, trend })
}

fn read_coefficients(metrics: Option<pb::Metrics>) -> Coefficients {
    let pb::Metrics { conversion, add_to_cart_rate, revenue, margin, units, click_through, trend } =
        metrics.unwrap_or_default();
    Coefficients([conversion, add_to_cart_rate, revenue, margin.unwrap_or(0.0), units, click_through, trend])
}

pub fn mixcard(
    Mixcard { slug, title, coefficients, category, brand, home_row, attributes }: Mixcard,
) -> pb::Mixcard {
    let weight = |AttributeWeight { name, coefficient }| pb::AttributeWeight { name, coefficient };
    let attributes = attributes.into_iter().map(weight).collect();
    pb::Mixcard {
        slug,
        title,
        coefficients: metrics(coefficients.0, true),
        category,
        brand,
        home_row,
        attributes,
    }
}

pub fn read_mixcard(
    pb::Mixcard { slug, title, coefficients, category, brand, home_row, attributes }: pb::Mixcard,
) -> Mixcard {
    let weight = |pb::AttributeWeight { name, coefficient }| AttributeWeight { name, coefficient };
    let attributes = attributes.into_iter().map(weight).collect();
    Mixcard {
        slug,
        title,
        coefficients: read_coefficients(coefficients),
        category,
        brand,
        home_row,
        attributes,
    }
}

pub fn scored_product(ranked: Ranked<NamedProduct>, with_margin: bool) -> pb::Scored {
    let scored = scored(&ranked, with_margin);
    pb::Scored { product_id: ranked.subject.id, title: ranked.subject.title, ..scored }
}

pub fn scored_card(ranked: Ranked<CardId>, with_margin: bool) -> pb::Scored {
    pb::Scored { card_id: ranked.subject.to_string(), ..scored(&ranked, with_margin) }
}

fn scored<S>(ranked: &Ranked<S>, with_margin: bool) -> pb::Scored {
    pb::Scored { score: ranked.score, metrics: metrics(ranked.metrics, with_margin), ..pb::Scored::default() }
}
