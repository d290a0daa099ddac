//! Which interests a product belongs to.

use smallvec::{SmallVec, smallvec};
use vitrine_domain::catalog::interest::{Facet, PriceBand};
use vitrine_domain::catalog::product::Product;
use vitrine_domain::shop::FacetSettings;
use vitrine_domain::{Amount, InterestId, text};

/// A product keeps at most this many tags, attribute values, title words and pairs of title words.
const MAX_FACETS_PER_KIND: usize = 8;
const LONGEST_VALUE: usize = 40;
const DEEPEST_CATEGORY: usize = 5;

/// A private attribute with one of these words in its name says nothing of taste, and would only add noise
/// to rankings. This list keeps nothing secret: [`FacetSettings`] decides what is public.
const NOISE_NAMES: &[&str] = &[
    "availability",
    "barcode",
    "code",
    "comment",
    "comments",
    "cost",
    "date",
    "description",
    "ean",
    "gtin",
    "height",
    "id",
    "image",
    "internal",
    "inventory",
    "isbn",
    "length",
    "link",
    "margin",
    "mpn",
    "note",
    "notes",
    "price",
    "quantity",
    "shipping",
    "size",
    "sku",
    "status",
    "stock",
    "supplier",
    "tax",
    "upc",
    "url",
    "warehouse",
    "weight",
    "wholesale",
    "width",
];
const NOISE_VALUES: &[&str] =
    &["default", "false", "n/a", "nan", "no", "none", "null", "true", "unknown", "yes"];
const STOP_WORDS: &[&str] = &["and", "for", "from", "new", "pack", "set", "the", "with", "your"];

pub type Conjunction = SmallVec<[usize; 3]>;

/// A product's facets, and its interests as indices into them.
#[derive(Default)]
pub struct ProductFacets {
    pub facets: Vec<Facet>,
    pub interests: Vec<Conjunction>,
    /// Indices into `interests`: the product's narrowest category, and its brand.
    pub groups: [Option<usize>; 2],
    /// Whether the product has a public category, brand or attribute value that is not among `facets`.
    pub has_more: bool,
}

impl ProductFacets {
    pub fn of(product: &Product, price: Option<Amount>, settings: &FacetSettings) -> Self {
        let mut product_facets =
            Self { facets: Vec::with_capacity(16), interests: Vec::with_capacity(24), ..Self::default() };
        let levels = product.category.len().min(DEEPEST_CATEGORY);
        let category = (1..=levels)
            .map(|depth| product_facets.add_as_interest(Facet::Category(product.category[..depth].to_vec())))
            .fold(None, |_, deepest| Some(deepest));
        let brand = is_informative(&product.brand)
            .then(|| product_facets.add_as_interest(Facet::Brand(product.brand.clone())));
        // So far each facet is an interest of the same index.
        product_facets.groups = [category, brand];
        if is_informative(&product.seller) {
            product_facets.add_as_interest(Facet::Seller(product.seller.clone()));
        }
        let tags = product.tags.iter().filter(|tag| is_informative(tag));
        let (public, private): (Vec<_>, Vec<_>) = tags.partition(|tag| settings.is_public_tag(tag));
        for tag in public.into_iter().chain(private).take(MAX_FACETS_PER_KIND) {
            product_facets.add_as_interest(Facet::Tag(tag.clone()));
        }
        let (attributes, has_more_attributes) = attributes(product, settings);
        product_facets.has_more = has_more_attributes
            || levels < product.category.len()
            || (brand.is_none() && !product.brand.is_empty());
        let Some(category) = category else {
            for facet in attributes.into_iter().chain(words(&product.title)) {
                product_facets.add_as_interest(facet);
            }
            return product_facets;
        };
        let band = price.map(|price| product_facets.add(Facet::Price(PriceBand::of(price))));
        product_facets
            .interests
            .extend([brand, band].into_iter().flatten().map(|facet| smallvec![category, facet]));
        for attribute in attributes {
            let attribute = product_facets.add(attribute);
            product_facets.interests.push(smallvec![category, attribute]);
            product_facets.interests.extend(band.map(|band| smallvec![category, attribute, band]));
        }
        product_facets
    }

    fn add(&mut self, facet: Facet) -> usize {
        self.facets.push(facet);
        self.facets.len() - 1
    }

    fn add_as_interest(&mut self, facet: Facet) -> usize {
        let index = self.add(facet);
        self.interests.push(smallvec![index]);
        index
    }
}

