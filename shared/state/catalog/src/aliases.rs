//! The other names that a product goes by: its variants' ids and SKUs, and its handle.

use foldhash::HashSet;
use vitrine_domain::catalog::product::{Product, Variant};
use vitrine_domain::catalog::size::Size;
use vitrine_domain::{ProductKey, ProductNo};

use crate::Table;

struct Alias<'a> {
    key: ProductKey,
    variant: Option<&'a Variant>,
    /// A variant's id outranks another product's SKU or handle.
    is_variant_id: bool,
}

fn aliases(product: &Product) -> impl Iterator<Item = Alias<'_>> {
    let of_variants =
        product.variants.iter().flat_map(|it| [(&it.id, Some(it), true), (&it.sku, Some(it), false)]);
    let names = of_variants.chain([(&product.handle, None, false)]).filter(|(name, ..)| !name.is_empty());
    names.map(|(name, variant, is_variant_id)| Alias { key: ProductKey::of(name), variant, is_variant_id })
}

impl Table {
    pub(crate) fn add_aliases(&mut self, no: ProductNo, product: &Product) {
        let own = ProductKey::of(&product.id);
        for Alias { key, variant, is_variant_id } in aliases(product).filter(|alias| alias.key != own) {
            let known = self.aliases.get(key.0);
            if known.is_none() || is_variant_id {
                self.aliases.set(key.0, Some((no, variant.map(Size::of).unwrap_or_default())));
            }
        }
    }

    pub(crate) fn remove_aliases(&mut self, no: ProductNo, old: &Product, new: &Product) {
        let keys = |product| aliases(product).map(|alias| alias.key);
        if keys(old).eq(keys(new)) {
            return;
        }
        let kept: HashSet<ProductKey> = keys(new).collect();
        for key in keys(old).filter(|key| !kept.contains(key)) {
            if self.alias(key) == Some(no) {
                self.aliases.set(key.0, None);
            }
        }
    }
}
