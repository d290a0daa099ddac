//! Which products can be ordered right now.

use fixedbitset::FixedBitSet;

use crate::ProductNo;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sellable(pub FixedBitSet);

impl Sellable {
    #[inline]
    pub fn contains(&self, product: ProductNo) -> bool {
        self.0.contains(product.index())
    }

    #[inline]
    pub fn prefetch(&self, product: ProductNo) {
        self.0.as_slice().get(product.index() / usize::BITS as usize).inspect(|bits| crate::prefetch(*bits));
    }
}
