//! Finds the variants that a full feed lacks, to unpublish them unless they are most of the catalogue.

use std::collections::HashSet;

use vitrine_api::cards::{ProductIds, VariantIds};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Error, ProductKey, Result};

use crate::destination::{Destination, for_each_product};
use crate::row::Field;
use crate::values::Cells;

const DEFAULT_MAX_LOSS: u8 = 50;

pub struct FullFeed {
    max_loss: u8,
    products: HashSet<ProductKey>,
    variants: HashSet<ProductKey>,
    /// The ids, SKUs and handles on skipped rows. They stay published, so that a typo takes nothing off sale.
    protected: HashSet<ProductKey>,
}

/// What a full feed takes off sale.
pub struct Loss {
    pub variant_ids: Vec<String>,
    /// How many products go whole, and how many are published.
    pub products: u64,
    pub published: u64,
}

impl Loss {
    pub fn warning(&self) -> Option<String> {
        let Self { variant_ids, products, published } = self;
        let variants = variant_ids.len();
        match (*products, variants) {
            (_, 0) => None,
            (0, _) => Some(format!("Variants that the file lacks will be taken off sale: {variants}.")),
            _ => Some(format!(
                "The file lacks {products} of the {published} published products, which will be taken off sale. \
                 Variants that will go: {variants}."
            )),
        }
    }
}

impl FullFeed {
    pub fn new(max_loss: Option<u8>) -> Self {
        Self {
            max_loss: max_loss.unwrap_or(DEFAULT_MAX_LOSS),
            products: HashSet::new(),
            variants: HashSet::new(),
            protected: HashSet::new(),
        }
    }

    /// Notes what one row of the feed lists. `row` is `None` if the row was skipped.
    pub fn add(&mut self, cells: Cells, row: Option<&CatalogRow>) {
        match row {
            Some(row) if row.locale.is_empty() => {
                self.products.insert(ProductKey::of(row.product_id()));
                self.variants.insert(ProductKey::of(&row.id));
            }
            Some(_) => {}
            None => {
                let own = [Field::Id, Field::Sku].map(|field| cells.id(field).unwrap_or_default());
                let shared = [Field::GroupId, Field::Handle].map(|field| cells.id(field).unwrap_or_default());
                let names = if own[0].is_empty() { [own, shared].concat() } else { own.into() };
                self.protected.extend(names.into_iter().filter(|name| !name.is_empty()).map(ProductKey::of));
            }
        }
    }

    /// Finds the published variants that the feed lacks.
    pub async fn loss(&self, destination: &dyn Destination) -> Result<Loss> {
        let mut missing_variants = Vec::new();
        let mut published = 0_u64;
        let mut lost = 0_u64;
        for_each_product(destination, |mut product| {
            // A collected product does not come from the feed, so the feed cannot unpublish it.
            product.variants.retain(|variant| variant.published && !product.collected);
            let gone: Vec<_> =
                product.variants.iter().filter(|variant| self.lacks(&product, variant)).collect();
            let is_listed = self.products.contains(&ProductKey::of(&product.id));
            published += u64::from(!product.variants.is_empty());
            lost += u64::from(!gone.is_empty() && gone.len() == product.variants.len() && !is_listed);
            missing_variants.extend(gone.into_iter().map(|variant| variant.id.clone()));
        })
        .await?;
        if lost * 100 > published * u64::from(self.max_loss) {
            return Err(Error::invalid(format!(
                "the full feed lacks {lost} of the {published} published products, so nothing was changed; \
                 if they are really gone, pass --max-loss {}",
                (lost * 100).div_ceil(published)
            )));
        }
        Ok(Loss { variant_ids: missing_variants, products: lost, published })
    }

    fn lacks(&self, product: &ProductIds, variant: &VariantIds) -> bool {
        let names = [&variant.id, &variant.sku, &product.id, &product.handle];
        !self.variants.contains(&ProductKey::of(&variant.id))
            && !names.iter().any(|name| self.protected.contains(&ProductKey::of(name)))
    }
}
