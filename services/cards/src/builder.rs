//! Deciding which of a shop's themes are due for a harvest, and building a snapshot from them.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::catalog::theme::{Theme, ThemeKind};
use vitrine_domain::merchandising::ActiveCollection;
use vitrine_domain::shop::{FacetSettings, ShopSettings};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Time};
use vitrine_runtime::pause_after;

use crate::articles;
use crate::assemble::Assembly;
use crate::harvest::Harvest;
use crate::input::{HarvestInput, ThemeSpec, polled_cards};
use crate::naming::{Namer, Vocabulary};
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::visibility::TagCards;

/// However large the shop, early harvests take at most about one part in this many of a core.
const COOLDOWN_AFTER_EDITS: u32 = 10;
const COOLDOWN_AFTER_STOCK: u32 = 100;

/// The versions of the catalogue and the signals that a harvest reads.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Versions {
    revision: u64,
    stock_revision: u64,
    facts: u64,
    signals_version: u64,
}

/// The last harvest of one theme.
#[derive(Clone)]
struct LastHarvest {
    at: Time,
    kind: ThemeKind,
    /// A hash of the theme's definition, if it is a collection.
    fingerprint: Option<u64>,
    versions: Versions,
    /// When the passing of time alone may next change the theme.
    ages_at: Option<Time>,
}

/// Keeps one shop's snapshot current, and reuses each theme's harvest until it is due.
#[derive(Clone, Default)]
pub struct ShelfBuilder {
    latest: Option<Arc<Snapshot>>,
    /// The versions from which all themes were last harvested together.
    versions: Versions,
    /// The versions that the last refresh saw, whether or not it harvested them.
    seen: Versions,
    /// The catalogue's revision when the latest shelf was assembled.
    shelved_revision: u64,
    /// Each theme's last harvest, keyed by its slug.
    last_harvests: HashMap<String, LastHarvest>,
    /// When the last build ended, and how long it took.
    last_build: Option<(Instant, Duration)>,
    vocabulary: Arc<Vocabulary>,
}

/// Everything that one refresh of a shelf depends on.
pub struct RefreshInput<'a> {
    pub catalog: &'a ShopCatalog,
    pub signals: &'a Signals,
    pub collections: &'a [ActiveCollection<'a>],
    /// The cards that rules pin or boost.
    pub promoted: &'a [CardId],
    pub settings: &'a Settings,
    pub shop: &'a ShopSettings,
    /// The shop's facet settings, with the choices of its merchandisers.
    pub facets: Arc<FacetSettings>,
    pub now: Time,
    /// Whether to include every change now, without waiting for a cooldown.
    pub force: bool,
}

impl RefreshInput<'_> {
    fn active(&self, theme: &Theme) -> Option<&ActiveCollection<'_>> {
        self.collections.iter().find(|active| active.theme.slug == theme.slug)
    }

    fn fingerprint(&self, theme: &Theme) -> Option<u64> {
        self.active(theme).map(|active| active.fingerprint)
    }
}

