//! A row before it is rendered.

use vitrine_domain::engagement::MixcardRow;
use vitrine_domain::merchandising::LayoutRow;
use vitrine_domain::page::RowKind;
use vitrine_domain::page::label::Part;
use vitrine_domain::page::template::Template;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing};

use super::supply::Filter;
use crate::page::collection::Collection;

pub struct Row<'a> {
    pub spec: RowSpec<'a>,
    pub cells: Vec<Cell<'a>>,
    /// A fixed row keeps its place and its title, since the layout or a pinned card asked for it.
    pub is_fixed: bool,
}

impl<'a> Row<'a> {
    pub fn new(spec: RowSpec<'a>, cells: Vec<Cell<'a>>) -> Self {
        Self { spec, cells, is_fixed: false }
    }
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// The product's rank among the candidates.
    pub rank: usize,
    /// The collection card that the product represents, if the cell shows one. In a row of cards, a cell without
    /// one leads to the products that are like its own.
    pub collection: Option<Collection<'a>>,
}

impl Cell<'_> {
    pub fn product(rank: usize) -> Self {
        Self { rank, collection: None }
    }
}

/// Describes a row that the page could have: what its title promises, and which candidates keep the promise.
#[derive(Clone, Copy)]
pub struct RowSpec<'a> {
    pub kind: RowKind,
    pub title: Title<'a>,
    pub filter: Filter,
    /// Multiplies the row's value, so that a row that says why its cards are there beats a vague one.
    pub weight: f32,
    /// No one brand or category should fill a mixed row.
    pub is_mixed: bool,
    /// A row that ends early looks unfinished and loses value, unless this is set.
    pub may_be_short: bool,
    /// Whether the row can be the first of the page.
    pub may_lead: bool,
    /// Whether the row takes the shopper beyond what they have looked at.
    pub widens: bool,
}

impl<'a> RowSpec<'a> {
    pub fn new(kind: RowKind, title: Title<'a>, filter: Filter) -> Self {
        Self {
            kind,
            title,
            filter,
            weight: 1.0,
            is_mixed: true,
            may_be_short: false,
            may_lead: true,
            widens: false,
        }
    }

    pub fn is_by_popularity(&self) -> bool {
        matches!(self.kind, RowKind::Bestsellers | RowKind::Trending | RowKind::Popular)
    }

    pub fn collections() -> Self {
        Self::new(RowKind::Collections, Title::Plain(Template::Collections), Filter::ANY)
    }

    /// Returns a row whose title promises nothing but stock.
    pub fn fallback(nth: usize) -> Self {
        Self::new(RowKind::Range, Title::Fallback(nth), Filter::ANY)
    }
}

#[derive(Clone, Copy)]
pub enum Title<'a> {
    Plain(Template),
    /// The template is filled with this product's title.
    About(Template, &'a Listing),
    Card(&'a CollectionCard),
    /// The template is filled with the name of this facet.
    Facet(Template, &'a Part),
    Mixcard(&'a MixcardRow),
    /// The layout gives the title, or else the row's collection or mixcard does.
    Fixed(&'a LayoutRow),
    Fallback(usize),
}
