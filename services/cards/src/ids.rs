//! The names that a shop's products go by, a page at a time.

use vitrine_api::cards::{ProductIdPage, ProductIds, VariantIds};
use vitrine_catalog::Table;
use vitrine_domain::catalog::product::{Product, Variant};
use vitrine_domain::{Error, ProductNo, Result};

/// A page has few enough variants to fit in a message, and to be read quickly.
const VARIANTS_PER_PAGE: usize = 4_000;

/// Returns one page of ids. A token is a product's number, which never changes.
pub fn page(table: &Table, token: &str) -> Result<ProductIdPage> {
    let start = if token.is_empty() { Ok(0) } else { token.parse() };
    let start: u32 = start.map_err(|_| Error::invalid("page_token is not one that this call gave"))?;
    let mut page = ProductIdPage::default();
    let mut variants = 0;
    for no in start..table.number_bound() as u32 {
        if variants >= VARIANTS_PER_PAGE {
            page.next_page_token = no.to_string();
            break;
        }
        if let Some(entry) = table.get(ProductNo(no)).filter(|entry| entry.variants > 0) {
            variants += entry.variants as usize;
            page.products.push(ids(entry.product()));
        }
    }
    Ok(page)
}

fn ids(Product { id, handle, variants, collected, .. }: Product) -> ProductIds {
    let ids = |Variant { id, sku, published, .. }| VariantIds { id, sku, published };
    ProductIds { id, handle, collected, variants: variants.into_iter().map(ids).collect() }
}

#[cfg(test)]
mod tests {
    use vitrine_catalog::ShopCatalog;
    use vitrine_domain::Time;
    use vitrine_domain::catalog::product::CatalogRow;

    use super::*;
    use crate::edit::{tests::apply, upsert};

    #[test]
    fn the_next_page_starts_where_the_first_ended() {
        let catalog = ShopCatalog::default();
        let rows = (0..=VARIANTS_PER_PAGE).map(|id| CatalogRow::new(id.to_string(), "A")).collect();
        apply(&catalog, upsert(&catalog, rows, Time(1)));
        let first = page(&catalog.read().table, "").unwrap();
        let second = page(&catalog.read().table, &first.next_page_token).unwrap();
        assert_eq!((first.products.len(), second.products.len()), (VARIANTS_PER_PAGE, 1));
        assert_eq!((&*second.products[0].id, &*second.next_page_token), ("4000", ""));
    }
}