impl ShelfBuilder {
    /// Harvests the themes that are due. Returns the previous snapshot if nothing has changed.
    pub fn refresh(&mut self, refresh: &RefreshInput) -> Arc<Snapshot> {
        let started = Instant::now();
        let catalog = refresh.catalog.read();
        let facts = refresh.signals.facts;
        let signals_version = refresh.signals.version;
        let versions = Versions {
            revision: catalog.table.revision,
            stock_revision: catalog.stock_revision,
            facts,
            signals_version,
        };
        self.seen = versions;
        let active = refresh.collections.iter().map(|active| active.theme.clone());
        let themes: Vec<Theme> = Theme::built_in().into_iter().chain(active).collect();
        // A catalogue that has been rebuilt numbers its interests anew.
        let has_same_facets = |latest: &Arc<Snapshot>| {
            *latest.table.interests.settings() == refresh.facets
                && latest.table.rebuilds == catalog.table.rebuilds
        };
        let all_due =
            self.is_outdated(versions, refresh.force) || !self.latest.as_ref().is_some_and(has_same_facets);
        let kept: Vec<Option<Arc<Harvest>>> =
            themes.iter().map(|theme| self.fresh(theme, refresh).filter(|_| !all_due)).collect();
        let tag_cards = TagCards::among(refresh.promoted, &themes, &catalog.table);
        let reusable = self.latest.clone().filter(|latest| latest.tag_cards == tag_cards);
        if let Some(latest) = &reusable
            && kept.iter().all(Option::is_some)
            && kept.len() == latest.harvests.len()
        {
            return latest.clone();
        }
        let spec = |theme: &Theme| {
            ThemeSpec::new(&catalog, theme.clone(), refresh.active(theme).map(|it| it.collection))
        };
        let specs: Vec<ThemeSpec> = themes.iter().map(spec).collect();
        let sellable = catalog.stock.read();
        let mut input = HarvestInput {
            articles: articles::collected(&catalog, refresh.shop),
            polled: refresh.shop.poller.as_ref().map(|_| polled_cards(&catalog, refresh.now)),
            ..HarvestInput::new(catalog.table.clone(), sellable, refresh.signals, refresh.now)
        };
        drop(catalog);
        // The catalogue may not have the latest choices yet, and never has those of a draft.
        input.table.interests.publish(&refresh.facets);
        if self.vocabulary.text_hash != input.table.text_hash {
            self.vocabulary = Arc::new(Vocabulary::of(&input.table));
        }
        self.vocabulary.mark_kinds(&mut input.table);

        self.last_harvests.retain(|slug, _| specs.iter().any(|spec| spec.theme.slug == *slug));
        let mut harvest_theme = |spec: &ThemeSpec| {
            let kind = spec.theme.kind;
            let ages_at = (kind == ThemeKind::New).then(|| input.next_change_of_age()).flatten();
            let fingerprint = refresh.fingerprint(&spec.theme);
            self.last_harvests.insert(
                spec.theme.slug.clone(),
                LastHarvest { at: refresh.now, kind, fingerprint, versions, ages_at },
            );
            Arc::new(Harvest::build(&input, spec))
        };
        let harvests: Vec<_> = kept
            .into_iter()
            .zip(&specs)
            .map(|(kept, spec)| kept.unwrap_or_else(|| harvest_theme(spec)))
            .collect();
        if let Some(latest) = reusable.filter(|latest| !all_due && latest.harvests == harvests) {
            return latest;
        }
        if all_due {
            self.versions = versions;
        }
        let latest = self.assemble(refresh, &input, harvests, tag_cards);
        self.last_build = Some((Instant::now(), started.elapsed()));
        metrics::histogram!("vitrine_harvest_seconds").record(started.elapsed());
        self.latest.insert(latest).clone()
    }

    /// Returns when a refresh would next do anything, if neither the catalogue nor the signals change before
    /// then.
    pub fn due_at(&self, settings: &Settings, now: Time) -> Option<Time> {
        let theme_due_at = |last: &LastHarvest| {
            let period_ends_at = last.at + settings.periods.of(last.kind);
            if last.versions == self.seen {
                Some(last.ages_at?.max(period_ends_at))
            } else {
                Some(period_ends_at)
            }
        };
        let all_due_at = self.cooldown_left(self.seen).map(|rest| now + rest);
        self.last_harvests.values().filter_map(theme_due_at).chain(all_due_at).min()
    }

    fn is_outdated(&self, versions: Versions, force: bool) -> bool {
        self.latest.is_none()
            || (force && versions != self.versions)
            || self.cooldown_left(versions) == Some(Duration::ZERO)
    }

