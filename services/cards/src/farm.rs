//! Deciding which of a shop's themes are due for a harvest, and building a snapshot from them.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::catalog::theme::{Theme, ThemeKind};
use vitrine_domain::merchandising::Running;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Result, Time};
use vitrine_runtime::rest_after;

use crate::assemble::Assembly;
use crate::harvest::{Crop, Field, Harvest};
use crate::index::{CardIndex, Indexed};
use crate::merchandise::{TagCards, crop};
use crate::{Settings, articles, polled};

/// However large the shop, early harvests take at most about one part in this many of a core.
const REST_AFTER_EDITS: u32 = 10;
const REST_AFTER_STOCK: u32 = 100;

/// The result of one refresh, which requests read.
pub struct Yield {
    pub shelf: Arc<Shelf>,
    pub harvests: Vec<Arc<Harvest>>,
    pub best_first: Vec<Indexed>,
    pub tag_cards: TagCards,
    /// The index is built for the first search, since pages do not need it.
    pub index: OnceLock<Result<CardIndex>>,
}

/// The versions of the catalogue and the signals that a harvest reads.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Basis {
    revision: u64,
    stock_revision: u64,
    facts: u64,
    signals_version: u64,
}

/// The last harvest of one theme.
#[derive(Clone)]
struct Reaped {
    at: Time,
    kind: ThemeKind,
    /// A hash of the theme's definition, if it is a collection.
    fingerprint: Option<u64>,
    basis: Basis,
    /// When the passing of time alone may next change the theme.
    ages_at: Option<Time>,
}

#[derive(Clone, Default)]
pub struct Farm {
    latest: Option<Arc<Yield>>,
    basis: Basis,
    /// The versions that the last refresh saw, whether or not it harvested them.
    seen: Basis,
    /// The catalogue's revision when the latest shelf was assembled.
    shelved_revision: u64,
    /// Each theme's last harvest, keyed by its slug.
    reaped: HashMap<String, Reaped>,
    /// When the last build ended, and how long it took.
    worked: Option<(Instant, Duration)>,
}

pub struct Round<'a> {
    pub catalog: &'a ShopCatalog,
    pub signals: &'a Signals,
    pub collections: &'a [Running<'a>],
    /// The cards that rules pin or boost.
    pub promoted: &'a [CardId],
    pub settings: &'a Settings,
    pub shop: &'a ShopSettings,
    pub now: Time,
    /// Whether to include every change now, without waiting for a cooldown.
    pub thorough: bool,
}

impl Round<'_> {
    fn running(&self, theme: &Theme) -> Option<&Running<'_>> {
        self.collections.iter().find(|running| running.theme.slug == theme.slug)
    }

    fn fingerprint(&self, theme: &Theme) -> Option<u64> {
        self.running(theme).map(|running| running.fingerprint)
    }
}

impl Farm {
    pub fn tend(&mut self, round: &Round) -> Arc<Yield> {
        let started = Instant::now();
        let catalog = round.catalog.read();
        let (facts, signals_version) = (round.signals.facts, round.signals.version);
        let basis = Basis {
            revision: catalog.table.revision,
            stock_revision: catalog.stock_revision,
            facts,
            signals_version,
        };
        self.seen = basis;
        let running = round.collections.iter().map(|running| running.theme.clone());
        let themes: Vec<Theme> = Theme::built_in().into_iter().chain(running).collect();
        let all_due = self.is_outdated(basis, round.thorough);
        let kept: Vec<Option<Arc<Harvest>>> =
            themes.iter().map(|theme| self.fresh(theme, round).filter(|_| !all_due)).collect();
        let tag_cards = TagCards::among(round.promoted, &themes, &catalog.table);
        let reusable = self.latest.clone().filter(|latest| latest.tag_cards == tag_cards);
        if let Some(latest) = &reusable
            && kept.iter().all(Option::is_some)
            && kept.len() == latest.harvests.len()
        {
            return latest.clone();
        }
        let crop =
            |theme: &Theme| crop(&catalog, theme.clone(), round.running(theme).map(|it| it.collection));
        let crops: Vec<Crop> = themes.iter().map(crop).collect();
        let sellable = catalog.stock.read().clone();
        let field = Field {
            table: catalog.table.clone(),
            sellable,
            signals: round.signals,
            articles: articles::collected(&catalog, round.shop),
            polled: round.shop.poller.as_ref().map(|_| polled::found(&catalog, round.now)),
            now: round.now,
        };
        drop(catalog);

        self.reaped.retain(|slug, _| crops.iter().any(|crop| crop.theme.slug == *slug));
        let mut reap = |crop: &Crop| {
            let kind = crop.theme.kind;
            let ages_at = (kind == ThemeKind::New).then(|| field.next_change_of_age()).flatten();
            let fingerprint = round.fingerprint(&crop.theme);
            self.reaped
                .insert(crop.theme.slug.clone(), Reaped { at: round.now, kind, fingerprint, basis, ages_at });
            Arc::new(Harvest::reap(&field, crop))
        };
        let harvests: Vec<_> =
            kept.into_iter().zip(&crops).map(|(kept, crop)| kept.unwrap_or_else(|| reap(crop))).collect();
        if let Some(latest) = reusable.filter(|latest| !all_due && latest.harvests == harvests) {
            return latest;
        }
        if all_due {
            self.basis = basis;
        }
        let latest = self.assemble(round, &field, harvests, tag_cards);
        self.worked = Some((Instant::now(), started.elapsed()));
        metrics::histogram!("vitrine_harvest_seconds").record(started.elapsed());
        self.latest.insert(latest).clone()
    }

