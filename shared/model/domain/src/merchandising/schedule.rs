//! When, and in which markets, something is on. A market with a time zone of its own goes by its own clock.

use std::collections::BTreeMap;

use crate::engagement::{Calendar, Minute};
use crate::shop::ShopSettings;
use crate::{Result, Time};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub from: Time,
    pub until: Time,
}

impl Window {
    pub const ALWAYS: Self = Self { from: Time(i64::MIN), until: Time(i64::MAX) };
    const NEVER: Self = Self { from: Time(i64::MAX), until: Time(i64::MIN) };

    fn between(from: Option<Time>, until: Option<Time>) -> Self {
        Self { from: from.unwrap_or(Self::ALWAYS.from), until: until.unwrap_or(Self::ALWAYS.until) }
    }

    fn within(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), until: self.until.min(other.until) }
    }

    #[inline]
    pub fn contains(self, time: Time) -> bool {
        self.from <= time && time < self.until
    }
}

/// An instant in one market.
#[derive(Debug, Clone, Copy)]
pub struct Moment<'a> {
    pub time: Time,
    pub market: &'a str,
    /// The index of the market's clock among the shop's [`Clocks`].
    pub(super) clock: usize,
}

/// A shop's time zones, of which its own is the first.
pub(super) struct Clocks {
    pub calendars: Vec<Calendar>,
    /// The index of each market that has a time zone of its own.
    pub of_markets: BTreeMap<String, usize>,
}

impl Clocks {
    pub fn of(settings: &ShopSettings) -> Result<Self> {
        let mut zones = vec![settings.time_zone.as_str()];
        let mut of_markets = BTreeMap::new();
        for (market, zone) in settings.market_time_zones() {
            let index = zones.iter().position(|known| *known == zone).unwrap_or(zones.len());
            zones.extend((index == zones.len()).then_some(zone));
            of_markets.insert(market.into(), index);
        }
        Ok(Self { calendars: zones.into_iter().map(Calendar::of).collect::<Result<_>>()?, of_markets })
    }
}

#[derive(Debug, Clone)]
pub struct Schedule {
    /// The window on the shop's own clock.
    own: Window,
    /// The windows on its other clocks. There are none if the clock makes no difference.
    others: Vec<Window>,
    /// It is `None` for all markets.
    markets: Option<Vec<String>>,
}

impl Schedule {
    pub(super) fn between(from: Option<Time>, until: Option<Time>) -> Self {
        Self { own: Window::between(from, until), others: Vec::new(), markets: None }
    }

    pub(super) fn on_clocks(clocks: &Clocks, [start, end]: [Option<Minute>; 2], paused: bool) -> Self {
        if paused {
            return Self { own: Window::NEVER, ..Self::between(None, None) };
        }
        let window = |calendar: &Calendar| {
            let [from, until] = [start, end].map(|minute| minute.map(|minute| calendar.instant(minute)));
            Window::between(from, until)
        };
        let others = clocks.calendars[1..].iter().filter(|_| start.or(end).is_some()).map(window).collect();
        Self { own: window(&clocks.calendars[0]), others, markets: None }
    }

    /// An empty list stands for all markets.
    pub(super) fn in_markets(self, markets: &[String]) -> Self {
        Self { markets: (!markets.is_empty()).then(|| markets.into()), ..self }
    }

    pub(super) fn within(self, other: Option<&Self>) -> Self {
        let Some(other) = other else { return self };
        let window = |clock| self.window(clock).within(other.window(clock));
        let others = (1..=self.others.len().max(other.others.len())).map(window).collect();
        let markets = match &self.markets {
            Some(own) => Some(own.iter().filter(|market| other.is_for(market)).cloned().collect()),
            None => other.markets.clone(),
        };
        Self { own: window(0), others, markets }
    }

    #[inline]
    fn window(&self, clock: usize) -> Window {
        *self.others.get(clock.wrapping_sub(1)).unwrap_or(&self.own)
    }

    #[inline]
    fn is_for(&self, market: &str) -> bool {
        self.markets.as_ref().is_none_or(|markets| markets.iter().any(|own| own == market))
    }

    #[inline]
    pub fn is_on(&self, moment: Moment) -> bool {
        self.window(moment.clock).contains(moment.time) && self.is_for(moment.market)
    }

    pub(super) fn start(&self, moment: Moment) -> Time {
        self.window(moment.clock).from
    }

    /// Returns the window from the earliest start on any clock to the latest end.
    pub(super) fn anywhere(&self) -> Window {
        let both = |a: Window, b: &Window| Window { from: a.from.min(b.from), until: a.until.max(b.until) };
        self.others.iter().fold(self.own, both)
    }

    /// Returns whether it can be on in one market while it is off in another.
    pub(super) fn varies_by_market(&self) -> bool {
        self.markets.is_some() || !self.others.is_empty()
    }
}
