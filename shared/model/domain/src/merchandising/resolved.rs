//! A merchandising document made ready for serving, with its schedules resolved to instants.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::schedule::{Clocks, Moment, Schedule, Window};
use super::{
    Action, Audience, HOME, Layout, Merchandising, Rule, Target, Timing, Wording, find, index_of, or_home,
};
use crate::catalog::theme::{Collection, Theme};
use crate::engagement::Calendar;
use crate::page::list::{List, ListKind};
use crate::shop::ShopSettings;
use crate::shopper::profile::{Entry, VISIT};
use crate::{CardId, InterestId, Result, Time, format};

/// The facts about a shopper that audiences test. The default describes a new shopper.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub returning: bool,
    /// The shopper's interests, sorted for binary search.
    pub interests: Vec<InterestId>,
    /// The hashes of the values of the shopper's traits, sorted likewise.
    pub traits: Vec<u64>,
    /// The shopper's history could not be read, so they may be in any audience.
    pub is_unknown: bool,
}

impl Segment {
    /// Returns whether any of the history lies before the current visit. `entries` are oldest first.
    pub fn has_returned(entries: &[Entry], now: Time) -> bool {
        let later = entries.iter().skip(1).map(|entry| entry.time).chain([now]);
        entries.iter().zip(later).any(|(entry, next)| next.since(entry.time) > VISIT)
    }
}

/// When, where and for whom a rule or a banner is active.
#[derive(Debug, Clone)]
pub struct Condition {
    pub schedule: Schedule,
    lists: Vec<List>,
    returning: Option<bool>,
    interest: Option<InterestId>,
    /// A shopper must have a hash from each list.
    traits: Vec<Vec<u64>>,
    /// A hide holds for a shopper who may be in its audience, since showing its target is the worse mistake.
    is_hide: bool,
}

impl Condition {
    #[inline]
    pub fn holds(&self, moment: Moment, segment: &Segment) -> bool {
        self.schedule.is_on(moment) && ((self.is_hide && segment.is_unknown) || self.suits_history(segment))
    }

    /// A hide applies to every list, and a rule that names none to home pages.
    #[inline]
    pub fn applies_to(&self, list: &List) -> bool {
        self.is_hide
            || (self.lists.is_empty() && list.kind == ListKind::Home)
            || self.lists.iter().any(|own| own.covers(list))
    }

    #[inline]
    fn suits_history(&self, segment: &Segment) -> bool {
        self.returning.is_none_or(|returning| returning == segment.returning)
            && self.interest.is_none_or(|interest| segment.interests.binary_search(&interest).is_ok())
            && self.traits.iter().all(|any| any.iter().any(|hash| segment.traits.binary_search(hash).is_ok()))
    }

    pub fn has_audience(&self) -> bool {
        self.returning.is_some() || self.interest.is_some() || !self.traits.is_empty()
    }
}

/// A collection whose schedule includes the present.
pub struct ActiveCollection<'a> {
    pub theme: Theme,
    pub collection: &'a Collection,
    /// A hash that changes when the collection does.
    pub fingerprint: u64,
}

/// A document with its conditions resolved. Each list is parallel to the document's list of the same name.
#[derive(Debug, Default)]
pub struct ResolvedDocument {
    pub revision: u32,
    pub document: Merchandising,
    pub rules: Vec<Condition>,
    pub banners: Vec<Condition>,
    pub campaigns: Vec<Schedule>,
    pub collections: Vec<Schedule>,
    fingerprints: Vec<u64>,
    /// The index of the clock of each market that has its own.
    clocks: BTreeMap<String, usize>,
    /// Whether a rule applies to one of the shop's own category or search pages.
    pub orders_listings: bool,
    pub has_audiences: bool,
    pub wording: Wording,
}

impl ResolvedDocument {
    /// Resolves the document of a shop that has one clock.
    pub fn new(revision: u32, document: Merchandising, calendar: &Calendar) -> Self {
        Self::on_clocks(
            revision,
            document,
            Clocks { calendars: vec![calendar.clone()], of_markets: BTreeMap::new() },
        )
    }

    pub fn in_shop(revision: u32, document: Merchandising, settings: &ShopSettings) -> Result<Self> {
        Ok(Self::on_clocks(revision, document, Clocks::of(settings)?))
    }

