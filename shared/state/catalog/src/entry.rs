//! One product as bytes. Its *head* has what harvests and pages read, and its *body* the rest, compressed.

use std::borrow::Cow;
use std::ops::Deref;

use serde::Deserialize;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::descriptors::Descriptors;
use vitrine_domain::catalog::product::{Product, Translation};
use vitrine_domain::catalog::size::Sizes;
use vitrine_domain::catalog::style::Style;
use vitrine_domain::catalog::summary::Texts;
use vitrine_domain::snapshot::shelf::WordSketch;
use vitrine_domain::{Amount, InterestId, ProductKey, Time, format};

use crate::batch::StoredBody;
use crate::compression::Compression;
use crate::packed::{Packed, packed_as};
use crate::{InterestNo, tag_id};

const ALWAYS_DECODES: &str = "an entry holds what this release encoded";
/// A product with a longer encoding is too slow to decode for each order line or card.
const LARGE_BYTES: usize = 4 << 10;
const UNCOMPRESSED: u8 = u8::MAX;

/// Defines a struct whose fields are packed one after another.
macro_rules! record {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$doc:meta])* $access:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        $visibility struct $name { $($(#[$doc])* $access $field: $type,)* }

        impl Packed for $name {
            const BYTES: usize = 0 $(+ <$type as Packed>::BYTES)*;

            fn pack(self, to: &mut Vec<u8>) {
                $(self.$field.pack(to);)*
            }

            #[inline(always)]
            fn unpack(from: &mut &[u8]) -> Self {
                // One check of the length lets the compiler skip the fields that a caller does not read.
                let (mut own, rest) = from.split_at(Self::BYTES);
                *from = rest;
                Self { $($field: Packed::unpack(&mut own),)* }
            }
        }
    };
}

record! {
    /// The fields of an entry that can be read without decoding anything.
    pub struct Fields {
        pub key: ProductKey,
        /// The table's revision at this product's last change.
        pub revision: u64,
        pub variants: u32,
        pub descriptors: Descriptors,
        pub collected: bool,
        /// To the storefront, a product that is not published does not exist.
        pub published: bool,
        /// Whether the product has a public facet that is none of its interests.
        pub(crate) has_more_facets: bool,
        pub(crate) price: Option<Amount>,
        pub(crate) regular_price: Option<Amount>,
        pub(crate) published_at: Option<Time>,
        pub(crate) title_words: WordSketch,
    }
}

record! {
    /// Where the parts of an entry lie.
    struct Layout {
        interests: u8,
        tags: u16,
        /// The indexes of the category and the brand among the interests. An absent one is out of range.
        groups: (u8, u8),
        id_bytes: u16,
        body_bytes: u32,
        /// How many of the stored bytes the [`Text`] takes, capped at `u16::MAX`. It is 0 unless the product is large.
        text_bytes: u16,
        /// An index into the table's compressions.
        compression: u8,
    }
}

packed_as!(ProductKey => u64, |key| key.0, ProductKey);
packed_as!(WordSketch => u64, |sketch| sketch.0, WordSketch);
packed_as!(
    Descriptors => ((u32, u8), (u16, u8)),
    |it| ((it.style.0, it.department.0), (it.sizes_in_stock.0, it.sizes_sold_out)),
    |((style, department), (in_stock, sizes_sold_out))| Descriptors {
        style: Style(style),
        department: Departments(department),
        sizes_in_stock: Sizes(in_stock),
        sizes_sold_out,
    }
);

/// A view of a product, wherever its bytes lie.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    fields: Fields,
    layout: Layout,
    /// Without a stored body, the body follows the head here.
    head: &'a [u8],
    body: Option<StoredBody<'a>>,
    compressions: &'a [Compression],
}

impl Deref for Entry<'_> {
    type Target = Fields;

    #[inline(always)]
    fn deref(&self) -> &Fields {
        &self.fields
    }
}

/// The first fields of a [`Product`], which are read without the rest.
#[derive(Deserialize)]
pub(crate) struct Text<'a> {
    #[serde(borrow)]
    pub own: Texts<'a>,
    pub translations: Vec<Translation>,
}