    /// Returns when a refresh would next do anything, if neither the catalogue nor the signals change before
    /// then.
    pub fn due_at(&self, settings: &Settings, now: Time) -> Option<Time> {
        let theme_due_at = |reaped: &Reaped| {
            let period_ends_at = reaped.at + settings.periods.of(reaped.kind);
            if reaped.basis == self.seen {
                Some(reaped.ages_at?.max(period_ends_at))
            } else {
                Some(period_ends_at)
            }
        };
        let all_due_at = self.rest_left(self.seen).map(|rest| now + rest);
        self.reaped.values().filter_map(theme_due_at).chain(all_due_at).min()
    }

    fn is_outdated(&self, basis: Basis, thorough: bool) -> bool {
        self.latest.is_none()
            || (thorough && basis != self.basis)
            || self.rest_left(basis) == Some(Duration::ZERO)
    }

    /// Returns how long until every theme is due, if a change makes them so. An edit to the catalogue could
    /// make a kept card untrue. A young shop's growing history would otherwise wait an hour for its first
    /// bestsellers.
    fn rest_left(&self, basis: Basis) -> Option<Duration> {
        let edited =
            basis.revision != self.basis.revision || basis.facts > self.basis.facts + self.basis.facts / 4;
        let restocked = basis.stock_revision != self.basis.stock_revision;
        let parts = edited.then_some(REST_AFTER_EDITS).or(restocked.then_some(REST_AFTER_STOCK))?;
        let left =
            |(ended, took): (Instant, Duration)| rest_after(took, parts).saturating_sub(ended.elapsed());
        Some(self.worked.map(left).unwrap_or_default())
    }

    fn fresh(&self, theme: &Theme, round: &Round) -> Option<Arc<Harvest>> {
        let reaped = self.reaped.get(&theme.slug).filter(|it| it.fingerprint == round.fingerprint(theme));
        let age = round.now.since(reaped?.at);
        let harvest = self.latest.as_ref()?.harvests.iter().find(|harvest| harvest.theme == *theme)?;
        (age < round.settings.periods.of(theme.kind)).then(|| harvest.clone())
    }

