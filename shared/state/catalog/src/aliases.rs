//! The other names that a product goes by: its variants' ids and SKUs, and its handle.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::product::{Product, Variant};
use vitrine_domain::catalog::size::Size;
use vitrine_domain::{ProductKey, ProductNo};

use crate::Table;
use crate::packed::packed_as;

/// A product's claim to a name. The least one wins, so the owner does not depend on the order of changes: a
/// variant's id outranks a SKU or a handle, and then the product that came first does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Claim {
    is_sku_or_handle: bool,
    pub no: ProductNo,
    pub size: Size,
}

packed_as!(Claim => ((ProductNo, Size), bool), |it| ((it.no, it.size), it.is_sku_or_handle), |((no, size), is_sku_or_handle)| {
    Claim { is_sku_or_handle, no, size }
});

struct Alias<'a> {
    key: ProductKey,
    variant: Option<&'a Variant>,
    is_sku_or_handle: bool,
}

/// Lists the names with the variants' ids first.
fn aliases(product: &Product) -> impl Iterator<Item = Alias<'_>> {
    let ids = product.variants.iter().map(|it| (&it.id, Some(it), false));
    let skus = product.variants.iter().map(|it| (&it.sku, Some(it), true));
    let names = ids.chain(skus).chain([(&product.handle, None, true)]).filter(|(name, ..)| !name.is_empty());
    names.map(|(name, variant, is_sku_or_handle)| Alias {
        key: ProductKey::of(name),
        variant,
        is_sku_or_handle,
    })
}

impl Table {
    pub(crate) fn add_aliases(&mut self, no: ProductNo, product: &Product) {
        let own = ProductKey::of(&product.id);
        let mut seen = HashSet::default();
        for alias in aliases(product).filter(|alias| alias.key != own && seen.insert(alias.key)) {
            let size = alias.variant.map(Size::of).unwrap_or_default();
            self.claim(alias.key, no, Some(Claim { is_sku_or_handle: alias.is_sku_or_handle, no, size }));
        }
    }

    pub(crate) fn remove_aliases(&mut self, no: ProductNo, old: &Product, new: &Product) {
        let keys = |product| aliases(product).map(|alias| alias.key);
        if keys(old).eq(keys(new)) {
            return;
        }
        let kept: HashSet<ProductKey> = keys(new).collect();
        keys(old).filter(|key| !kept.contains(key)).for_each(|key| self.claim(key, no, None));
    }

    /// Replaces or withdraws a product's claim to a name.
    fn claim(&mut self, key: ProductKey, no: ProductNo, new: Option<Claim>) {
        let known = self.aliases.get(key.0);
        let rivals = self.contested.get(&key);
        let owner = match (rivals, new) {
            (None, _) if known.is_none_or(|claim| claim.no == no) => new,
            (None, None) => return,
            (Some(claims), Some(claim)) if claims.contains(&claim) => return,
            _ => {
                let contested = Arc::make_mut(&mut self.contested);
                let claims = contested.entry(key).or_insert_with(|| BTreeSet::from_iter(known));
                for is_sku_or_handle in [false, true] {
                    let with = |size| Claim { is_sku_or_handle, no, size: Size(size) };
                    claims.extract_if(with(u8::MIN)..=with(u8::MAX), |_| true).for_each(drop);
                }
                claims.extend(new);
                let first = claims.first().copied();
                if claims.len() < 2 {
                    contested.remove(&key);
                }
                first
            }
        };
        self.aliases.set(key.0, owner);
    }
}