fn size_of_text(product: &Product) -> usize {
    let Product { id, title, url, image_url, brand, translations, .. } = product;
    format::encode(&(id, title, url, image_url, brand, translations)).len()
}

/// Returns an entry's head followed by its body, which is compressed with the last of `compressions`.
pub(crate) fn encode(
    product: &Product,
    fields: Fields,
    interests: &[InterestNo],
    groups: [Option<InterestNo>; 2],
    compressions: &[Compression],
) -> Vec<u8> {
    let encoded = format::encode(product);
    let is_large = encoded.len() > LARGE_BYTES;
    // Each code decompresses on its own, so parts that are compressed apart can be decompressed as one.
    let (text, rest) = encoded.split_at(if is_large { size_of_text(product) } else { encoded.len() });
    let compressed = compressions.last().map(|Compression(codes)| {
        let mut bytes = codes.compress(text);
        let text_bytes = bytes.len();
        bytes.extend(codes.compress(rest));
        (bytes, text_bytes)
    });
    let (body, text_bytes, compression) = match &compressed {
        Some((bytes, text_bytes)) if bytes.len() < encoded.len() => {
            (bytes, *text_bytes, compressions.len() as u8 - 1)
        }
        _ => (&encoded, text.len(), UNCOMPRESSED),
    };
    let index = |group| interests.iter().position(|no| Some(*no) == group).map_or(u8::MAX, |at| at as u8);
    let layout = Layout {
        interests: interests.len() as u8,
        tags: product.tags.len().try_into().expect("tags have a limit"),
        groups: groups.map(index).into(),
        id_bytes: product.id.len().try_into().expect("ids have a limit"),
        body_bytes: (product.id.len() + body.len()) as u32,
        text_bytes: if is_large { text_bytes.try_into().unwrap_or(u16::MAX) } else { 0 },
        compression,
    };
    let mut bytes = Vec::with_capacity(layout.head_bytes() + layout.body_bytes as usize);
    (fields, layout).pack(&mut bytes);
    interests.iter().for_each(|no| no.pack(&mut bytes));
    product.tags.iter().for_each(|tag| tag_id(tag).0.pack(&mut bytes));
    bytes.extend_from_slice(product.id.as_bytes());
    bytes.extend_from_slice(body);
    bytes
}

impl Layout {
    const INTERESTS_START: usize = Fields::BYTES + Self::BYTES;

    #[inline]
    fn tags_start(self) -> usize {
        Self::INTERESTS_START + usize::from(self.interests) * InterestNo::BYTES
    }

    #[inline]
    fn head_bytes(self) -> usize {
        self.tags_start() + usize::from(self.tags) * u64::BYTES
    }
}

impl<'a> Entry<'a> {
    /// Without a `body`, it follows the head.
    #[inline(always)]
    pub(crate) fn read(
        head: &'a [u8],
        body: Option<StoredBody<'a>>,
        compressions: &'a [Compression],
    ) -> Self {
        let (fields, layout): (Fields, Layout) = Packed::unpack(&mut &*head);
        Self { fields, layout, head, body, compressions }
    }

