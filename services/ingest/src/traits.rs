//! Appends changes to shoppers' traits to the log.

use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::message::Message;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Result, ShopId, ShopperId, Time, limits};
use vitrine_log::Topic;
use vitrine_runtime::blocking;

use crate::IngestService;
use crate::records::RecordBatcher;

impl IngestService {
    pub(crate) async fn append_traits(&self, shop: &ShopId, updates: Vec<TraitUpdate>) -> Result<()> {
        limits::at_most("the list of shoppers", updates.len(), limits::ROWS_PER_BATCH)?;
        let is_import = updates.iter().any(|update| update.change.origin == Origin::Import);
        if is_import {
            self.directory.create_if_new(shop).await?;
        }
        self.directory.shop(shop)?;
        let mut records = RecordBatcher::new(shop, Time::now(), self.log.partitions(Topic::Events));
        let directory = self.directory.clone();
        let shop = shop.clone();
        let records = blocking(move || {
            for TraitUpdate { shopper, change } in updates {
                let signed_in = matches!(shopper, ShopperId::User(_));
                records.push(directory.shopper_key(&shop, &shopper), Message::Traits { change, signed_in });
            }
            Ok(records.finish())
        })
        .await?;
        if is_import { self.append_imported(records).await } else { self.append_live(records, false).await }
    }
}
