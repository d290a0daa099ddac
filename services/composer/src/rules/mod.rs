//! Keeping each shop's rules compiled, off the request path.

mod active;
mod index;
mod preview;
mod targets;

use std::sync::Arc;
use std::time::{Duration, Instant};

use vitrine_api::Deadline;
use vitrine_domain::merchandising::{Edition, Source};
use vitrine_domain::shelf::Shelf;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_tasks::{SHOPS_AT_ONCE, blocking};

pub use self::active::ActiveRules;
pub use self::index::{Promotion, RuleIndex};
pub use self::preview::Overrides;
pub use self::targets::BOOSTED_PER_RULE;
use self::targets::Targets;
use crate::ComposerService;
use crate::cache::ShopCache;

/// After this, new rules go on with what was last known of their products.
pub const LOOKUP_DEADLINE: Duration = Duration::from_secs(5);
/// Between tries after a failure, and between readings of mixcards.
const REST: Duration = Duration::from_secs(2);

pub struct Compiled {
    /// `None` for a shop whose document changes nothing about its pages.
    pub index: Option<RuleIndex>,
    pub is_complete: bool,
    basis: Basis,
    begun: Instant,
}

/// The versions of what it was compiled from, or 0 for what it does not read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Basis {
    revision: u32,
    shelf: u64,
    signals: u64,
}

impl Compiled {
    fn is_current(&self, basis: Basis, thorough: bool) -> bool {
        let is_resting = !thorough && self.begun.elapsed() < REST;
        (self.basis.revision, self.basis.shelf) == (basis.revision, basis.shelf)
            && (is_resting || (self.is_complete && self.basis == basis))
    }
}

fn shapes_pages(Edition { document, .. }: &Edition) -> bool {
    !document.rules.is_empty() || !document.layouts.is_empty() || document.running_experiment().is_some()
}

impl ComposerService {
    pub(crate) async fn refresh_rules(self: Arc<Self>) -> Result<()> {
        self.uncompiled.work(SHOPS_AT_ONCE, |shop| self.compile_if_cached(shop)).await
    }

    async fn compile_if_cached(&self, shop: ShopId) -> Result<()> {
        let Some(cache) = self.shops.read().get(&shop).cloned() else { return Ok(()) };
        self.compile(&shop, &cache, Deadline::after(LOOKUP_DEADLINE), false).await
    }

    /// Does nothing while there is no shelf, or if nothing has changed.
    pub(crate) async fn compile(
        &self,
        shop: &ShopId,
        cache: &ShopCache,
        deadline: Deadline,
        thorough: bool,
    ) -> Result<()> {
        let Some(cards) = cache.cards() else { return Ok(()) };
        let (edition, old) = (self.directory.edition(shop), cache.rules.load_full());
        let mut basis = Basis { revision: edition.as_ref().map_or(0, |it| it.revision), ..Basis::default() };
        let edition = edition.filter(|edition| shapes_pages(edition));
        if let Some(edition) = &edition {
            let has_mixcards = edition.document.sources().any(|source| matches!(source, Source::Mixcard(_)));
            (basis.shelf, basis.signals) =
                (cards.shelf.version, if has_mixcards { cache.signals().version } else { 0 });
        }
        if let Some(old) = old.as_ref().filter(|old| old.is_current(basis, thorough)) {
            if !old.is_current(basis, true) {
                self.uncompiled.add_at(shop, Time::now() + REST.saturating_sub(old.begun.elapsed()));
            }
            return Ok(());
        }
        let mut new = Compiled { index: None, is_complete: true, basis, begun: Instant::now() };
        if let Some(edition) = edition {
            let last = old.as_ref().and_then(|old| old.index.as_ref());
            let (index, is_complete) =
                self.index_rules(shop, (edition, cards.shelf.clone()), last, deadline).await?;
            (new.index, new.is_complete) = (Some(index), is_complete);
            if !is_complete {
                self.uncompiled.add(shop);
            }
        }
        let (new, order) = (Some(Arc::new(new)), |it: &Arc<Compiled>| (it.basis, it.is_complete, it.begun));
        cache.rules.rcu(|cache| std::cmp::max_by_key(cache, &new, |it| it.as_ref().map(order)).clone());
        Ok(())
    }

    /// With whether every service answered.
    async fn index_rules(
        &self,
        shop: &ShopId,
        (edition, shelf): (Arc<Edition>, Arc<Shelf>),
        last: Option<&RuleIndex>,
        deadline: Deadline,
    ) -> Result<(RuleIndex, bool)> {
        let last = last.map(|index| index.targets.clone()).unwrap_or_default();
        let (targets, is_complete) = Targets::ask(&self.legs, shop, &edition.document, last, deadline).await;
        blocking(move || Ok((RuleIndex::new(edition, targets, &shelf), is_complete))).await
    }
}
