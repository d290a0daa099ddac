//! A shop's engagement as the parts of a snapshot.

use vitrine_records::pb::{EngagementClock, EngagementPart};
use vitrine_records::{Convert, Result, message};

use crate::{Engagement, Settings};

message!(Settings => EngagementSettings {
    slide, short_window, long_window, short_coefficient, long_coefficient, clip_below, clip_above, enough_orders,
});

impl Engagement {
    /// Each part is copied only when it is asked for.
    pub fn stored_parts(&self) -> impl Iterator<Item = EngagementPart> {
        let empty = EngagementPart::default;
        let days = self.days.stored_days().map(move |day| EngagementPart { day: Some(day), ..empty() });
        let windows =
            self.windows.stored().map(move |slice| EngagementPart { window: Some(slice), ..empty() });
        let month = self.month.stored().map(move |slice| EngagementPart { month: Some(slice), ..empty() });
        let merged =
            self.days.stored_months().map(move |it| EngagementPart { merged_month: Some(it), ..empty() });
        let clock = EngagementClock {
            waiting_refunds: self.waiting_refunds,
            now: self.now.to_proto(),
            trusted_sale_at: self.trusted_sale_at.to_proto(),
            unpacked_increments: self.unpacked_increments.to_proto(),
        };
        let last = EngagementPart { names: self.days.stored_names(), clock: Some(clock), ..empty() };
        days.chain(merged).chain(windows).chain(month).chain([last])
    }

    pub fn load(&mut self, part: EngagementPart) -> Result<()> {
        let EngagementPart { day, names, window, month, clock, merged_month } = part;
        merged_month.into_iter().try_for_each(|month| self.days.load_month(month))?;
        day.into_iter().try_for_each(|day| self.days.load_day(day))?;
        names.into_iter().try_for_each(|name| self.days.load_name(name))?;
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
