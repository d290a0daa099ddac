//! The pages that composers have served to a shop's shoppers.

use std::collections::BTreeMap;

use vitrine_domain::engagement::{Day, KEPT_DAYS};
use vitrine_domain::shopper::fact::PageCount;

/// The highest count of each day and reporter.
#[derive(Default)]
pub struct PagesServed(BTreeMap<(Day, u64), u64>);

impl PagesServed {
    pub fn add(&mut self, counts: &[PageCount]) {
        for count in counts {
            let pages = self.0.entry((count.day, count.reporter)).or_default();
            *pages = count.pages.max(*pages);
        }
        if let Some((&(newest, _), _)) = self.0.last_key_value() {
            self.0.retain(|(day, _), _| is_kept(*day, newest));
        }
    }

    pub fn counts(&self) -> impl Iterator<Item = PageCount> {
        self.0.iter().map(|(&(day, reporter), &pages)| PageCount { day, reporter, pages })
    }

    /// Adds all reporters' counts to `days`, and drops the days that have expired.
    pub fn add_to(&self, days: &mut BTreeMap<Day, u64>) {
        for count in self.counts() {
            *days.entry(count.day).or_default() += count.pages;
        }
        if let Some((&newest, _)) = days.last_key_value() {
            days.retain(|day, _| is_kept(*day, newest));
        }
    }
}

fn is_kept(day: Day, newest: Day) -> bool {
    day.0 > newest.0 - KEPT_DAYS as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(day: i32, reporter: u64, pages: u64) -> PageCount {
        PageCount { day: Day(day), reporter, pages }
    }

    #[test]
    fn reporters_add_up_and_a_repeated_or_late_count_adds_nothing() {
        let mut served = PagesServed::default();
        served.add(&[count(1, 7, 3), count(1, 7, 5), count(1, 8, 10), count(2, 7, 1)]);
        served.add(&[count(1, 7, 5), count(1, 7, 3)]);
        let mut days = BTreeMap::new();
        served.add_to(&mut days);
        assert_eq!(days, [(Day(1), 15), (Day(2), 1)].into());
    }

    #[test]
    fn the_counts_of_an_earlier_release_add_up_and_expire_with_the_others() {
        let mut served = PagesServed::default();
        served.add(&[count(1, 7, 3), count(2, 7, 4), count(1 + KEPT_DAYS as i32, 7, 5)]);
        assert_eq!(served.counts().count(), 2);
        let mut days = [(Day(1), 100), (Day(2), 200)].into();
        served.add_to(&mut days);
        assert_eq!(days, [(Day(2), 204), (Day(1 + KEPT_DAYS as i32), 5)].into());
    }
}
