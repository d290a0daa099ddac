//! Writes a page straight from the composer's shared products.
//!
//! The generated message owns its text, so building one costs some 400 allocations a page. Tests
//! hold these bytes equal to the generated ones.

mod json;
mod protobuf;

use vitrine_domain::page::Page;

use super::Reply;

const USUAL_CARD_BYTES: usize = 512;

pub struct PageReply(pub Page);

impl PageReply {
    fn buffer(&self) -> Vec<u8> {
        let cards: usize = self.0.carousels.iter().map(|row| row.cards.len()).sum();
        Vec::with_capacity(cards * USUAL_CARD_BYTES)
    }
}

impl Reply for PageReply {
    fn into_protobuf(self) -> Vec<u8> {
        protobuf::write(self.buffer(), &self.0)
    }

    fn into_json(self) -> serde_json::Result<Vec<u8>> {
        json::write(self.buffer(), &self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use prost::Message;
    use serde_json::{Value, json};
    use vitrine_domain::catalog::summary::{ProductSummary, ShownAttribute, Texts};
    use vitrine_domain::catalog::theme::ThemeKind;
    use vitrine_domain::page::{
        Card, CardBody, Carousel, CollectionLink, Content, ContentKind, Explanation, Leg, RowKind,
    };
    use vitrine_domain::{CardId, Time};

    use super::*;
    use crate::convert::pages;

    /// A product card, a collection card with every field, a card with none, and an article.
    fn page(title_bytes: usize) -> Page {
        let product = Arc::new(ProductSummary {
            text: Texts {
                id: "p1",
                title: &"x".repeat(title_bytes),
                url: "/p1",
                image_url: "/p1.png",
                brand: "Müller \"\\\n",
            }
            .into(),
            price: Some(0),
            regular_price: Some(1 << 40),
            currency: "EUR".parse().ok(),
            translations: Box::default(),
            attributes: [ShownAttribute { name: "size".into(), values: vec!["S".into(), "M".into()] }].into(),
        });
        let (title, url) = ("Deals".into(), "/deals".into());
        let link =
            CollectionLink { id: CardId(10), theme: ThemeKind::Discount, title, url, product_count: 300 };
        let why = Explanation {
            reason: "why".into(),
            score: 0.5,
            signals: vec![("sales".into(), 1.0)],
            rules: vec!["pin".into()],
        };
        let article = Content {
            kind: ContentKind::Article,
            id: CardId(11),
            title: "Care".into(),
            url: "/care".into(),
            image_url: "/care.png".into(),
            text: "How to".into(),
            published_at: Some(Time(1_000)),
        };
        let cards = vec![
            Card { body: CardBody::Product(product.clone()), explanation: None },
            Card { body: CardBody::Collection(link, product), explanation: Some(why) },
            Card { body: CardBody::Product(Arc::default()), explanation: None },
            Card { body: CardBody::Content(article.into()), explanation: None },
        ];
        let row =
            Carousel { kind: RowKind::Deals, title: "Row".into(), cards, attribution_token: "sealed".into() };
        Page {
            next: Some(Default::default()),
            carousels: vec![row.clone(), row],
            degraded: vec![Leg::Profile, Leg::Stock],
            warnings: vec!["a \"row\"".into()],
        }
    }

    #[test]
    fn the_bytes_are_those_of_the_generated_message() {
        for page in (0..200).chain(16_300..16_400).map(page).chain([Page::default()]) {
            let generated = pages::page(page.clone());
            assert_eq!(PageReply(page.clone()).into_protobuf(), generated.encode_to_vec());
            let json = String::from_utf8(PageReply(page).into_json().unwrap()).unwrap();
            assert_eq!(json, serde_json::to_string(&generated).unwrap());
        }
    }

    #[test]
    fn json_has_the_fields_of_the_contract() {
        let parsed = |page| serde_json::from_slice::<Value>(&PageReply(page).into_json().unwrap()).unwrap();
        assert_eq!(
            parsed(Page::default()),
            json!({"carousels": [], "degraded": [], "warnings": [], "nextPageToken": "" })
        );
        let page = parsed(page(1));
        let body = |slot: usize| {
            let card = &page["carousels"][0]["cards"][slot];
            json!([
                card["id"],
                card["kind"],
                card["title"],
                card["url"],
                card["productCount"],
                card["product"]["id"]
            ])
        };
        assert_eq!(body(0), json!(["p1", "CARD_KIND_PRODUCT", "x", "/p1", 1, "p1"]));
        assert_eq!(body(3), json!(["000000000000000b", "CARD_KIND_ARTICLE", "Care", "/care", 0, null]));
        assert_eq!(
            body(1),
            json!(["000000000000000a", "CARD_KIND_COLLECTION", "Deals", "/deals", 300, "p1"])
        );
    }
}
