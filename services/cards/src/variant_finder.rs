//! Finding the variants that the ids of a batch name.

use foldhash::HashMap;
use vitrine_catalog::Catalog;
use vitrine_domain::catalog::product::{Product, Variant};
use vitrine_domain::{Error, ProductKey, ProductNo, Result};

/// Decodes each product once, however many of its variants the batch names.
#[derive(Default)]
pub struct VariantFinder(HashMap<ProductNo, Decoded>);

struct Decoded {
    product: Product,
    /// Each variant's id and SKU with the variant's index, sorted.
    names: Vec<(ProductKey, usize)>,
}

pub struct FoundVariants<'a> {
    pub product_id: &'a str,
    pub variants: Vec<&'a Variant>,
}

impl VariantFinder {
    /// Finds the variants that an id names. A product's id or handle names all its variants.
    pub fn find(&mut self, catalog: &Catalog, id: &str) -> Result<FoundVariants<'_>> {
        let id = id.trim();
        let key = ProductKey::of(id);
        let found = catalog.resolve(key).filter(|(_, entry)| entry.variants > 0);
        let (no, _) =
            found.ok_or_else(|| Error::not_found("no product, variant, SKU or handle has this id"))?;
        let Decoded { product, names } =
            &*self.0.entry(no).or_insert_with(|| Decoded::new(catalog.product(no).unwrap_or_default()));
        if product.variants.is_empty() {
            return Err(Error::unavailable("the product's file is damaged"));
        }
        let variants = if product.id == id || product.handle == id {
            product.variants.iter().collect()
        } else {
            let from = names.partition_point(|(name, _)| *name < key);
            let matching = names[from..].iter().take_while(|(name, _)| *name == key);
            matching.map(|(_, index)| &product.variants[*index]).collect()
        };
        Ok(FoundVariants { product_id: &product.id, variants })
    }
}

impl Decoded {
    fn new(product: Product) -> Self {
        let of_variant = |(index, variant): (usize, &Variant)| {
            [&variant.id, &variant.sku].map(|name| (ProductKey::of(name), index))
        };
        let mut names: Vec<_> = product.variants.iter().enumerate().flat_map(of_variant).collect();
        names.sort_unstable();
        names.dedup();
        Self { product, names }
    }
}
