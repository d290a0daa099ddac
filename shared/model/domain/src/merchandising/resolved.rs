//! A merchandising document made ready for serving, with its schedules resolved to instants.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Action, Audience, HOME, Layout, Merchandising, Rule, Target, Timing, Wording, find, index_of, or_home,
};
use crate::catalog::theme::{Collection, Theme};
use crate::engagement::{Calendar, Minute};
use crate::shopper::profile::{Entry, VISIT};
use crate::{CardId, InterestId, Time, format};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    from: Time,
    until: Time,
}

impl Window {
    const ALWAYS: Self = Self { from: Time(i64::MIN), until: Time(i64::MAX) };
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

/// When, and for whom, a rule or a banner is active.
#[derive(Debug, Clone)]
pub struct Condition {
    window: Window,
    returning: Option<bool>,
    interest: Option<InterestId>,
    /// A shopper must have a hash from each list.
    traits: Vec<Vec<u64>>,
    /// A hide holds for a shopper who may be in its audience, since showing its target is the worse mistake.
    is_hide: bool,
}

impl Condition {
    #[inline]
    pub fn holds(&self, now: Time, segment: &Segment) -> bool {
        self.window.contains(now) && ((self.is_hide && segment.is_unknown) || self.suits_history(segment))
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
    pub campaigns: Vec<Window>,
    pub collections: Vec<Window>,
    fingerprints: Vec<u64>,
    /// Whether lists other than the home page need to know the shopper.
    pub hides_by_audience: bool,
    pub has_audiences: bool,
    pub wording: Wording,
}

impl ResolvedDocument {
    pub fn new(revision: u32, document: Merchandising, calendar: &Calendar) -> Self {
        let local_window = |start: Option<Minute>, end: Option<Minute>, paused: bool| {
            let [from, until] = [start, end].map(|minute| minute.map(|minute| calendar.instant(minute)));
            if paused { Window::NEVER } else { Window::between(from, until) }
        };
        let campaigns: Vec<Window> =
            document.campaigns.iter().map(|it| local_window(it.start, it.end, it.paused)).collect();
        let campaign_window =
            |id: &str| index_of(&document.campaigns, id).map_or(Window::ALWAYS, |it| campaigns[it]);
        let condition = |timing: &Timing, audience: &Audience| Condition {
            window: local_window(timing.start, timing.end, timing.paused)
                .within(campaign_window(&timing.campaign)),
            returning: audience.returning,
            interest: audience.interest.as_ref().map(|interest| interest.interest()),
            traits: audience.traits.iter().map(|it| it.hashes()).collect(),
            is_hide: false,
        };
        let of_rule = |it: &Rule| Condition {
            is_hide: it.action == Action::Hide,
            ..condition(&it.timing, &it.audience)
        };
        let rules: Vec<_> = document.rules.iter().map(of_rule).collect();
        let banners: Vec<_> = document.banners.iter().map(|it| condition(&it.timing, &it.audience)).collect();
        let dates =
            |it: &Collection| Window::between(it.starts_at, it.ends_at).within(campaign_window(&it.campaign));
        let mut hides = document.rules.iter().zip(&rules).filter(|(rule, _)| rule.action == Action::Hide);
        Self {
            revision,
            wording: Wording::of(&document),
            collections: document.collections.iter().map(dates).collect(),
            fingerprints: document.collections.iter().map(|it| xxh3_64(&format::encode(it))).collect(),
            hides_by_audience: hides.any(|(_, condition)| condition.has_audience()),
            has_audiences: rules.iter().chain(&banners).any(Condition::has_audience),
            rules,
            banners,
            campaigns,
            document,
        }
    }

    pub fn active_collections(&self, now: Time) -> impl Iterator<Item = ActiveCollection<'_>> {
        let all = self.document.collections.iter().zip(&self.collections).zip(&self.fingerprints);
        all.filter(move |((_, window), _)| window.contains(now)).map(|((collection, window), fingerprint)| {
            let end = Some(window.until).filter(|until| *until < Window::ALWAYS.until);
            ActiveCollection { theme: collection.theme(end), collection, fingerprint: *fingerprint }
        })
    }

    /// Returns when a collection or a rule next starts or ends.
    pub fn next_change(&self, now: Time) -> Option<Time> {
        let windows = self.collections.iter().chain(self.rules.iter().map(|rule| &rule.window));
        let edges = windows.flat_map(|window| [window.from, window.until]);
        edges.filter(|edge| now < *edge && *edge < Window::ALWAYS.until).min()
    }

    pub fn rules_on<'a>(&'a self, now: Time, segment: &Segment) -> impl Iterator<Item = &'a Rule> {
        let all = self.document.rules.iter().zip(&self.rules);
        all.filter(move |(_, condition)| condition.holds(now, segment)).map(|(rule, _)| rule)
    }

    /// Returns the cards that are pinned or boosted now, for any audience.
    pub fn promoted_cards(&self, now: Time) -> impl Iterator<Item = CardId> {
        let all = self.document.rules.iter().zip(&self.rules);
        all.filter_map(move |(rule, condition)| match (rule.action, &rule.target) {
            (Action::Pin | Action::Boost, Target::Card(card)) if condition.window.contains(now) => {
                Some(*card)
            }
            _ => None,
        })
    }

    /// Returns whether shoppers may see a layout. One that campaigns show is live only while one of them is
    /// active. The home layout is always live.
    pub fn is_live(&self, layout: &Layout, now: Time) -> bool {
        let all = self.document.campaigns.iter().zip(&self.campaigns);
        let mut showing = all.filter(|(campaign, _)| campaign.layout == layout.id).peekable();
        layout.id == HOME || showing.peek().is_none() || showing.any(|(_, window)| window.contains(now))
    }

    /// Returns the layout for a request that names `asked`: a campaign's, or else the one with that id.
    pub fn layout(&self, asked: &str, now: Time) -> Option<&Layout> {
        let replacing = self.document.campaigns.iter().zip(&self.campaigns).filter(|(campaign, window)| {
            window.contains(now)
                && !campaign.layout.is_empty()
                && or_home(&campaign.replaces) == or_home(asked)
        });
        let latest = replacing.max_by_key(|(_, window)| window.from);
        self.layout_with_id(latest.map_or(or_home(asked), |(campaign, _)| &campaign.layout))
    }

    pub fn layout_with_id(&self, id: &str) -> Option<&Layout> {
        find(&self.document.layouts, id).or_else(|| Layout::built_in(id))
    }
}