    fn assemble(
        &mut self,
        round: &Round,
        field: &Field,
        harvests: Vec<Arc<Harvest>>,
        tag_cards: TagCards,
    ) -> Arc<Yield> {
        let previous = self.latest.as_ref().map(|latest| (latest.shelf.as_ref(), self.shelved_revision));
        let version = previous.map_or(0, |(shelf, _)| shelf.version + 1).max(round.now.0 as u64);
        let assembly = Assembly {
            field,
            harvests: &harvests,
            tag_cards: &tag_cards,
            settings: round.settings,
            landing_url: &round.shop.landing_url,
            previous,
        };
        let (shelf, best_first) = assembly.shelf(version);
        self.shelved_revision = field.table.revision;
        Arc::new(Yield { shelf: Arc::new(shelf), harvests, best_first, tag_cards, index: OnceLock::new() })
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;
    use vitrine_domain::catalog::product::CatalogRow;
    use vitrine_domain::catalog::theme::Collection;
    use vitrine_domain::engagement::Calendar;
    use vitrine_domain::merchandising::{Edition, Merchandising};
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
        farm: &mut Farm,
        catalog: &ShopCatalog,
        (signals, edition): (&Signals, &Edition),
        now: Time,
    ) -> Vec<String> {
        let round = Round {
            collections: &Vec::from_iter(edition.running_collections(now)),
            promoted: &[],
            catalog,
            signals,
            settings: &Settings::default(),
            shop: &ShopSettings::default(),
            now,
            thorough: false,
        };
        let shelf = farm.tend(&round).shelf.clone();
        let cards = shelf.cards.iter().filter(|card| !card.label.is_empty());
        let mut titles: Vec<_> =
            cards.map(|card| card.link(&shelf.theme_of(card).theme, &Titles::default()).title).collect();
        titles.sort();
        titles
    }

    #[test]
    fn each_theme_refreshes_on_its_own_period_and_sold_out_cards_are_dropped() {
        let (catalog, mut farm) = (shop(), Farm::default());
        let favouring = |no| Signals {
            bestsellers: vec![ProductNo(no)],
            trending: vec![ProductNo(no)],
            ..Signals::default()
        };
        let mut at = |no, age| titles(&mut farm, &catalog, (&favouring(no), &Edition::default()), NOW + age);
        assert_eq!(
            at(0, Duration::ZERO),
            ["Bestsellers in Shoes", "Explore Hats", "Explore Shoes", "Trending in Shoes"]
        );
        assert_eq!(
            at(1, 4 * MINUTE),
            ["Bestsellers in Shoes", "Explore Hats", "Explore Shoes", "Trending in Shoes"]
        );
        assert_eq!(
            at(1, 5 * MINUTE),
            ["Bestsellers in Shoes", "Explore Hats", "Explore Shoes", "Trending in Hats"]
        );
        assert_eq!(at(1, HOUR), ["Bestsellers in Hats", "Explore Hats", "Explore Shoes", "Trending in Hats"]);
    }

    #[test]
    fn a_farm_is_due_only_while_a_theme_lags_or_a_product_will_age() {
        let (catalog, mut farm) = (shop(), Farm::default());
        let mut due_after = |version, age| {
            let signals = Signals { version, ..Signals::default() };
            titles(&mut farm, &catalog, (&signals, &Edition::default()), NOW + age);
            farm.due_at(&Settings::default(), NOW + age).map(|due| due.since(NOW))
        };
        assert_eq!(due_after(1, Duration::ZERO), None);
        assert_eq!(due_after(2, MINUTE), Some(5 * MINUTE));
        assert_eq!(due_after(2, 15 * MINUTE), Some(HOUR));
        assert_eq!(due_after(2, HOUR), None);

        let row = CatalogRow { published_at: Some(NOW + 9 * HOUR), ..CatalogRow::new("scarf", "scarf") };
        apply(&catalog, edit::upsert(&catalog, vec![row], NOW));
        let mut farm = Farm::default();
        titles(&mut farm, &catalog, (&Signals::default(), &Edition::default()), NOW);
        assert_eq!(farm.due_at(&Settings::default(), NOW), Some(NOW + 9 * HOUR));
    }

    #[test]
    fn an_offer_has_cards_only_between_its_dates() {
        let (catalog, mut farm) = (shop(), Farm::default());
        let offer = Collection {
            slug: "sale".into(),
            name: "Flash sale".into(),
            product_ids: vec!["cap".into()],
            starts_at: Some(NOW + MINUTE),
            ends_at: Some(NOW + 2 * MINUTE),
            ..Collection::default()
        };
        let document = Merchandising { collections: vec![offer], ..Merchandising::default() };
        let edition = Edition::new(1, document, &Calendar::of("UTC").unwrap());
        let mut is_on = |minutes| {
            titles(&mut farm, &catalog, (&Signals::default(), &edition), NOW + MINUTE * minutes)
                .contains(&"Flash sale: Hats".into())
        };
        assert_eq!([is_on(0), is_on(1), is_on(2)], [false, true, false]);
    }
}
