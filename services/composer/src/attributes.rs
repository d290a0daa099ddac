//! The last step of a list whose request names attributes: adding them to its products.

use std::sync::Arc;

use foldhash::HashMap;
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::page::{Card, Page, PageRequest};
use vitrine_domain::{ProductKey, Result};

use crate::service::ComposerService;

impl ComposerService {
    pub(crate) async fn add_attributes_to_page(&self, request: &PageRequest, page: &mut Page) -> Result<()> {
        if request.attributes.is_empty() {
            return Ok(());
        }
        let cards = page.carousels.iter_mut().flat_map(|row| &mut row.cards);
        Box::pin(self.add_attributes(
            request,
            cards.filter_map(Card::product_mut).collect(),
            &mut page.warnings,
        ))
        .await
    }

    pub(crate) async fn add_attributes(
        &self,
        request: &PageRequest,
        products: Vec<&mut Arc<ProductSummary>>,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let names = &request.attributes;
        if names.is_empty() {
            return Ok(());
        }
        let mut keys: Vec<ProductKey> = products.iter().map(|product| ProductKey::of(product.id())).collect();
        keys.sort_unstable();
        keys.dedup();
        let catalog = self.cache(&request.shop).catalog.clone();
        let found = catalog.shown_attributes(keys.clone(), names, &request.criteria.market).await?;

        // A merchandiser may have published single values of an attribute that is otherwise private.
        let table = catalog.table();
        let is_public = |name: &String| {
            table.interests.settings().is_public_attribute(name)
                || found.iter().flatten().any(|it| it.name == *name)
        };
        let private = names.iter().enumerate().filter(|(_, name)| !is_public(name));
        warnings.extend(
            private.map(|(index, _)| {
                format!("attributes[{index}]: the shop has no public attribute of that name")
            }),
        );

        let found: HashMap<_, _> =
            keys.into_iter().zip(found).filter(|(_, shown)| !shown.is_empty()).collect();
        for product in products {
            if let Some(shown) = found.get(&ProductKey::of(product.id())) {
                Arc::make_mut(product).attributes.clone_from(shown);
            }
        }
        Ok(())
    }
}
