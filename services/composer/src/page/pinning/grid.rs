//! The page's rows while pins and boosts are being placed in them.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::columns::at_columns;
use crate::page::rows::{Cell, Row, RowSpec, Supply, Title};
use crate::rules::ActiveRules;

pub struct Grid<'a, 'p> {
    rules: &'p ActiveRules<'a>,
    supply: &'p Supply<'p>,
    pub rows: Vec<GridRow<'a>>,
}

/// A row's pins are kept apart from its other cells until the end, so that nothing can displace them.
pub struct GridRow<'a> {
    pub row: Row<'a>,
    pub pins: Vec<PinnedCell<'a>>,
}

pub struct PinnedCell<'a> {
    /// The column that the rule asks for, counted from 1.
    pub column: u32,
    pub cell: Cell<'a>,
}

impl<'a, 'p> Grid<'a, 'p> {
    pub fn new(rules: &'p ActiveRules<'a>, supply: &'p Supply<'p>, rows: Vec<Row<'a>>) -> Self {
        Self { rules, supply, rows: rows.into_iter().map(GridRow::new).collect() }
    }

    /// Returns whether the title of the row at `place` is true of the candidate.
    pub fn suits(&self, place: usize, rank: usize) -> bool {
        let spec = &self.rows[place].row.spec;
        if matches!(spec.kind, RowKind::Collections | RowKind::Banners) {
            return false;
        }
        let list = match spec.title {
            Title::Mixcard(mixcard) => Some(mixcard.products.as_slice()),
            Title::Fixed(row) => self.rules.list(&row.source),
            _ => None,
        };
        list.is_none_or(|list| list.contains(&self.supply.listing(rank).no))
            && self.supply.passes(spec.filter, rank)
    }

    /// A title that is not true of the candidate gives way to one that promises nothing.
    pub fn retitle_for(&mut self, place: usize, rank: usize) {
        if !self.suits(place, rank) {
            self.rows[place].row.spec = featured();
        }
    }

    /// Adds an empty row at the bottom that suits any product, and returns its place.
    pub fn add_row(&mut self) -> usize {
        self.rows.push(GridRow::new(Row::new(featured(), Vec::new())));
        self.rows.len() - 1
    }

    /// The few products that the other rows have left over make no row, unless a pin is among them or they
    /// are all that the page has.
    pub fn drop_rows_shorter_than(&mut self, shortest: usize) {
        let with_products = self.rows.iter().filter(|it| !it.row.cells.is_empty() || !it.pins.is_empty());
        if with_products.count() > 1 {
            self.rows.retain(|it| it.row.is_fixed || !it.pins.is_empty() || it.row.cells.len() >= shortest);
        }
    }

    pub fn into_rows(self) -> Vec<Row<'a>> {
        self.rows.into_iter().map(GridRow::into_row).collect()
    }
}

impl<'a> GridRow<'a> {
    fn new(row: Row<'a>) -> Self {
        Self { row, pins: Vec::new() }
    }

    pub fn can_change_title(&self) -> bool {
        !self.row.is_fixed && !matches!(self.row.spec.kind, RowKind::Collections | RowKind::Mixcard)
    }

    fn into_row(self) -> Row<'a> {
        let pins = self.pins.into_iter().map(|pin| (pin.column, pin.cell)).collect();
        Row { cells: at_columns(pins, self.row.cells), ..self.row }
    }
}

fn featured<'a>() -> RowSpec<'a> {
    RowSpec { title: Title::Plain(Template::Featured), ..RowSpec::fallback(0) }
}
