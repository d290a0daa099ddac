//! A shop's engagement as the parts of a snapshot.

use vitrine_domain::shopper::market::InMarket;
use vitrine_records::pb::{EngagementClock, EngagementPart};
use vitrine_records::{Convert, Result, message};

use crate::markets::MarketDays;
use crate::{Engagement, Settings};

message!(Settings => EngagementSettings {
    slide, short_window, long_window, short_coefficient, long_coefficient, clip_below, clip_above, enough_orders,
});

impl Engagement {
    /// Each part is copied only when it is asked for.
    pub fn stored_parts(&self) -> impl Iterator<Item = EngagementPart> {
        let empty = EngagementPart::default;
        let days = self.markets.0.values().flat_map(move |MarketDays { market, days }| {
            let part = move || EngagementPart { market: market.to_proto(), ..empty() };
            let each = days.stored_days().map(move |day| EngagementPart { day: Some(day), ..part() });
            let merged =
                days.stored_months().map(move |it| EngagementPart { merged_month: Some(it), ..part() });
            each.chain(merged).chain([EngagementPart { names: days.stored_names(), ..part() }])
        });
        let windows =
            self.windows.stored().map(move |slice| EngagementPart { window: Some(slice), ..empty() });
        let month = self.month.stored().map(move |slice| EngagementPart { month: Some(slice), ..empty() });
        let clock = EngagementClock {
            waiting_refunds: self.waiting_refunds,
            now: self.now.to_proto(),
            trusted_sale_at: self.trusted_sale_at.to_proto(),
            unpacked_increments: self.unpacked_increments.to_proto(),
        };
        let last = EngagementPart { clock: Some(clock), ..empty() };
        days.chain(windows).chain(month).chain([last])
    }

    pub fn load(&mut self, part: EngagementPart) -> Result<()> {
        let EngagementPart { day, names, window, month, clock, merged_month, market } = part;
        let market: InMarket = Convert::from_proto(market)?;
        merged_month.into_iter().try_for_each(|month| self.markets.days_of(&market).load_month(month))?;
        day.into_iter().try_for_each(|day| self.markets.days_of(&market).load_day(day))?;
        names.into_iter().try_for_each(|name| self.markets.days_of(&market).load_name(name))?;
        window.into_iter().try_for_each(|slice| self.windows.load(slice))?;
        month.into_iter().try_for_each(|slice| self.month.load(slice))?;
        if let Some(clock) = clock {
            self.waiting_refunds = clock.waiting_refunds;
            self.now = Convert::from_proto(clock.now)?;
            self.trusted_sale_at = Convert::from_proto(clock.trusted_sale_at)?;
            self.unpacked_increments = Convert::from_proto(clock.unpacked_increments)?;
        }
        Ok(())
    }
}
