//! A page as protobuf.

use prost::Message;
use vitrine_domain::Currency;
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::page::{Card, CardBody, Carousel, Page};
use vitrine_proto::v1 as pb;

use crate::convert::pages;

pub fn write(buffer: Vec<u8>, page: &Page) -> Vec<u8> {
    let mut out = Writer(buffer);
    page.carousels.iter().for_each(|row| out.message(1, |out| carousel(out, row)));
    page.degraded.iter().for_each(|leg| out.text(2, leg.name()));
    page.warnings.iter().for_each(|warning| out.text(3, warning));
    out.text(4, &pages::next_page_token(page.next.as_ref()));
    out.0
}

fn carousel(out: &mut Writer, row: &Carousel) {
    out.text(1, &row.title);
    out.number(2, pages::carousel_kind(row.kind) as u64);
    row.cards.iter().for_each(|cell| out.message(3, |out| card(out, cell)));
    out.text(4, &row.attribution_token);
}

fn card(out: &mut Writer, card: &Card) {
    match &card.body {
        CardBody::Product(own) => {
            let text = own.text.get();
            out.text(1, text.id);
            out.number(2, pb::CardKind::Product as u64);
            out.text(3, text.title);
            out.text(4, text.url);
            out.number(5, 1);
            out.message(6, |out| product(out, own));
        }
        CardBody::Collection(link, first) => {
            out.text(1, &link.id.to_string());
            out.number(2, pb::CardKind::Collection as u64);
            out.text(3, &link.title);
            out.text(4, &link.url);
            out.number(5, link.product_count.into());
            out.message(6, |out| product(out, first));
            out.number(7, pages::theme(link.theme) as u64);
        }
        // A page has few of these.
        CardBody::Content(_) => return out.0.extend(pages::card(card.clone()).encode_to_vec()),
    }
    if let Some(explanation) = &card.explanation {
        out.message(8, |out| out.0.extend(pages::explanation(explanation.clone()).encode_to_vec()));
    }
}

fn product(out: &mut Writer, product: &ProductSummary) {
    let text = product.text.get();
    out.text(1, text.id);
    out.text(2, text.title);
    out.text(3, text.url);
    out.text(4, text.image_url);
    out.text(5, text.brand);
    out.optional(6, product.price.map(i64::cast_unsigned));
    out.optional(7, product.regular_price.map(i64::cast_unsigned));
    out.text(8, product.currency.map_or("", Currency::code));
    for attribute in &product.attributes {
        out.message(9, |out| out.0.extend(pages::attribute(attribute).encode_to_vec()));
    }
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
