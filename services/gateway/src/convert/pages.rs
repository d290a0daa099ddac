//! Pages and their cards.

use vitrine_domain::Currency;
use vitrine_domain::catalog::summary::{ProductSummary, ShownAttribute, Texts};
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::page::cursor::Cursor;
use vitrine_domain::page::{Card, CardBody, Carousel, Content, ContentKind, Explanation, Page, RowKind};
use vitrine_proto::v1 as pb;

use super::timestamp;

pub fn page(page: Page) -> pb::ComposeHomeResponse {
    let carousel = |Carousel { kind, title, cards, attribution_token }| pb::Carousel {
        title,
        attribution_token,
        kind: carousel_kind(kind).into(),
        cards: cards.into_iter().map(card).collect(),
    };
    pb::ComposeHomeResponse {
        carousels: page.carousels.into_iter().map(carousel).collect(),
        degraded: page.degraded.iter().map(|leg| leg.name().into()).collect(),
        warnings: page.warnings,
        next_page_token: next_page_token(page.next.as_ref()),
    }
}

pub fn next_page_token(next: Option<&Cursor>) -> String {
    next.map(super::page_token::write).unwrap_or_default()
}

pub fn card(card: Card) -> pb::Card {
    let body = match card.body {
        CardBody::Collection(link, first) => pb::Card {
            id: link.id.to_string(),
            kind: pb::CardKind::Collection.into(),
            title: link.title,
            url: link.url,
            product_count: link.product_count,
            product: Some(product(&first)),
            theme: theme(link.theme).into(),
            ..pb::Card::default()
        },
        CardBody::Product(own) => pb::Card {
            id: own.id().into(),
            kind: pb::CardKind::Product.into(),
            title: own.title().into(),
            url: own.text.get().url.into(),
            product_count: 1,
            product: Some(product(&own)),
            ..pb::Card::default()
        },
        CardBody::Content(shown) => content(&shown),
    };
    pb::Card { explanation: card.explanation.map(explanation), ..body }
}

fn content(content: &Content) -> pb::Card {
    let Content { kind, id, title, url, image_url, text, published_at } = content.clone();
    let kind = match kind {
        ContentKind::Article => pb::CardKind::Article,
        ContentKind::Banner => pb::CardKind::Banner,
    };
    let id = id.to_string();
    let publish_time = published_at.map(timestamp);
    pb::Card { id, kind: kind.into(), title, url, image_url, text, publish_time, ..pb::Card::default() }
}

pub fn product(product: &ProductSummary) -> pb::Product {
    let ProductSummary { price, regular_price, currency, .. } = *product;
    let Texts { id, title, url, image_url, brand } = product.text.get();
    let [id, title, url, image_url, brand] = [id, title, url, image_url, brand].map(String::from);
    let currency = currency.map_or("", Currency::code).into();
    let attributes = product.attributes.iter().map(attribute).collect();
    pb::Product { id, title, url, image_url, brand, price, regular_price, currency, attributes }
}

pub fn attribute(ShownAttribute { name, values }: &ShownAttribute) -> pb::ProductAttribute {
    pb::ProductAttribute { name: name.clone(), values: values.clone() }
}

pub fn explanation(Explanation { reason, score, signals, rules }: Explanation) -> pb::Explanation {
    let signals = signals.into_iter().map(|(name, share)| pb::Signal { name, share }).collect();
    pb::Explanation { reason, score, signals, rules }
}

pub fn theme(kind: ThemeKind) -> pb::Theme {
    match kind {
        ThemeKind::Bestseller => pb::Theme::Bestseller,
        ThemeKind::Trending => pb::Theme::Trending,
        ThemeKind::Discount => pb::Theme::Discount,
        ThemeKind::New => pb::Theme::New,
        ThemeKind::Range => pb::Theme::Range,
        ThemeKind::Offer => pb::Theme::Offer,
        ThemeKind::Collection => pb::Theme::Collection,
    }
}

pub fn carousel_kind(kind: RowKind) -> pb::CarouselKind {
    pb::CarouselKind::try_from(kind.number()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_kind_has_its_own_name_in_the_public_api() {
        for kind in RowKind::ALL {
            let expected = format!("CAROUSEL_KIND_{}", kind.name().to_uppercase());
            assert_eq!(carousel_kind(*kind).as_str_name(), expected);
        }
    }
}