    fn on_clocks(revision: u32, document: Merchandising, clocks: Clocks) -> Self {
        let campaigns: Vec<Schedule> = (document.campaigns.iter())
            .map(|it| Schedule::on_clocks(&clocks, [it.start, it.end], it.paused).in_markets(&it.markets))
            .collect();
        let campaign = |id: &str| index_of(&document.campaigns, id).map(|index| &campaigns[index]);
        let condition = |timing: &Timing, audience: &Audience| Condition {
            schedule: Schedule::on_clocks(&clocks, [timing.start, timing.end], timing.paused)
                .in_markets(&audience.markets)
                .within(campaign(&timing.campaign)),
            lists: Vec::new(),
            returning: audience.returning,
            interest: audience.interest.as_ref().map(|interest| interest.interest()),
            traits: audience.traits.iter().map(|it| it.hashes()).collect(),
            is_hide: false,
        };
        let of_rule = |it: &Rule| Condition {
            is_hide: it.action == Action::Hide,
            lists: it.lists.iter().filter_map(|name| name.parse().ok()).collect(),
            ..condition(&it.timing, &it.audience)
        };
        let rules: Vec<_> = document.rules.iter().map(of_rule).collect();
        let banners: Vec<_> = document.banners.iter().map(|it| condition(&it.timing, &it.audience)).collect();
        let dates =
            |it: &Collection| Schedule::between(it.starts_at, it.ends_at).within(campaign(&it.campaign));
        let is_a_listing = |list: &List| matches!(list.kind, ListKind::Category | ListKind::Search);
        Self {
            revision,
            wording: Wording::of(&document),
            collections: document.collections.iter().map(dates).collect(),
            fingerprints: document.collections.iter().map(|it| xxh3_64(&format::encode(it))).collect(),
            clocks: clocks.of_markets,
            orders_listings: rules.iter().flat_map(|rule| &rule.lists).any(is_a_listing),
            has_audiences: rules.iter().chain(&banners).any(Condition::has_audience),
            rules,
            banners,
            campaigns,
            document,
        }
    }

    /// An empty `market` is the shop's own.
    pub fn moment<'a>(&self, time: Time, market: &'a str) -> Moment<'a> {
        Moment { time, market, clock: self.clocks.get(market).copied().unwrap_or(0) }
    }

    /// Returns the collections that are on in any market.
    pub fn active_collections(&self, now: Time) -> impl Iterator<Item = ActiveCollection<'_>> {
        let windows = self.collections.iter().map(Schedule::anywhere);
        let all = self.document.collections.iter().zip(windows).zip(&self.fingerprints);
        all.filter(move |((_, window), _)| window.contains(now)).map(|((collection, window), fingerprint)| {
            let end = Some(window.until).filter(|until| *until < Window::ALWAYS.until);
            ActiveCollection { theme: collection.theme(end), collection, fingerprint: *fingerprint }
        })
    }

    /// Returns the slugs of the collections that are off in this market, though they may be on in another.
    pub fn closed_collections(&self, moment: Moment) -> impl Iterator<Item = &str> {
        let all = self.document.collections.iter().zip(&self.collections);
        all.filter(move |(_, it)| it.varies_by_market() && !it.is_on(moment)).map(|(it, _)| it.slug.as_str())
    }

    /// Returns when a collection or a rule next starts in its first market, or ends in its last.
    pub fn next_change(&self, now: Time) -> Option<Time> {
        let schedules = self.collections.iter().chain(self.rules.iter().map(|rule| &rule.schedule));
        let edges = schedules.map(Schedule::anywhere).flat_map(|window| [window.from, window.until]);
        edges.filter(|edge| now < *edge && *edge < Window::ALWAYS.until).min()
    }

    /// Returns the rules that are on for a shopper, whichever lists they are for.
    pub fn rules_on(&self, moment: Moment, segment: &Segment) -> impl Iterator<Item = &Rule> {
        let all = self.document.rules.iter().zip(&self.rules);
        all.filter(move |(_, condition)| condition.holds(moment, segment)).map(|(rule, _)| rule)
    }

    /// Returns the cards that are pinned or boosted now, for any audience and market.
    pub fn promoted_cards(&self, now: Time) -> impl Iterator<Item = CardId> {
        let all = self.document.rules.iter().zip(&self.rules);
        all.filter_map(move |(rule, condition)| match (rule.action, &rule.target) {
            (Action::Pin | Action::Boost, Target::Card(card))
                if condition.schedule.anywhere().contains(now) =>
            {
                Some(*card)
            }
            _ => None,
        })
    }

    /// Returns whether shoppers may see a layout. One that campaigns show is live only while one of them is
    /// active. The home layout is always live.
    pub fn is_live(&self, layout: &Layout, moment: Moment) -> bool {
        let all = self.document.campaigns.iter().zip(&self.campaigns);
        let mut showing = all.filter(|(campaign, _)| campaign.layout == layout.id).peekable();
        layout.id == HOME || showing.peek().is_none() || showing.any(|(_, schedule)| schedule.is_on(moment))
    }

    /// Returns the layout for a request that names `asked`: a campaign's, or else the one with that id.
    pub fn layout(&self, asked: &str, moment: Moment) -> Option<&Layout> {
        let replacing = self.document.campaigns.iter().zip(&self.campaigns).filter(|(campaign, schedule)| {
            schedule.is_on(moment)
                && !campaign.layout.is_empty()
                && or_home(&campaign.replaces) == or_home(asked)
        });
        let latest = replacing.max_by_key(|(_, schedule)| schedule.start(moment));
        self.layout_with_id(latest.map_or(or_home(asked), |(campaign, _)| &campaign.layout))
    }

    pub fn layout_with_id(&self, id: &str) -> Option<&Layout> {
        find(&self.document.layouts, id).or_else(|| Layout::built_in(id))
    }
}
