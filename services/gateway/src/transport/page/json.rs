//! A page in the proto3 JSON mapping. serde_json writes each value, and the rest is constant.

use serde::Serialize;
use serde_json::Result;
use vitrine_domain::Currency;
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::page::{Card, CardBody, Carousel, Page};

use crate::convert::pages;

pub fn write(buffer: Vec<u8>, page: &Page) -> Result<Vec<u8>> {
    let mut out = Writer(buffer);
    out.list(r#"{"carousels":"#, &page.carousels, carousel)?;
    out.list(r#","degraded":"#, &page.degraded, |out, leg| out.value("", leg.name()))?;
    out.value(r#","warnings":"#, &page.warnings)?;
    out.value(r#","nextPageToken":"#, &pages::next_page_token(page.next.as_ref()))?;
    out.raw("}");
    Ok(out.0)
}

fn carousel(out: &mut Writer, row: &Carousel) -> Result<()> {
    out.value(r#"{"title":"#, &row.title)?;
    out.value(r#","kind":"#, &pages::carousel_kind(row.kind))?;
    out.list(r#","cards":"#, &row.cards, card)?;
    out.value(r#","attributionToken":"#, &row.attribution_token)?;
    out.raw("}");
    Ok(())
}

fn card(out: &mut Writer, card: &Card) -> Result<()> {
    match &card.body {
        CardBody::Product(own) => {
            let text = own.text.get();
            out.value(r#"{"id":"#, text.id)?;
            out.value(r#","kind":"CARD_KIND_PRODUCT","title":"#, text.title)?;
            out.value(r#","url":"#, text.url)?;
            out.raw(r#","productCount":1"#);
            product(out, own)?;
            out.raw(r#","theme":"THEME_UNSPECIFIED""#);
        }
        CardBody::Collection(link, first) => {
            out.value(r#"{"id":"#, &format_args!("{}", link.id))?;
            out.value(r#","kind":"CARD_KIND_COLLECTION","title":"#, &link.title)?;
            out.value(r#","url":"#, &link.url)?;
            out.value(r#","productCount":"#, &link.product_count)?;
            product(out, first)?;
            out.value(r#","theme":"#, &pages::theme(link.theme))?;
        }
        // A page has few of these.
        CardBody::Content(_) => return out.value("", &pages::card(card.clone())),
    }
    if let Some(explanation) = &card.explanation {
        out.value(r#","explanation":"#, &pages::explanation(explanation.clone()))?;
    }
    out.raw(r#","imageUrl":"","text":""}"#);
    Ok(())
}

fn product(out: &mut Writer, product: &ProductSummary) -> Result<()> {
    let text = product.text.get();
    out.value(r#","product":{"id":"#, text.id)?;
    out.value(r#","title":"#, text.title)?;
    out.value(r#","url":"#, text.url)?;
    out.value(r#","imageUrl":"#, text.image_url)?;
    out.value(r#","brand":"#, text.brand)?;
    // The mapping puts a 64-bit number in quotes.
    for (key, price) in [(r#","price":""#, product.price), (r#","regularPrice":""#, product.regular_price)] {
        if let Some(price) = price {
            out.value(key, &price)?;
            out.raw("\"");
        }
    }
    out.value(r#","currency":"#, product.currency.map_or("", Currency::code))?;
    if product.attributes.is_empty() {
        out.raw(r#","attributes":[]}"#);
        return Ok(());
    }
    out.list(r#","attributes":"#, &product.attributes, |out, it| out.value("", &pages::attribute(it)))?;
    out.raw("}");
    Ok(())
}

struct Writer(Vec<u8>);

impl Writer {
    #[inline]
    fn raw(&mut self, json: &'static str) {
        self.0.extend_from_slice(json.as_bytes());
    }

    #[inline]
    fn value(&mut self, before: &'static str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.raw(before);
        serde_json::to_writer(&mut self.0, value)
    }

    fn list<T>(
        &mut self,
        before: &'static str,
        items: &[T],
        write: fn(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        self.raw(before);
        self.raw("[");
        for (place, item) in items.iter().enumerate() {
            self.raw(if place == 0 { "" } else { "," });
            write(self, item)?;
        }
        self.raw("]");
        Ok(())
    }
}
