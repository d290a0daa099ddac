//! Collects the products that event files describe, for a shop that has no other catalogue.

use std::collections::BTreeMap;

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::{Currency, ProductKey, Result, Time, limits};

use crate::Report;
use crate::destination::{Destination, for_each_product};
use crate::row::Field;
use crate::values::Cells;

/// Ranks a product's rows: by having a title, then a price, then by time. Stock corrections have neither.
type Priority = (bool, bool, Option<Time>);

#[derive(Default)]
pub struct Products {
    best: BTreeMap<ProductKey, (Priority, CatalogRow)>,
}

impl Products {
    /// Keeps the row's description of its product, unless a better row has been seen.
    pub fn add(&mut self, cells: Cells, event: &Event, currency: Option<Currency>) {
        let Some(item) = event.items.first().filter(|item| !item.product_id.is_empty()) else { return };
        let key = ProductKey::of(&item.product_id);
        let price = item.price.filter(|price| price.0 > 0 && event.market.is_empty());
        let priority = (cells.row.has(Field::Title), price.is_some(), event.time);
        let known = self.best.get(&key);
        if known.is_some_and(|(best, _)| *best > priority) {
            return;
        }
        let text = |field, known: Option<&String>| match &*cells.plain(field) {
            "" => known.cloned().unwrap_or_default(),
            text => text.into(),
        };
        let known = known.map(|(_, row)| row);
        let category = Some(cells.category()).filter(|levels| !levels.is_empty());
        let row = CatalogRow {
            category: category.or_else(|| known.map(|row| row.category.clone())).unwrap_or_default(),
            brand: text(Field::Brand, known.map(|row| &row.brand)),
            url: text(Field::Url, known.map(|row| &row.url)),
            image_url: text(Field::ImageUrl, known.map(|row| &row.image_url)),
            price,
            currency: currency.filter(|_| event.market.is_empty()),
            ..CatalogRow::new(item.product_id.as_str(), cells.plain(Field::Title))
        };
        self.best.insert(key, (priority, row));
    }

    pub fn rows(&mut self) -> impl Iterator<Item = &mut CatalogRow> {
        self.best.values_mut().map(|(_, row)| row)
    }

    /// Makes up titles if the files have none. If some products have one, it drops those that do not.
    pub fn fill_titles(&mut self, report: &mut Report) {
        let count = self.best.len();
        if self.rows().any(|row| !row.title.is_empty()) {
            self.best.retain(|_, (_, row)| !row.title.is_empty());
        }
        for row in self.rows().filter(|row| row.title.is_empty()) {
            let words = [Some(&row.brand), row.category.last(), Some(&row.id)].into_iter().flatten();
            row.title = words.filter(|word| !word.is_empty()).cloned().collect::<Vec<_>>().join(" ");
        }
        report.note(match count - self.best.len() {
            0 => format!("Products in the files: {count}."),
            untitled => {
                format!("Products in the files: {count}, of which {untitled} have no title and are left out.")
            }
        });
    }

    /// Stores the products that the catalogue lacks. What a feed says of a product is never replaced.
    pub async fn add_to(mut self, destination: &dyn Destination, report: &mut Report) -> Result<()> {
        for_each_product(destination, |product| {
            let variant_names = product.variants.iter().flat_map(|variant| [&variant.id, &variant.sku]);
            for name in variant_names.chain([&product.id, &product.handle]) {
                self.best.remove(&ProductKey::of(name));
            }
        })
        .await?;
        let mut rows = self.best.into_values().map(|(_, row)| row).peekable();
        let mut refused = 0;
        let mut first_reason = None;
        while rows.peek().is_some() {
            // The batch is small enough to fit in a message even if every text has its maximum length.
            let batch = rows.by_ref().take(limits::ROWS_PER_BATCH / 10).collect();
            let outcome = destination.upsert(batch, Time::default()).await?;
            report.added += outcome.accepted as u64;
            refused += outcome.refused.len();
            first_reason = first_reason.or(outcome.refused.into_iter().next());
        }
        if let Some(refusal) = first_reason {
            report.note(format!("Products refused: {refused}, the first because {}.", refusal.reason));
        }
        Ok(())
    }
}