    /// Returns how long until every theme is due, if a change makes them so. An edit to the catalogue could
    /// make a kept card untrue. A young shop's growing history would otherwise wait an hour for its first
    /// bestsellers.
    fn cooldown_left(&self, versions: Versions) -> Option<Duration> {
        let edited = versions.revision != self.versions.revision
            || versions.facts > self.versions.facts + self.versions.facts / 4;
        let restocked = versions.stock_revision != self.versions.stock_revision;
        let parts = edited.then_some(COOLDOWN_AFTER_EDITS).or(restocked.then_some(COOLDOWN_AFTER_STOCK))?;
        let left =
            |(ended, took): (Instant, Duration)| pause_after(took, parts).saturating_sub(ended.elapsed());
        Some(self.last_build.map(left).unwrap_or_default())
    }

    fn fresh(&self, theme: &Theme, refresh: &RefreshInput) -> Option<Arc<Harvest>> {
        let last =
            self.last_harvests.get(&theme.slug).filter(|it| it.fingerprint == refresh.fingerprint(theme));
        let age = refresh.now.since(last?.at);
        let harvest = self.latest.as_ref()?.harvests.iter().find(|harvest| harvest.theme == *theme)?;
        (age < refresh.settings.periods.of(theme.kind)).then(|| harvest.clone())
    }

    fn assemble(
        &mut self,
        refresh: &RefreshInput,
        input: &HarvestInput,
        harvests: Vec<Arc<Harvest>>,
        tag_cards: TagCards,
    ) -> Arc<Snapshot> {
        let version =
            self.latest.as_ref().map_or(0, |latest| latest.shelf.version + 1).max(refresh.now.0 as u64);
        let previous = self.latest.as_ref().filter(|latest| latest.table.rebuilds == input.table.rebuilds);
        let previous = previous.map(|latest| (latest.shelf.as_ref(), self.shelved_revision));
        let assembly = Assembly {
            input,
            harvests: &harvests,
            tag_cards: &tag_cards,
            namer: Namer { table: &input.table, vocabulary: &self.vocabulary },
            settings: refresh.settings,
            landing_url: &refresh.shop.landing_url,
            previous,
        };
        let (shelf, best_first) = assembly.shelf(version);
        self.shelved_revision = input.table.revision;
        Arc::new(Snapshot {
            shelf: Arc::new(shelf),
            table: input.table.clone(),
            vocabulary: self.vocabulary.clone(),
            harvests,
            best_first,
            tag_cards,
            index: OnceLock::new(),
        })
    }
}

