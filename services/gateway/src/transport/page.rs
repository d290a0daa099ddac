//! Writes a page as protobuf straight from the composer's shared products.
//!
//! The generated message owns its text, so building one costs some 400 allocations a page, and
//! prost then measures each level again. A test holds these bytes equal to the generated ones.

use prost::Message;
use vitrine_domain::Currency;
use vitrine_domain::page::{Card, Carousel, Face, Page};
use vitrine_domain::product::ProductSummary;
use vitrine_proto::v1 as pb;

use super::Reply;
use crate::convert::pages;

const USUAL_CARD_BYTES: usize = 400;

pub struct PageReply(pub Page);

impl PageReply {
    fn buffer(&self) -> Vec<u8> {
        let cards: usize = self.0.carousels.iter().map(|row| row.cards.len()).sum();
        Vec::with_capacity(cards * USUAL_CARD_BYTES)
    }
}

impl Reply for PageReply {
    fn into_protobuf(self) -> Vec<u8> {
        let mut out = Writer(self.buffer());
        self.0.carousels.iter().for_each(|row| out.message(1, |out| carousel(out, row)));
        self.0.degraded.iter().for_each(|leg| out.text(2, leg.name()));
        out.0
    }

    fn into_json(self) -> serde_json::Result<Vec<u8>> {
        let mut out = self.buffer();
        serde_json::to_writer(&mut out, &pages::page(self.0))?;
        Ok(out)
    }
}

fn carousel(out: &mut Writer, row: &Carousel) {
    out.text(1, &row.title);
    out.number(2, pages::carousel_kind(row.kind) as u64);
    row.cards.iter().for_each(|cell| out.message(3, |out| card(out, cell)));
    out.text(4, &row.attribution_token);
}

fn card(out: &mut Writer, card: &Card) {
    match &card.face {
        Face::Product(own) => {
            out.text(1, &own.id);
            out.number(2, pb::CardKind::Product as u64);
            out.text(3, &own.title);
            out.text(4, &own.url);
            out.number(5, 1);
            out.message(6, |out| product(out, own));
        }
        Face::Collection(link, first) => {
            out.text(1, &link.id.to_string());
            out.number(2, pb::CardKind::Collection as u64);
            out.text(3, &link.title);
            out.text(4, &link.url);
            out.number(5, link.product_count.into());
            out.message(6, |out| product(out, first));
            out.number(7, pages::theme(link.theme) as u64);
        }
        // A page has few of these.
        Face::Content(_) => return out.0.extend(pages::card(card.clone()).encode_to_vec()),
    }
    if let Some(explanation) = &card.explanation {
        out.message(8, |out| out.0.extend(pages::explanation(explanation.clone()).encode_to_vec()));
    }
}

fn product(out: &mut Writer, product: &ProductSummary) {
    out.text(1, &product.id);
    out.text(2, &product.title);
    out.text(3, &product.url);
    out.text(4, &product.image_url);
    out.text(5, &product.brand);
    out.optional(6, product.price.map(i64::cast_unsigned));
    out.optional(7, product.regular_price.map(i64::cast_unsigned));
    out.text(8, product.currency.map_or("", Currency::code));
}

/// Writes fields numbered below 16, whose keys take one byte. Default values are left out.
struct Writer(Vec<u8>);

impl Writer {
    const LENGTH_DELIMITED: u8 = 2;

    fn number(&mut self, field: u8, value: u64) {
        self.optional(field, (value != 0).then_some(value));
    }

    fn optional(&mut self, field: u8, value: Option<u64>) {
        if let Some(value) = value {
            self.0.push(field << 3);
            self.varint(value);
        }
    }

    fn text(&mut self, field: u8, text: &str) {
        if !text.is_empty() {
            self.0.push(field << 3 | Self::LENGTH_DELIMITED);
            self.varint(text.len() as u64);
            self.0.extend_from_slice(text.as_bytes());
        }
    }

    /// The length comes before the fields but is known after them. Two bytes are kept for it, and
    /// the fields move only when it takes another number.
    fn message(&mut self, field: u8, write: impl FnOnce(&mut Self)) {
        self.0.extend_from_slice(&[field << 3 | Self::LENGTH_DELIMITED, 0, 0]);
        let start = self.0.len();
        write(self);
        let end = self.0.len();
        self.varint((end - start) as u64);
        let mut length = [0; 10];
        let length = &mut length[..self.0.len() - end];
        length.copy_from_slice(&self.0[end..]);
        self.0.truncate(end);
        self.0.splice(start - 2..start, length.iter().copied());
    }

    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, json};
    use vitrine_domain::page::{CollectionLink, Content, ContentKind, Explanation, Leg, RowKind};
    use vitrine_domain::theme::ThemeKind;
    use vitrine_domain::{CardId, Time};

    use super::*;

    /// A product card, a collection card with every field, a card with none, and an article.
    fn page(title_bytes: usize) -> Page {
        let product = Arc::new(ProductSummary {
            id: "p1".into(),
            title: "x".repeat(title_bytes),
            url: "/p1".into(),
            image_url: "/p1.png".into(),
            brand: "Müller".into(),
            price: Some(0),
            regular_price: Some(1 << 40),
            currency: "EUR".parse().ok(),
            translations: Vec::new(),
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
            Card { face: Face::Product(product.clone()), explanation: None },
            Card { face: Face::Collection(link, product), explanation: Some(why) },
            Card { face: Face::Product(Arc::default()), explanation: None },
            Card { face: Face::Content(article.into()), explanation: None },
        ];
        let row =
            Carousel { kind: RowKind::Deals, title: "Row".into(), cards, attribution_token: "sealed".into() };
        Page { carousels: vec![row.clone(), row], degraded: vec![Leg::Profile, Leg::Stock] }
    }

    #[test]
    fn the_bytes_are_those_of_the_generated_message() {
        for page in (0..200).chain(16_300..16_400).map(page).chain([Page::default()]) {
            assert_eq!(PageReply(page.clone()).into_protobuf(), pages::page(page).encode_to_vec());
        }
    }

    #[test]
    fn json_has_the_fields_of_the_contract() {
        let parsed = |page| serde_json::from_slice::<Value>(&PageReply(page).into_json().unwrap()).unwrap();
        assert_eq!(parsed(Page::default()), json!({"carousels": [], "degraded": []}));
        let page = parsed(page(1));
        let face = |slot: usize| {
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
        assert_eq!(face(0), json!(["p1", "CARD_KIND_PRODUCT", "x", "/p1", 1, "p1"]));
        assert_eq!(face(3), json!(["000000000000000b", "CARD_KIND_ARTICLE", "Care", "/care", 0, null]));
        assert_eq!(
            face(1),
            json!(["000000000000000a", "CARD_KIND_COLLECTION", "Deals", "/deals", 300, "p1"])
        );
    }
}
