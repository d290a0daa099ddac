//! One product in memory: the fields that a harvest reads, and the rest compressed.

use std::borrow::Cow;
use std::fmt;
use std::num::{NonZeroI64, NonZeroU16};
use std::sync::Arc;

use fsst::Compressor;
use serde::Deserialize;
use vitrine_domain::catalog::descriptors::Descriptors;
use vitrine_domain::catalog::product::{Product, Translation};
use vitrine_domain::catalog::summary::Texts;
use vitrine_domain::{Amount, InterestId, ProductKey, Time, format, prefetch};

use crate::{InterestNo, tag_id};

const ALWAYS_DECODES: &str = "an entry holds what this process encoded";
/// A product with a longer encoding is too slow to decode for each order line or card.
const LARGE_BYTES: usize = 4 << 10;

#[derive(Debug, Clone)]
pub struct Entry {
    /// The product's interests, tags, id and whole encoding, in one allocation.
    bytes: Arc<[u8]>,
    /// The offsets in `bytes` at which the interests, the tags and the id end.
    ends: [u16; 3],
    /// The indexes of the category and the brand among the interests. An absent one is out of range.
    groups: [u8; 2],
    compression: Compression,
    /// How many of the stored bytes the [`Text`] takes, capped at `u16::MAX`. Only a large product has this.
    text_bytes: Option<NonZeroU16>,
    pub key: ProductKey,
    /// The table's revision at this product's last change.
    pub revision: u64,
    pub variants: u32,
    pub descriptors: Descriptors,
    pub collected: bool,
    /// To the storefront, a product that is not published does not exist.
    pub published: bool,
    price: CompactI64,
    regular_price: CompactI64,
    published_at: CompactI64,
}

/// An `Option<i64>` in half the space.
#[derive(Debug, Clone, Copy)]
struct CompactI64(Option<NonZeroI64>);

impl CompactI64 {
    fn new(value: Option<i64>) -> Self {
        Self(value.and_then(|value| NonZeroI64::new(value ^ i64::MIN)))
    }

    fn get(self) -> Option<i64> {
        self.0.map(|stored| stored.get() ^ i64::MIN)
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

/// A symbol table that compresses what a shop's products have in common, such as the start of their URLs.
#[derive(Clone, Default)]
pub(crate) struct Compression(Option<Arc<Compressor>>);

impl Compression {
    pub fn train<'a>(sample: impl Iterator<Item = &'a Entry>) -> Self {
        let encoded: Vec<Vec<u8>> = sample.map(|entry| format::encode(&entry.product())).collect();
        Self(Some(Arc::new(Compressor::train(&encoded.iter().map(Vec::as_slice).collect()))))
    }
}

impl fmt::Debug for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Compression")
    }
}

impl Entry {
    /// Creates an entry whose `revision`, `descriptors` and `published` are for the caller to set.
    pub(crate) fn new(
        product: &Product,
        interests: &[InterestNo],
        groups: [Option<InterestNo>; 2],
        price: Option<Amount>,
        regular_price: Option<Amount>,
        compression: &Compression,
    ) -> Self {
        let encoded = format::encode(product);
        let is_large = encoded.len() > LARGE_BYTES;
        // Each code decompresses on its own, so parts that are compressed apart can be decompressed as one.
        let (text, rest) = encoded.split_at(if is_large { size_of_text(product) } else { encoded.len() });
        let mut compressed = compression.0.as_ref().map(|codes| codes.compress(text));
        let text_bytes = compressed.as_ref().map_or(text.len(), Vec::len).try_into().unwrap_or(u16::MAX);
        if let Some((compressed, codes)) =
            compressed.as_mut().zip(compression.0.as_ref()).filter(|_| is_large)
        {
            compressed.extend(codes.compress(rest));
        }
        let (body, compression) = match compressed.filter(|compressed| compressed.len() < encoded.len()) {
            Some(compressed) => (compressed, compression.clone()),
            None => (encoded, Compression::default()),
        };
        let numbers: Vec<_> = interests.iter().map(|no| no.to_le_bytes()).collect();
        let tags: Vec<_> = product.tags.iter().map(|tag| tag_id(tag).0.to_le_bytes()).collect();
        let parts = [numbers.as_flattened(), tags.as_flattened(), product.id.as_bytes(), &body];
        let end = |count: usize| parts[..count].iter().map(|part| part.len()).sum::<usize>();
        let index = |group| interests.iter().position(|no| Some(*no) == group).map_or(u8::MAX, |at| at as u8);
        Self {
            bytes: parts.concat().into(),
            ends: [1, 2, 3].map(|count| end(count).try_into().expect("tags and ids have limits")),
            groups: groups.map(index),
            compression,
            text_bytes: NonZeroU16::new(text_bytes).filter(|_| is_large),
            key: ProductKey::of(&product.id),
            revision: 0,
            descriptors: Descriptors::default(),
            variants: product.variants.len() as u32,
            collected: product.collected,
            published: false,
            price: CompactI64::new(price.map(|amount| amount.0)),
            regular_price: CompactI64::new(regular_price.map(|amount| amount.0)),
            published_at: CompactI64::new(product.published_at.map(|time| time.0)),
        }
    }

