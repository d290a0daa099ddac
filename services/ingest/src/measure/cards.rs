//! Telling the ids of a shop's cards from made-up ones.

use std::cell::OnceCell;
use std::sync::Arc;

use vitrine_catalog::Catalog;
use vitrine_domain::catalog::theme::Theme;
use vitrine_domain::merchandising::ResolvedDocument;
use vitrine_domain::page::market_band::MarketBand;
use vitrine_domain::snapshot::articles::ARTICLE_SLUG;
use vitrine_domain::{CardId, InterestId, ProductKey};

/// Ingest holds no shelf, but a card's id can be checked against the theme and interest that it is made of.
pub struct KnownCards {
    resolved: Option<Arc<ResolvedDocument>>,
    banners: OnceCell<Vec<CardId>>,
}

impl KnownCards {
    pub fn new(resolved: Option<Arc<ResolvedDocument>>) -> Self {
        Self { resolved, banners: OnceCell::new() }
    }

    pub fn contains(&self, catalog: &Catalog, card: CardId, market: &str) -> bool {
        let documents = || self.resolved.iter().map(|resolved| &resolved.document);
        let collections = documents().flat_map(|it| &it.collections).map(|it| it.slug.as_str());
        let themes = Theme::BUILT_IN.into_iter().map(|(_, slug)| slug).chain(collections);
        let of_bands = MarketBand::all(market).map(|band| band.category_of(card));
        let mut interests = themes.map(|slug| card.interest_under(slug)).chain(of_bands);
        let article = ProductKey(card.interest_under(ARTICLE_SLUG).0);
        let banners = || documents().flat_map(|it| &it.banners).map(|banner| banner.card_id()).collect();
        interests.any(|id| id == InterestId::EVERYTHING || catalog.table.interests.number(id).is_some())
            || catalog.collected.values().any(|store| store.get(article).is_some())
            || self.banners.get_or_init(banners).contains(&card)
    }
}
