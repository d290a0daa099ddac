//! Keeping each shop's rules compiled, off the request path.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vitrine_api::Deadline;
use vitrine_domain::merchandising::{ResolvedDocument, Source};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{SHOPS_AT_ONCE, blocking};

use crate::cache::ShopCache;
use crate::rules::{Compiled, RuleIndex, Targets, Versions};
use crate::service::ComposerService;

/// If a lookup takes longer than this, new rules go on with what was last known of their products.
pub const LOOKUP_DEADLINE: Duration = Duration::from_secs(5);
/// This much time passes between tries after a failure, and between readings of mixcards.
const RECOMPILE_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    /// New signals and failed lookups wait until [`RECOMPILE_INTERVAL`] has passed.
    Routine,
    /// Any change is compiled at once.
    Immediate,
}

fn is_current(compiled: &Compiled, versions: Versions, urgency: Urgency) -> bool {
    let may_wait = urgency == Urgency::Routine && compiled.begun.elapsed() < RECOMPILE_INTERVAL;
    compiled.versions.revision == versions.revision
        && compiled.versions.shelf == versions.shelf
        && (may_wait || (compiled.is_complete && compiled.versions == versions))
}

fn shapes_pages(ResolvedDocument { document, .. }: &ResolvedDocument) -> bool {
    !document.rules.is_empty()
        || !document.layouts.is_empty()
        || !document.campaigns.is_empty()
        || !document.pairings.is_empty()
        || document.running_experiment().is_some()
}

impl ComposerService {
    pub(crate) async fn refresh_rules(self: Arc<Self>) -> Result<()> {
        self.uncompiled.run_due(SHOPS_AT_ONCE, |shop| self.compile_if_cached(shop)).await
    }

    async fn compile_if_cached(&self, shop: ShopId) -> Result<()> {
        let Some(cache) = self.shops.read().get(&shop).cloned() else { return Ok(()) };
        self.compile(&shop, &cache, Deadline::after(LOOKUP_DEADLINE), Urgency::Routine).await
    }

    /// Does nothing while there is no shelf, or if nothing has changed.
    pub(crate) async fn compile(
        &self,
        shop: &ShopId,
        cache: &ShopCache,
        deadline: Deadline,
        urgency: Urgency,
    ) -> Result<()> {
        let Some(shelf) = cache.shelf() else { return Ok(()) };
        let resolved = self.directory.resolved_document(shop);
        let old = cache.rules.load_full();
        let mut versions =
            Versions { revision: resolved.as_ref().map_or(0, |it| it.revision), ..Versions::default() };
        let resolved = resolved.filter(|resolved| shapes_pages(resolved));
        if let Some(resolved) = &resolved {
            let has_mixcards = resolved.document.sources().any(|source| matches!(source, Source::Mixcard(_)));
            versions.shelf = shelf.version;
            versions.signals = if has_mixcards { cache.signals().version } else { 0 };
        }
        if let Some(old) = old.as_ref().filter(|old| is_current(old, versions, urgency)) {
            if !is_current(old, versions, Urgency::Immediate) {
                self.uncompiled
                    .add_at(shop, Time::now() + RECOMPILE_INTERVAL.saturating_sub(old.begun.elapsed()));
            }
            return Ok(());
        }
        let mut new = Compiled { index: None, is_complete: true, versions, begun: Instant::now() };
        if let Some(resolved) = resolved {
            let last = old.as_ref().and_then(|old| old.index.as_deref());
            let (index, is_complete) =
                self.index_rules(shop, resolved, shelf.clone(), last, deadline).await?;
            new.index = Some(Arc::new(index));
            new.is_complete = is_complete;
            if !is_complete {
                self.uncompiled.add(shop);
            }
        }
        // Two compilations can overlap, and the one with the newer inputs stays.
        let new = Some(Arc::new(new));
        let order = |it: &Arc<Compiled>| (it.versions, it.is_complete, it.begun);
        cache.rules.rcu(|old| std::cmp::max_by_key(old, &new, |it| it.as_ref().map(order)).clone());
        Ok(())
    }

    /// Also returns whether every service answered.
    pub(crate) async fn index_rules(
        &self,
        shop: &ShopId,
        resolved: Arc<ResolvedDocument>,
        shelf: Arc<Shelf>,
        last: Option<&RuleIndex>,
        deadline: Deadline,
    ) -> Result<(RuleIndex, bool)> {
        let last = last.map(|index| index.targets.clone()).unwrap_or_default();
        let (targets, is_complete) =
            Targets::resolve(&self.legs, shop, &resolved.document, last, deadline).await;
        let catalog = self.cache(shop).catalog.clone();
        blocking(move || Ok((RuleIndex::new(resolved, targets, &shelf, &catalog.table()), is_complete))).await
    }
}