    /// Returns the price of the cheapest variant that can be ordered.
    pub fn price(&self) -> Option<Amount> {
        self.price.get().map(Amount)
    }

    /// Returns the regular price, but only while the price is a reduction of it.
    pub fn regular_price(&self) -> Option<Amount> {
        self.regular_price.get().map(Amount)
    }

    pub fn published_at(&self) -> Option<Time> {
        self.published_at.get().map(Time)
    }

    pub fn product(&self) -> Product {
        format::decode(&self.decompressed(None)).expect(ALWAYS_DECODES)
    }

    pub(crate) fn is_large(&self) -> bool {
        self.text_bytes.is_some()
    }

    pub(crate) fn read_text<T>(&self, read: impl FnOnce(Text) -> T) -> T {
        let text_bytes = self.text_bytes.filter(|bytes| *bytes < NonZeroU16::MAX);
        read(format::decode(&self.decompressed(text_bytes)).expect(ALWAYS_DECODES))
    }

    pub fn title(&self) -> String {
        self.read_text(|text| text.own.title.into())
    }

    pub fn brand(&self) -> String {
        self.read_text(|text| text.own.brand.into())
    }

    pub fn has_category(&self) -> bool {
        self.groups[0] != u8::MAX
    }

    pub fn title_and_brand(&self) -> String {
        self.read_text(|Text { own, .. }| [own.title, own.brand].join(" "))
    }

    /// Decompresses the whole product, or only the first of its stored bytes.
    fn decompressed(&self, first_bytes: Option<NonZeroU16>) -> Cow<'_, [u8]> {
        let body = &self.bytes[self.ends[2].into()..];
        let Some(codes) = &self.compression.0 else { return body.into() };
        let wanted = first_bytes.map_or(body, |bytes| &body[..bytes.get().into()]);
        codes.decompressor().decompress(wanted).into()
    }

    #[inline]
    pub(crate) fn prefetch_bytes(&self) {
        prefetch(&*self.bytes);
    }

    pub fn id(&self) -> &str {
        str::from_utf8(&self.bytes[self.ends[1].into()..self.ends[2].into()]).expect(ALWAYS_DECODES)
    }

    pub fn has_tag(&self, tag: InterestId) -> bool {
        self.bytes[self.ends[0].into()..self.ends[1].into()].as_chunks().0.contains(&tag.0.to_le_bytes())
    }

    #[inline]
    pub(crate) fn interests(&self) -> impl Iterator<Item = InterestNo> {
        self.bytes[..self.ends[0].into()].as_chunks().0.iter().map(|no| InterestNo::from_le_bytes(*no))
    }

    #[cfg(test)]
    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn groups(&self) -> [Option<InterestNo>; 2] {
        self.groups.map(|index| self.interests().nth(index.into()))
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
        let entry = |product: &Product, compression: &Compression| {
            Entry::new(product, &[4, 9], [Some(9), None], Some(Amount(0)), None, compression)
        };
        let plain: Vec<_> = (0..200)
            .map(|n| entry(&product(n, "https://shop.example/products/"), &Compression::default()))
            .collect();
        let compression = Compression::train(plain.iter());
        let usual = product(777, "https://shop.example/products/");
        let odd = product(7, &"ΩЖ語".repeat(40));
        let large = Product { seller: usual.url.repeat(1_000), ..usual.clone() };
        let wordy = Product { title: usual.url.repeat(20_000), ..large.clone() };
        for product in [&usual, &odd, &large, &wordy] {
            let entry = entry(product, &compression);
            assert_eq!((&entry.product(), entry.id()), (product, product.id.as_str()));
            assert_eq!(
                (entry.interests().collect::<Vec<_>>(), entry.groups()),
                (vec![4, 9], [Some(9), None])
            );
            entry.read_text(|Text { own, .. }| assert_eq!((own.url, own.brand), (&*product.url, "Acme")));
            assert_eq!((entry.price(), entry.regular_price()), (Some(Amount(0)), None));
            assert!(entry.has_tag(tag_id("Sale")) && !entry.has_tag(tag_id("new")));
        }
        assert!(entry(&usual, &compression).bytes.len() + 20 < plain[199].bytes.len());
        let large = entry(&large, &compression);
        assert!(large.compression.0.is_some() && large.decompressed(large.text_bytes).len() < 100);
    }
}
