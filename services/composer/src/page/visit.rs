//! The shopper as the profile and the request tell of them together.

use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::PageRequest;
use vitrine_domain::shopper::declared::Declared;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::{Entry, History};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{ProductKey, Time};
use vitrine_relevance::Shopper;

use crate::products::Products;

/// A shopper's audiences go by this many of their strongest products.
const SEGMENT_PRODUCTS: usize = 20;

pub struct Visit {
    pub shopper: Shopper,
    pub excluded: Vec<ProductKey>,
    /// Whether the shopper's profile has a history.
    pub is_known: bool,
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
        let named = request.cart.iter().chain(&request.exclude).map(|id| ProductKey::of(id));
        let bought = purchases(history).take_while(|_| request.exclude_purchased);
        Self {
            shopper: Shopper { declared: Declared::of(&history.traits), ..shopper },
            is_known: !history.entries.is_empty(),
            excluded: named.chain(bought).collect(),
        }
    }

    /// A holdout's page is ranked as for a shopper of whom nothing is known.
    pub fn forget_shopper(&mut self) {
        self.is_known = false;
        self.shopper = Shopper::new(std::iter::empty(), self.shopper.now);
    }

    /// Works out which audiences the shopper is in. Their interests are those of their strongest products.
    pub fn segment(&self, history: &History, products: Products, now: Time) -> Segment {
        let own =
            self.shopper.interactions.iter().take(SEGMENT_PRODUCTS).filter_map(|it| products.find(it.key));
        let mut interests: Vec<_> = own.flat_map(|listing| listing.interests.iter().copied()).collect();
        interests.sort_unstable();
        interests.dedup();
        Segment {
            returning: Segment::has_returned(&history.entries, now),
            interests,
            traits: history.traits.hashes(),
            is_unknown: false,
        }
    }
}

pub fn purchases(history: &History) -> impl Iterator<Item = ProductKey> {
    history.entries.iter().filter(|entry| entry.kind == EventKind::Purchase).map(|entry| entry.product)
}
