//! Converts products and cards as pages show them.

use vitrine_api::cards::{BrowseRequest, CardQuery, CollectionPage};
use vitrine_domain::catalog::summary::{ProductSummary, Texts};
use vitrine_domain::merchandising::Segment;

use vitrine_domain::page::{Card, CardBody, CollectionLink, Content, ContentKind, Explanation};
use vitrine_domain::{Error, Result};
use vitrine_records::Convert;

use crate::convert::{read, write};
use crate::pb;

message!(CardQuery => CardQuery { text, theme_slug, interest, locale, limit });
message!(Card => Card { body, explanation });
oneof!(CardBody => CardBody {
    Product(product),
    Collection(link, product) in CollectionBody,
    Content(content),
} in card_body);
message!(CollectionLink => CollectionLink { id, theme, title, url, product_count });
message!(Content => Content { kind, id, title, url, image_url, text, published_at });
enumeration!(ContentKind => ContentKind { Article, Banner });
message!(Explanation => Explanation { reason, score, signals, rules });
pair!((String, f32) => SignalShare { name, share });
message!(BrowseRequest => BrowseQuery {
    card, locale, segment, criteria, left_out, is_by_number, after, count, promoted,
});
message!(Segment => Segment { returning, interests, traits, is_unknown });
message!(CollectionPage => CollectionPage { card, products, picked });

impl Convert<pb::ProductSummary> for ProductSummary {
    fn to_proto(&self) -> pb::ProductSummary {
        let Texts { id, title, url, image_url, brand } = self.text.get();
        let title_start = id.len() as u32;
        let url_start = title_start + title.len() as u32;
        let image_url_start = url_start + url.len() as u32;
        pb::ProductSummary {
            text: [id, title, url, image_url, brand].concat(),
            title_start,
            url_start,
            image_url_start,
            brand_start: image_url_start + image_url.len() as u32,
            price: self.price,
            regular_price: self.regular_price,
            currency: write(&self.currency),
            translations: self.translations.iter().map(Convert::to_proto).collect(),
        }
    }

    fn from_proto(proto: pb::ProductSummary) -> Result<Self> {
        let part = |start: u32, end: u32| {
            let part = proto.text.get(start as usize..end as usize);
            part.ok_or_else(|| Error::invalid("a product's offsets do not fit its text"))
        };
        let texts = Texts {
            id: part(0, proto.title_start)?,
            title: part(proto.title_start, proto.url_start)?,
            url: part(proto.url_start, proto.image_url_start)?,
            image_url: part(proto.image_url_start, proto.brand_start)?,
            brand: part(proto.brand_start, proto.text.len() as u32)?,
        };
        Ok(Self {
            text: texts.into(),
            price: proto.price,
            regular_price: proto.regular_price,
            currency: read(proto.currency)?,
            translations: vitrine_records::from_protos(proto.translations)?.into_boxed_slice(),
            attributes: Box::default(),
        })
    }
}

#[cfg(test)]
mod tests {

    use vitrine_domain::catalog::product::Translation;

    use super::*;

    fn summary() -> ProductSummary {
        let texts = Texts { id: "ü1", title: "Mug", url: "/mug", image_url: "", brand: "Öko" };
        ProductSummary {
            text: texts.into(),
            price: Some(0),
            regular_price: Some(900),
            currency: "EUR".parse().ok(),
            attributes: Box::default(),
            translations: [Translation { locale: "de".into(), title: "Becher".into(), url: "".into() }]
                .into(),
        }
    }

    #[test]
    fn a_summary_crosses_unchanged() {
        let message: pb::ProductSummary = summary().to_proto();
        assert_eq!(ProductSummary::from_proto(message), Ok(summary()));
    }

    #[test]
    fn an_offset_within_a_character_is_refused() {
        let mut message: pb::ProductSummary = summary().to_proto();
        message.title_start = 1;
        assert!(ProductSummary::from_proto(message).is_err());
    }
}
