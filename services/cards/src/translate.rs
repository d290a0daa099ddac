//! A product's text in other locales.

use vitrine_domain::catalog::product::{CatalogRow, Product, Translation};
use vitrine_domain::{Result, limits, locale};

pub fn size_of_translation(translation: &Translation) -> usize {
    translation.locale.len() + translation.title.len() + translation.url.len() + 6
}

/// Returns the product's translations with the row's added. As with the product's own text, the first
/// variant's row wins, and another's only fills a gap.
pub fn with_row(product: &Product, row: CatalogRow) -> Result<Vec<Translation>> {
    let id = row.id.trim();
    let is_later_variant =
        product.variants.iter().skip(1).any(|variant| variant.id == id) && product.id != id;
    let new = Translation { locale: row.locale, title: row.title, url: row.url };
    let mut translations = product.translations.clone();
    match translations.iter_mut().find(|old| locale::is_same(&old.locale, &new.locale)) {
        Some(_) if is_later_variant => {}
        Some(old) => *old = new,
        None => translations.push(new),
    }
    limits::at_most("the product's list of locales", translations.len(), limits::LOCALES_PER_PRODUCT)?;
    Ok(translations)
}
