//! Converts products and cards as pages show them.

use vitrine_api::cards::{BrowseRequest, CardQuery, CollectionPage};
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::descriptors::Descriptors;
use vitrine_domain::catalog::size::Sizes;
use vitrine_domain::catalog::style::Style;
use vitrine_domain::catalog::summary::{ProductSummary, Texts};
use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::{Card, CardBody, CollectionLink, Content, ContentKind, Explanation};
use vitrine_domain::snapshot::shelf::{Listing, Sketch, WordSketch};
use vitrine_domain::{Error, InterestId, Result};
use vitrine_records::Convert;

use crate::convert::{read, write};
use crate::pb;

wrapped!(Option<Listing> => ListingResult { listing });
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
message!(BrowseRequest => BrowseQuery { card, locale, preview, segment, page_size, page_token });
message!(Segment => Segment { returning, interests, traits });
message!(CollectionPage => CollectionPage { card, products, attribution_token, next_page_token });

impl Convert<pb::Listing> for Listing {
    fn to_proto(&self) -> pb::Listing {
        let [category_hash, brand_hash] = self.groups;
        pb::Listing {
            number: write(&self.no),
            themes: write(&self.themes),
            category_hash,
            brand_hash,
            interest_sketch: write(&self.sketch),
            title_sketch: self.title.0,
            style: self.descriptors.style.0,
            department: self.descriptors.department.0.into(),
            sizes_in_stock: self.descriptors.sizes_in_stock.0.into(),
            sizes_sold_out: self.descriptors.sizes_sold_out.into(),

            interests: self.interests.iter().map(|interest| interest.0).collect(),
            public_interest_count: self.public_interest_count.into(),
            summary: write(&self.summary),
        }
    }

    fn from_proto(proto: pb::Listing) -> Result<Self> {
        if proto.public_interest_count as usize > proto.interests.len() {
            return Err(Error::invalid("a listing has more public interests than interests"));
        }
        Ok(Self {
            no: read(proto.number)?,
            themes: read(proto.themes)?,
            groups: [proto.category_hash, proto.brand_hash],
            sketch: read(proto.interest_sketch)?,
            title: WordSketch(proto.title_sketch),
            descriptors: Descriptors {
                style: Style(proto.style),
                department: Departments(read(proto.department)?),
                sizes_in_stock: Sizes(read(proto.sizes_in_stock)?),
                sizes_sold_out: read(proto.sizes_sold_out)?,
            },

            interests: proto.interests.into_iter().map(InterestId).collect(),
            public_interest_count: read(proto.public_interest_count)?,
            summary: read(proto.summary)?,
        })
    }
}

impl Convert<pb::Sketch> for Sketch {
    fn to_proto(&self) -> pb::Sketch {
        let [first, second] = self.0;
        pb::Sketch { first, second }
    }

    fn from_proto(proto: pb::Sketch) -> Result<Self> {
        Ok(Self([proto.first, proto.second]))
    }
}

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
        })
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;
    use vitrine_domain::catalog::product::Translation;

    use super::*;

    fn listing() -> Listing {
        let texts = Texts { id: "ü1", title: "Mug", url: "/mug", image_url: "", brand: "Öko" };
        let summary = ProductSummary {
            text: texts.into(),
            price: Some(0),
            regular_price: Some(900),
            currency: "EUR".parse().ok(),
            translations: [Translation { locale: "de".into(), title: "Becher".into(), url: "".into() }]
                .into(),
        };
        Listing {
            no: ProductNo(7),
            themes: Some(0),
            groups: [1, 2],
            sketch: Sketch([3, 4]),
            title: WordSketch(u64::MAX),
            descriptors: Descriptors {
                style: Style(5),
                department: Departments::MEN,
                sizes_in_stock: Sizes(6),
                sizes_sold_out: 2,
            },

            interests: [InterestId(8), InterestId(9)].into_iter().collect(),
            public_interest_count: 1,
            summary: summary.into(),
        }
    }

    #[test]
    fn a_listing_crosses_unchanged() {
        let message: pb::Listing = listing().to_proto();
        assert_eq!(Listing::from_proto(message), Ok(listing()));
    }

    #[test]
    fn an_offset_within_a_character_is_refused() {
        let mut message: pb::Listing = listing().to_proto();
        message.summary.as_mut().unwrap().title_start = 1;
        assert!(Listing::from_proto(message).is_err());
    }
}
