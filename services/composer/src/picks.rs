//! Picks for many shoppers. They share one gathering, and are worked out in the background.

use futures::{StreamExt, TryStreamExt, stream};
use vitrine_api::Deadline;
use vitrine_api::profiles::{ScannedShopper, ShopperPage};
use vitrine_domain::page::list::ListKind;
use vitrine_domain::page::picks::{Picks, PicksPage, PicksRequest, Recipients};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Result, ShopId, ShopperId, limits};
use vitrine_runtime::blocking;

use crate::fan_out::{Outcome, no_stock};
use crate::page::picks::pick;
use crate::page::warnings;
use crate::service::ComposerService;

const PROFILES_AT_ONCE: usize = 16;

impl ComposerService {
    pub(crate) async fn compose_picks(
        &self,
        PicksRequest { mut page, recipients }: PicksRequest,
    ) -> Result<PicksPage> {
        page.list.kind = ListKind::Picks;
        page.check()?;
        self.directory.shop(&page.shop)?;
        let most_shoppers = limits::PICKS_PER_BATCH / page.slots.max(1);
        let ShopperPage { shoppers, next } = self.recipients(&page.shop, recipients, most_shoppers).await?;
        let Outcome { output, degraded } = self.gather(&page, None).await?;
        let mut gathered = output.ok_or_else(no_stock)?;
        let mut warnings =
            self.pipeline.run(&gathered, &page, |inputs, _| warnings::of_list(inputs, "cart"))?;

        let pipeline = self.pipeline.clone();
        let mut request = page.clone();
        let pick_for = move |ScannedShopper { key, is_user, history }| {
            // The shopper's id only seeds their draws, and a scan knows no other than this.
            request.shopper = Some(ShopperId::Visitor(key.pseudonym()));
            gathered.history = Some(history);
            pipeline.run(&gathered, &request, |inputs, visit| {
                let products = pick(inputs, visit);
                let attribution_token = inputs.token(&request.list.context, products.is_empty());
                Picks { shopper: key, is_user, is_personal: visit.is_known, products, attribution_token }
            })
        };
        let mut picks: Vec<Picks> = blocking(move || shoppers.into_iter().map(pick_for).collect()).await?;
        let products = picks.iter_mut().flat_map(|it| &mut it.products).collect();
        self.add_attributes(&page, products, &mut warnings).await?;
        Ok(PicksPage { picks, next, degraded, warnings })
    }

    async fn recipients(&self, shop: &ShopId, recipients: Recipients, most: usize) -> Result<ShopperPage> {
        let profiles = &self.legs.profiles;
        let deadline = Deadline::after(MINUTE);
        let named = match recipients {
            Recipients::All(from) => {
                return profiles.call("scan", deadline, |it| it.scan(shop, from, most)).await;
            }
            Recipients::Named(named) => named,
        };
        limits::at_most("at this count, shoppers", named.len(), most)?;
        let read = |id: ShopperId| async move {
            let history = profiles.call("history", deadline, |it| it.history(shop, &id)).await?;
            let is_user = matches!(id, ShopperId::User(_));
            Result::<_>::Ok(ScannedShopper { key: self.directory.shopper_key(shop, &id), is_user, history })
        };
        let shoppers = stream::iter(named).map(read).buffered(PROFILES_AT_ONCE).try_collect().await?;
        Ok(ShopperPage { shoppers, next: None })
    }
}