    pub(crate) fn head(&self) -> &'a [u8] {
        &self.head[..self.layout.head_bytes()]
    }

    /// A damaged body is empty, and so reads as a product without an id, text or variants.
    pub(crate) fn body(&self) -> &'a [u8] {
        match self.body {
            Some(stored) => stored.read(self.layout.body_bytes as usize).unwrap_or_default(),
            None => &self.head[self.layout.head_bytes()..],
        }
    }

    /// Returns the price of the cheapest variant that can be ordered.
    #[inline]
    pub fn price(&self) -> Option<Amount> {
        self.price
    }

    /// Returns the regular price, but only while the price is a reduction of it.
    #[inline]
    pub fn regular_price(&self) -> Option<Amount> {
        self.regular_price
    }

    #[inline]
    pub fn published_at(&self) -> Option<Time> {
        self.published_at
    }

    pub fn product(&self) -> Product {
        format::decode(&self.decompressed(None)).expect(ALWAYS_DECODES)
    }

    pub(crate) fn is_large(&self) -> bool {
        self.layout.text_bytes > 0
    }

    pub(crate) fn read_text<T>(&self, read: impl FnOnce(Text) -> T) -> T {
        let text_bytes = Some(self.layout.text_bytes).filter(|bytes| (1..u16::MAX).contains(bytes));
        read(format::decode(&self.decompressed(text_bytes)).expect(ALWAYS_DECODES))
    }

    pub fn title(&self) -> String {
        self.read_text(|text| text.own.title.into())
    }

    pub fn brand(&self) -> String {
        self.read_text(|text| text.own.brand.into())
    }

    pub fn has_category(&self) -> bool {
        self.layout.groups.0 != u8::MAX
    }

    pub fn title_and_brand(&self) -> String {
        self.read_text(|Text { own, .. }| [own.title, own.brand].join(" "))
    }

    /// Decompresses the whole product, or only the first of its stored bytes.
    fn decompressed(&self, first_bytes: Option<u16>) -> Cow<'a, [u8]> {
        let body = self.body();
        if body.is_empty() {
            return format::encode(&Product::default()).into();
        }
        let stored = &body[self.layout.id_bytes.into()..];
        let Some(Compression(codes)) = self.compressions.get(usize::from(self.layout.compression)) else {
            return stored.into();
        };
        codes.decompressor().decompress(first_bytes.map_or(stored, |bytes| &stored[..bytes.into()])).into()
    }

    pub fn id(&self) -> &'a str {
        str::from_utf8(self.body().get(..self.layout.id_bytes.into()).unwrap_or_default())
            .expect(ALWAYS_DECODES)
    }

    pub fn has_tag(&self, tag: InterestId) -> bool {
        self.head()[self.layout.tags_start()..].as_chunks().0.contains(&tag.0.to_le_bytes())
    }

    #[inline]
    pub(crate) fn interests(&self) -> impl Iterator<Item = InterestNo> + Clone + use<'a> {
        let bytes = &self.head[Layout::INTERESTS_START..self.layout.tags_start()];
        bytes.as_chunks().0.iter().map(|no| InterestNo::from_le_bytes(*no))
    }

    #[inline]
    pub(crate) fn groups(&self) -> [Option<InterestNo>; 2] {
        <[u8; 2]>::from(self.layout.groups).map(|index| self.interests().nth(index.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_comes_back_whole_whether_or_not_it_is_like_the_others() {
        let product = |number: u32, url: &str| Product {
            id: format!("ü{number}"),
            url: format!("{url}{number}"),
            brand: "Acme".into(),
            tags: vec!["sale".into()],
            ..Product::default()
        };
        let fields = Fields { price: Some(Amount(0)), revision: 7, published: true, ..Fields::default() };
        let encode = |product: &Product, codes: &[Compression]| {
            encode(product, fields, &[4, 9], [Some(9), None], codes)
        };
        let sample: Vec<_> =
            (0..200).map(|n| format::encode(&product(n, "https://shop.example/products/"))).collect();
        let codes = [Compression::train(&sample)];
        let restored: [Compression; 1] = format::decode(&format::encode(&codes)).unwrap();
        let usual = product(777, "https://shop.example/products/");
        let odd = product(7, &"ΩЖ語".repeat(40));
        let large = Product { seller: usual.url.repeat(1_000), ..usual.clone() };
        let wordy = Product { title: usual.url.repeat(20_000), ..large.clone() };
        for product in [&usual, &odd, &large, &wordy] {
            let bytes = encode(product, &codes);
            assert_eq!(bytes, encode(product, &restored));
            let entry = Entry::read(&bytes, None, &restored);
            assert_eq!((&entry.product(), entry.id(), *entry), (product, product.id.as_str(), fields));
            assert_eq!(
                (entry.interests().collect::<Vec<_>>(), entry.groups()),
                (vec![4, 9], [Some(9), None])
            );
            entry.read_text(|Text { own, .. }| assert_eq!((own.url, own.brand), (&*product.url, "Acme")));
            assert!(entry.has_tag(tag_id("Sale")) && !entry.has_tag(tag_id("new")));
        }
        assert!(encode(&usual, &codes).len() + 20 < encode(&usual, &[]).len());
        let bytes = encode(&large, &codes);
        let large = Entry::read(&bytes, None, &codes);
        assert!(large.is_large() && large.decompressed(Some(large.layout.text_bytes)).len() < 100);
    }
}