#[cfg(test)]
impl Snapshot {
    /// Builds the first snapshot of a shop with no history and no rules.
    pub fn of(catalog: &ShopCatalog) -> Arc<Self> {
        ShelfBuilder::default().refresh(&RefreshInput {
            catalog,
            signals: &Signals::default(),
            collections: &[],
            promoted: &[],
            settings: &Settings::default(),
            shop: &ShopSettings::default(),
            facets: Arc::default(),
            now: Time::now(),
            force: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;
    use vitrine_domain::catalog::product::CatalogRow;
    use vitrine_domain::catalog::theme::Collection;
    use vitrine_domain::engagement::Calendar;
    use vitrine_domain::merchandising::{Merchandising, ResolvedDocument};
    use vitrine_domain::page::titles::Titles;
    use vitrine_domain::time::{HOUR, MINUTE};

    use super::*;
    use crate::edit::{self, tests::apply};

    const NOW: Time = Time(1_800_000_000_000);

    fn shop() -> ShopCatalog {
        let row = |id: &str, category: &str, in_stock| CatalogRow {
            category: vec![category.into()],
            in_stock: Some(in_stock),
            ..CatalogRow::new(id, id)
        };
        let catalog = ShopCatalog::default();
        let rows = vec![row("boot", "Shoes", true), row("cap", "Hats", true), row("belt", "Belts", false)];
        apply(&catalog, edit::upsert(&catalog, rows, NOW));
        catalog
    }

    fn titles(
        builder: &mut ShelfBuilder,
        catalog: &ShopCatalog,
        signals: &Signals,
        resolved: &ResolvedDocument,
        now: Time,
    ) -> Vec<String> {
        let refresh = RefreshInput {
            collections: &Vec::from_iter(resolved.active_collections(now)),
            promoted: &[],
            catalog,
            signals,
            settings: &Settings::default(),
            shop: &ShopSettings::default(),
            facets: Arc::default(),
            now,
            force: false,
        };
        let shelf = builder.refresh(&refresh).shelf.clone();
        let cards = shelf.cards.iter().filter(|card| !card.label.is_empty());
        let mut titles: Vec<_> =
            cards.map(|card| card.link(&shelf.theme_of(card).theme, &Titles::default()).title).collect();
        titles.sort();
        titles
    }

    #[test]
    fn each_theme_refreshes_on_its_own_period_and_sold_out_cards_are_dropped() {
        let catalog = shop();
        let mut builder = ShelfBuilder::default();
        let favouring = |no| Signals {
            bestsellers: vec![ProductNo(no)],
            trending: vec![ProductNo(no)],
            ..Signals::default()
        };
        let mut at =
            |no, age| titles(&mut builder, &catalog, &favouring(no), &ResolvedDocument::default(), NOW + age);
        assert_eq!(at(0, Duration::ZERO), ["Bestsellers in Shoes", "Hats", "Shoes", "Trending in Shoes"]);
        assert_eq!(at(1, 4 * MINUTE), ["Bestsellers in Shoes", "Hats", "Shoes", "Trending in Shoes"]);
        assert_eq!(at(1, 5 * MINUTE), ["Bestsellers in Shoes", "Hats", "Shoes", "Trending in Hats"]);
        assert_eq!(at(1, HOUR), ["Bestsellers in Hats", "Hats", "Shoes", "Trending in Hats"]);
    }

    #[test]
    fn a_refresh_is_due_only_while_a_theme_lags_or_a_product_will_age() {
        let catalog = shop();
        let mut builder = ShelfBuilder::default();
        let mut due_after = |version, age| {
            let signals = Signals { version, ..Signals::default() };
            titles(&mut builder, &catalog, &signals, &ResolvedDocument::default(), NOW + age);
            builder.due_at(&Settings::default(), NOW + age).map(|due| due.since(NOW))
        };
        assert_eq!(due_after(1, Duration::ZERO), None);
        assert_eq!(due_after(2, MINUTE), Some(5 * MINUTE));
        assert_eq!(due_after(2, 15 * MINUTE), Some(HOUR));
        assert_eq!(due_after(2, HOUR), None);

        let row = CatalogRow { published_at: Some(NOW + 9 * HOUR), ..CatalogRow::new("scarf", "scarf") };
        apply(&catalog, edit::upsert(&catalog, vec![row], NOW));
        let mut builder = ShelfBuilder::default();
        titles(&mut builder, &catalog, &Signals::default(), &ResolvedDocument::default(), NOW);
        assert_eq!(builder.due_at(&Settings::default(), NOW), Some(NOW + 9 * HOUR));
    }

    #[test]
    fn an_offer_has_cards_only_between_its_dates() {
        let catalog = shop();
        let mut builder = ShelfBuilder::default();
        let offer = Collection {
            slug: "sale".into(),
            name: "Flash sale".into(),
            product_ids: vec!["cap".into()],
            starts_at: Some(NOW + MINUTE),
            ends_at: Some(NOW + 2 * MINUTE),
            ..Collection::default()
        };
        let document = Merchandising { collections: vec![offer], ..Merchandising::default() };
        let resolved = ResolvedDocument::new(1, document, &Calendar::of("UTC").unwrap());
        let mut is_on = |minutes| {
            titles(&mut builder, &catalog, &Signals::default(), &resolved, NOW + MINUTE * minutes)
                .contains(&"Flash sale: Hats".into())
        };
        assert_eq!([is_on(0), is_on(1), is_on(2)], [false, true, false]);
    }
}
