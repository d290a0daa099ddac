//! Makes the catalogues again from the log after a segment has been damaged, while the old ones go on serving.

use std::sync::Arc;

use foldhash::HashSet;
use vitrine_domain::{Result, ShopId};
use vitrine_log::{Decoded, Follower, Log, Positions, Topic};
use vitrine_runtime::blocking;

use crate::flush::Slack;
use crate::segment::Folder;
use crate::shops::Shops;
use crate::{Catalog, CatalogRecord};

pub(crate) async fn rebuild(
    shops: &Arc<Shops>,
    log: Arc<dyn Log>,
    folder: &Folder,
    buffer_bytes: usize,
) -> Result<()> {
    let fresh = Arc::new(shops.without_catalogs());
    let mut waiting: HashSet<ShopId> = shops.all().into_keys().collect();
    let mut follower = Follower::from(log, Topic::Catalog, Positions::default()).await;
    while !waiting.is_empty() {
        let (mut records, batch): (Vec<Decoded<CatalogRecord>>, _) = follower.next().await;
        records.retain(|record| waiting.contains(&record.value.shop));
        let shops = shops.clone();
        let fresh = fresh.clone();
        let folder = folder.clone();
        waiting = blocking(move || {
            fresh.apply(records, &batch);
            for shop in &waiting {
                fresh.of(shop).flush(&folder, buffer_bytes, Slack::WhileChanging)?;
            }
            // Before the log's end, a product that has been written again since is missing.
            if batch.complete_until.is_some() {
                waiting.retain(|shop| !replace(&shops, &fresh, shop));
            }
            Ok(waiting)
        })
        .await?;
    }
    Ok(())
}

/// Returns false if the shop has had a record that the new catalogue lacks.
fn replace(shops: &Shops, fresh: &Shops, shop: &ShopId) -> bool {
    let served = shops.of(shop);
    let rebuilt = fresh.of(shop);
    if !served.write().take_over(&mut rebuilt.write()) {
        return false;
    }
    served.publish_stock();
    served.publish_table();
    shops.note_replaced(shop);
    true
}

impl Catalog {
    /// Other services hold the stock and compare the revisions, so the first stays and the others rise.
    fn take_over(&mut self, rebuilt: &mut Self) -> bool {
        let position = rebuilt.stock.position();
        if position < self.stock.position() {
            return false;
        }
        self.stock
            .advance(position, || self.stock.edit(|sellable| sellable.0.clone_from(&rebuilt.stock.read().0)));
        rebuilt.stock = self.stock.clone();
        rebuilt.stock_revision += self.stock_revision + 1;
        rebuilt.table.revision += self.table.revision + 1;
        rebuilt.table.rebuilds = self.table.rebuilds + 1;
        std::mem::swap(self, rebuilt);
        true
    }
}