pub fn tag_id(tag: &str) -> InterestId {
    Facet::Tag(tag.trim().into()).id()
}

fn is_one_of(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_informative(value: &str) -> bool {
    value.chars().any(char::is_alphabetic)
        && value.chars().count() <= LONGEST_VALUE
        && !value.contains("://")
        && !is_one_of(NOISE_VALUES, value)
}

/// Returns the attribute facets with the public ones first, so that private columns cannot crowd them out. Also
/// returns whether a public one may have been left out.
fn attributes(product: &Product, settings: &FacetSettings) -> (Vec<Facet>, bool) {
    let is_informative_name =
        |name: &str| !name.split(|c: char| !c.is_alphanumeric()).any(|word| is_one_of(NOISE_NAMES, word));
    let published = product.variants.iter().filter(|variant| variant.published);
    let pairs = published.flat_map(|variant| &variant.attributes);
    let (mut public, mut private): (Vec<_>, Vec<_>) =
        pairs.partition(|(name, _)| settings.is_public_attribute(name));
    let public_count = public.len();
    public.retain(|(_, value)| is_informative(value));
    private.retain(|(name, value)| is_informative(value) && is_informative_name(name));
    let facet =
        |(name, value): &&(String, String)| Facet::Attribute { name: name.clone(), value: value.clone() };
    let facets = distinct(public.iter().chain(&private).map(facet));
    let is_cut = facets.len() == MAX_FACETS_PER_KIND && public.len() > MAX_FACETS_PER_KIND;
    (facets, is_cut || public.len() < public_count)
}

/// Returns the title's words, and then each pair of them that stand side by side.
fn words(title: &str) -> Vec<Facet> {
    let is_word = |word: &str| {
        word.chars().count() >= 3 && !word.contains(char::is_numeric) && !STOP_WORDS.contains(&word)
    };
    let title = title.to_lowercase();
    let mut singles = Vec::new();
    let mut pairs = Vec::new();
    for clause in text::clauses(&title) {
        let mut previous = None;
        for word in clause {
            let word = Some(word).filter(|word| is_word(word));
            singles.extend(word);
            pairs.extend(previous.zip(word));
            previous = word;
        }
    }
    let mut facets = distinct(singles.into_iter().map(|word| Facet::Word(word.into())));
    facets.extend(distinct(pairs.into_iter().map(|(first, second)| Facet::Word([first, second].join(" ")))));
    facets
}

fn distinct(facets: impl Iterator<Item = Facet>) -> Vec<Facet> {
    let mut kept = Vec::new();
    for facet in facets {
        if kept.len() < MAX_FACETS_PER_KIND && !kept.contains(&facet) {
            kept.push(facet);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use vitrine_domain::Time;
    use vitrine_domain::catalog::product::{Observation, Variant};

    use super::*;

    fn described(product: &Product) -> Vec<String> {
        let product_facets = ProductFacets::of(product, "30".parse().ok(), &FacetSettings::default());
        let text = |facets: &Conjunction| {
            facets.iter().map(|i| product_facets.facets[*i].value()).collect::<Vec<_>>().join(" + ")
        };
        product_facets.interests.iter().map(text).collect()
    }

    #[test]
    fn a_product_has_interests_at_every_level_and_none_from_columns_that_say_nothing_of_taste() {
        let attributes = [("colour", "Red"), ("Supplier name", "Acme Wholesale"), ("vegan", "yes")];
        let variant = Variant {
            id: "1".into(),
            sku: String::new(),
            price: None,
            sale_price: None,
            sale_starts_at: None,
            sale_ends_at: None,
            cost: None,
            published: true,
            launches_at: None,
            stock: Observation { in_stock: true, at: Time(0) },
            attributes: attributes.map(|(name, value)| (name.into(), value.into())).into(),
        };
        let category = vec!["Men".into(), "Shoes".into()];
        let product =
            Product { category, brand: "Fleet".into(), variants: vec![variant], ..Product::default() };
        assert_eq!(
            described(&product),
            [
                "Men",
                "Men > Shoes",
                "Fleet",
                "Men > Shoes + Fleet",
                "Men > Shoes + 20-50",
                "Men > Shoes + colour:Red",
                "Men > Shoes + colour:Red + 20-50"
            ]
        );
    }

    #[test]
    fn title_words_stand_in_for_a_category() {
        let product = Product { title: "SET OF 3 HEART Cookie-cutters, heart".into(), ..Product::default() };
        assert_eq!(described(&product), ["heart", "cookie-cutters", "heart cookie-cutters"]);
    }
}
