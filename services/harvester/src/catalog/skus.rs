//! Finds the SKUs that several products of an import have.

use std::path::Path;

use vitrine_domain::Result;
use vitrine_domain::catalog::product::CatalogRow;
use xxhash_rust::xxh3::xxh3_64;

use crate::Report;
use crate::report::MAX_EXAMPLES;
use crate::sort::Sorter;

/// The SKUs, sorted on disk by their own hash and then by their product's.
pub struct Skus(Sorter<2>);

impl Skus {
    pub fn new(folder: &Path) -> Self {
        Self(Sorter::new(folder))
    }

    pub fn add(&mut self, row: &CatalogRow) -> Result<()> {
        if row.sku.is_empty() {
            return Ok(());
        }
        self.0.push([row.sku.as_str(), row.product_id()].map(|name| xxh3_64(name.as_bytes())), &row.sku)
    }

    pub fn report_shared(self, report: &mut Report) -> Result<()> {
        let mut sorted = self.0.sorted()?;
        let mut previous: Option<[u64; 2]> = None;
        let mut last_shared = None;
        let mut count = 0;
        let mut examples = Vec::new();
        while let Some(record) = sorted.first() {
            let [sku, product] = record.key;
            let is_shared = previous.replace(record.key).is_some_and(|it| it[0] == sku && it[1] != product);
            if is_shared && last_shared.replace(sku) != Some(sku) {
                count += 1;
                if examples.len() < MAX_EXAMPLES {
                    examples.push(format!("{:.40?}", record.value::<&str>()?));
                }
            }
            sorted.drop_first()?;
        }
        if count > 0 {
            report.note(format!(
                "Warning: SKUs that several products share: {count}, such as {} (each names the product that the \
                 catalogue had first).",
                examples.join(", ")
            ));
        }
        Ok(())
    }
}
