//! What every stage of a page reads, and the page's shape as the request and the layout give it.

use std::sync::Arc;

use either::Either;
use vitrine_directory::attribution::Sealer;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::engagement::{Context, MixcardRow};
use vitrine_domain::merchandising::{Action, Layout, LayoutRow, Rule, Source};
use vitrine_domain::page::titles::Titles;
use vitrine_domain::page::{PageRequest, RowKind};
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::shelf::{CollectionCard, Shelf};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, ProductNo, Time};
use vitrine_relevance::CatalogView;

use super::exploration::Exploration;
use super::gate::Gate;
use crate::products::Products;
use crate::rules::ActiveRules;
use crate::settings::Variety;
use crate::view::View;

const DEFAULT_CAROUSELS: usize = 5;
const DEFAULT_SLOTS: usize = 10;
const SHORTEST_ROW: usize = 4;
/// A page with fewer rows than this spends none on collection cards.
pub const FEWEST_ROWS_FOR_COLLECTIONS: usize = 3;

pub struct Inputs<'a> {
    pub request: &'a PageRequest,
    pub variety: Variety,
    /// The themes and the cards, which under a market or a filter are those of the view.
    pub shelf: &'a Shelf,
    pub view: Option<&'a View>,
    pub products: Products<'a>,
    pub signals: &'a Signals,
    pub sellable: &'a Sellable,
    pub titles: Titles<'a>,
    pub landing_url: &'a str,
    pub exploration: Exploration<'a>,
    /// It is `None` in a shop that does not record engagement.
    pub sealer: Option<Sealer>,
    /// It is `None` in a shop without layouts, rules or a running experiment.
    pub rules: Option<&'a ActiveRules<'a>>,
    pub now: Time,
}

impl<'a> Inputs<'a> {
    /// Returns whether the product can be ordered in the request's market, and passes its filter.
    #[inline]
    pub fn offers(&self, product: ProductNo) -> bool {
        let Products { table, market, .. } = self.products;
        self.sellable.contains(product) && self.view.is_none_or(|view| view.matches(product, table, market))
    }

