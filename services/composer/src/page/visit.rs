//! The shopper as the profile and the request tell of them together.

use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::PageRequest;
use vitrine_domain::shopper::declared::Declared;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::{Entry, History};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{ProductKey, Time};
use vitrine_relevance::Shopper;

use crate::long_tail::LongTail;

/// How many of the shopper's own products are fetched from beyond the shelf.
const LONG_TAIL: usize = 20;

pub struct Visit {
    pub shopper: Shopper,
    pub excluded: Vec<ProductKey>,
}

impl Visit {
    pub fn new(request: &PageRequest, history: &History, signals: &Signals) -> Self {
        // Time stands still for a shop whose history has ended.
        let now = signals.now.max(history.entries.last().map_or(Time(0), |entry| entry.time));
        let just_now = |kind| {
            move |id: &String| Entry {
                time: now,
                kind,
                product: ProductKey::of(id),
                quantity: 1,
                origin: Origin::Public,
                order: None,
                size: Default::default(),
            }
        };
        let views = request.latest_views.iter().map(just_now(EventKind::View));
        let cart = request.cart.iter().map(just_now(EventKind::AddToCart));
        let shopper = Shopper::new(views.chain(cart).chain(history.entries.iter().rev().copied()), now);
        Self {
            shopper: Shopper { declared: Declared::of(&history.traits), ..shopper },
            excluded: request.cart.iter().chain(&request.exclude).map(|id| ProductKey::of(id)).collect(),
        }
    }

    /// A holdout's page is ranked as for a shopper of whom nothing is known.
    pub fn forget_shopper(&mut self) {
        self.shopper = Shopper::new(std::iter::empty(), self.shopper.now);
    }

    /// Works out which audiences the shopper is in. Their interests are those of their strongest products.
    pub fn segment(&self, history: &History, shelf: &Shelf, tail: &LongTail, now: Time) -> Segment {
        let own = self.strongest().filter_map(|key| shelf.find(key).or_else(|| tail.find(key)));
        let mut interests: Vec<_> = own.flat_map(|listing| listing.interests.iter().copied()).collect();
        interests.sort_unstable();
        interests.dedup();
        Segment {
            returning: Segment::has_returned(&history.entries, now),
            interests,
            traits: history.traits.hashes(),
        }
    }

    /// Returns the keys that this page needs and the shelf lacks. They may be those of variants.
    pub fn beyond_shelf(&self, shelf: &Shelf) -> Vec<ProductKey> {
        let needed = self.strongest().chain(self.excluded.iter().copied());
        needed.filter(|key| !shelf.by_key.contains_key(key)).collect()
    }

    fn strongest(&self) -> impl Iterator<Item = ProductKey> {
        self.shopper.interactions.iter().take(LONG_TAIL).map(|interaction| interaction.key)
    }
}