    /// Returns the first products of the shelf or of the view, the most popular first.
    pub fn first_products(&self) -> impl ExactSizeIterator<Item = ProductNo> + Clone + use<'a> {
        match self.view {
            Some(view) => Either::Left(view.products.iter().copied()),
            None => Either::Right(self.shelf.listings.iter().map(|listing| listing.no)),
        }
    }

    /// Further pages have only automatic rows of products.
    pub fn is_first_page(&self) -> bool {
        self.request.cursor.is_start()
    }

    /// Returns the product as the page shows it.
    pub fn summary(&self, listing: &Listing) -> Arc<ProductSummary> {
        let summary = self.products.summary(listing);
        if summary.translations.is_empty() { summary } else { summary.in_locale(&self.request.locale) }
    }

    /// Returns how many rows the page has besides the row of articles.
    pub fn rows(&self) -> usize {
        self.rows_asked_for() - usize::from(self.has_article_row())
    }

    /// Returns whether the request or a layout says how many rows it wants.
    pub fn asks_for_rows(&self) -> bool {
        self.request.carousels > 0 || self.layout().is_some()
    }

    pub fn slots(&self) -> usize {
        let usual = || self.layout().filter(|it| it.slots > 0).map_or(DEFAULT_SLOTS, |it| it.slots as usize);
        if self.request.slots == 0 { usual() } else { self.request.slots }
    }

    pub fn cells(&self) -> usize {
        self.rows() * self.slots()
    }

    pub fn shortest_row(&self) -> usize {
        self.slots().min(SHORTEST_ROW)
    }

    /// Returns how many products to retrieve for a row, since the rows above it may take some.
    pub fn row_with_spares(&self) -> usize {
        self.slots() + 2
    }

    /// Returns how many products of one category or brand a mixed row takes while it has others to choose.
    pub fn group_limit(&self) -> usize {
        (self.slots() as f32 * self.variety.group_share).ceil().max(1.0) as usize
    }

    /// The row of articles is the last. It never displaces a fixed row or the row of collection cards.
    pub fn has_article_row(&self) -> bool {
        let last = || self.layout_rows().get(self.rows_asked_for() - 1);
        !self.shelf.articles.cards.is_empty()
            && self.is_first_page()
            && self.rows_asked_for() > FEWEST_ROWS_FOR_COLLECTIONS
            && last().is_none_or(LayoutRow::is_automatic)
    }

    /// Returns all the layout's rows, even those beyond the number that the request asks for.
    pub fn layout_rows(&self) -> &'a [LayoutRow] {
        self.layout().filter(|_| self.is_first_page()).map_or(&[], |layout| &layout.rows)
    }

    /// Returns how many of the page's rows the layout gives to collection cards.
    pub fn rows_of_cards(&self) -> usize {
        let rows = self.layout_rows().iter().take(self.rows());
        rows.filter(|row| row.source == Source::Kind(RowKind::Collections)).count()
    }

    /// Returns whether the shop has too little history for a model, so that pages lean on its catalogue.
    pub fn is_young(&self) -> bool {
        self.signals.learned.trees.is_empty()
    }

    /// Returns whether a page may put the card before a shopper of these departments without a rule's say.
    pub fn may_offer(&self, card: &CollectionCard, departments: Departments) -> bool {
        card.is_offered && departments.admit(card.department) && !self.has_expired(card)
    }

    /// Returns how many products a card of those like this one would lead to.
    pub fn count_like(&self, product: ProductNo) -> usize {
        let gate = Gate::new(self, &[]);
        self.signals.similarity.like(product).filter(|no| gate.admits(*no)).count()
    }

    /// Returns the mixcards that ask for a row, from the top of the page down.
    pub fn mixcard_rows(&self) -> &'a [MixcardRow] {
        self.rules
            .and_then(|rules| rules.index.mixcard_rows.as_ref())
            .unwrap_or(&self.signals.engagement.rows)
    }

    /// Returns what rules multiply a card's score by, which is 0 for a hidden card or another market's.
    pub fn card_factor(&self, card: &CollectionCard) -> f32 {
        match self.rules {
            Some(rules) if rules.is_closed(&self.shelf.theme_of(card).theme) => 0.0,
            Some(rules) => ActiveRules::factor(rules.of_card(card)),
            None => 1.0,
        }
    }

    /// Returns how many of a harvested card's products are hidden.
    pub fn hidden_in(&self, card: CardId) -> u32 {
        self.rules.map_or(0, |rules| {
            rules.hidden_in(card, self.view.map_or(&rules.index.hidden, |view| &view.hidden))
        })
    }

    /// Returns the token of a list that has no rows. It is empty if the list is, or if the shop does not record
    /// engagement.
    pub fn token(&self, context: &Context, is_empty: bool) -> String {
        self.sealer
            .as_ref()
            .filter(|_| !is_empty)
            .map(|sealer| sealer.seal(context, None))
            .unwrap_or_default()
    }

    /// Returns whether the card's offer has ended, or its poller has stopped confirming it.
    pub fn has_expired(&self, card: &CollectionCard) -> bool {
        card.has_expired(self.now) || self.shelf.theme_of(card).theme.has_ended(self.now)
    }

    /// Returns the cards that are pinned or boosted and may be shown, pins first.
    pub fn promoted_cards(&self) -> impl Iterator<Item = (&'a Rule, &'a CollectionCard)> {
        let shelf = self.shelf;
        let all = self
            .rules
            .filter(|_| self.is_first_page())
            .into_iter()
            .flat_map(move |rules| rules.promoted_cards(shelf));
        all.filter(|(_, card)| self.card_factor(card) > 0.0 && !self.has_expired(card))
    }

    pub fn pinned_cards(&self) -> impl Iterator<Item = (&'a Rule, &'a CollectionCard)> {
        self.promoted_cards().filter(|(rule, _)| rule.action == Action::Pin)
    }

    fn rows_asked_for(&self) -> usize {
        let usual = || self.layout().map_or(DEFAULT_CAROUSELS, |layout| layout.rows.len());
        if self.request.carousels == 0 { usual() } else { self.request.carousels }
    }

    pub fn layout(&self) -> Option<&'a Layout> {
        self.rules.map_or_else(|| Layout::built_in(&self.request.layout), |rules| rules.layout)
    }
}
