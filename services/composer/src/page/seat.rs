//! Putting pinned and boosted cards in rows whose titles are true of them.

use vitrine_domain::merchandising::{Action, Rule};
use vitrine_domain::page::RowKind;
use vitrine_domain::titles::Template;
use vitrine_relevance::Candidate;

use super::Inputs;
use super::fixed::Fixed;
use super::kinds::{Marks, Offer, Title};
use super::raise::Raised;
use super::rows::{Cell, Row};
use crate::rules::ActiveRules;

struct Seating<'a, 'p> {
    inputs: &'p Inputs<'a>,
    ruling: &'p ActiveRules<'a>,
    candidates: &'p [Candidate<'a>],
    marks: Vec<Marks>,
    places: Vec<Place<'a>>,
}

struct Place<'a> {
    row: Row<'a>,
    is_fixed: bool,
    /// Each with the column that it asks for, from 1.
    pins: Vec<(u32, Cell<'a>)>,
}

impl Place<'_> {
    fn can_change_title(&self) -> bool {
        !self.is_fixed && !matches!(self.row.offer.kind, RowKind::Collections | RowKind::Mixcard)
    }
}

/// Merges the fixed rows and the automatic ones into a page.
pub fn all<'a>(
    inputs: &Inputs<'a>,
    (fixed, automatic): (Fixed<'a>, Vec<Row<'a>>),
    raised: &Raised,
    candidates: &[Candidate<'a>],
) -> Vec<Row<'a>> {
    let Some(ruling) = inputs.rules else { return automatic };
    let mut automatic = automatic.into_iter();
    let place = |row: Option<Row<'a>>| {
        Some(Place { is_fixed: row.is_some(), row: row.or_else(|| automatic.next())?, pins: Vec::new() })
    };
    let places = fixed.rows.into_iter().filter_map(place).collect();
    let mut seating = Seating { inputs, ruling, candidates, marks: fixed.marks, places };
    seating.pin_cards();
    raised.pins.iter().for_each(|(rank, rule)| seating.pin(*rank, rule));
    seating.drop_stub();
    raised.lifted.iter().for_each(|rank| seating.lift(*rank));
    let mut rows: Vec<Row> = seating.places.into_iter().map(with_pins).collect();
    once_each(&mut rows, candidates.len());
    tell_titles_apart(&mut rows);
    rows
}

impl Seating<'_, '_> {
    fn is_true(&self, place: usize, rank: usize) -> bool {
        let (Offer { kind, title, mark, .. }, no) =
            (self.places[place].row.offer, self.candidates[rank].listing.no);
        let list = match title {
            Title::Mixcard(mixcard) => Some(mixcard.products.as_slice()),
            Title::Fixed(row) => self.ruling.list(&row.source),
            _ => None,
        };
        !matches!(kind, RowKind::Collections | RowKind::Banners)
            && list.map_or(self.marks[rank].has(mark), |list| list.contains(&no))
    }

    /// A title that is not true of the product gives way to one that promises nothing.
    fn make_true(&mut self, place: usize, rank: usize) {
        if !self.is_true(place, rank) {
            self.places[place].row.offer = featured();
        }
    }

    fn pin_cards(&mut self) {
        let Some(Place { row, pins, .. }) =
            self.places.iter_mut().find(|it| it.row.offer.kind == RowKind::Collections)
        else {
            return;
        };
        for (rule, card) in self.inputs.promoted_cards().filter(|(rule, _)| rule.action == Action::Pin) {
            let own =
                row.cells.extract_if(.., |cell| cell.collection.is_some_and(|it| it.card.id == card.id));
            pins.extend(own.map(|cell| (rule.column, cell)));
        }
    }

    fn pin(&mut self, rank: usize, rule: &Rule) {
        let wanted = (rule.row as usize).checked_sub(1);
        wanted.into_iter().for_each(|wanted| self.clear_of_cards(wanted));
        let with_room =
            (0..self.places.len()).filter(|place| self.places[*place].pins.len() < self.inputs.slots());
        let possible =
            with_room.filter(|place| self.is_true(*place, rank) || self.places[*place].can_change_title());
        let best = match wanted {
            Some(wanted) => possible.min_by_key(|place| place.abs_diff(wanted)),
            None => possible.min_by_key(|place| !self.is_true(*place, rank)),
        };
        let Some(place) = best.or_else(|| self.add_row()) else { return };
        self.make_true(place, rank);
        let Place { row, pins, .. } = &mut self.places[place];
        pins.push((rule.column, Cell { rank, collection: None }));
        row.cells.truncate(self.inputs.slots() - pins.len());
    }

    /// An automatic row of collection cards trades places with the nearest row of products.
    fn clear_of_cards(&mut self, wanted: usize) {
        if self.places.get(wanted).is_some_and(|it| !it.is_fixed && it.row.offer.kind == RowKind::Collections)
        {
            let others = (0..self.places.len())
                .filter(|it| self.places[*it].can_change_title() && self.places[*it].pins.is_empty());
            if let Some(other) = others.min_by_key(|other| (*other < wanted, other.abs_diff(wanted))) {
                self.places.swap(wanted, other);
            }
        }
    }

    /// For a shop so small that pins have left the rows nothing.
    fn add_row(&mut self) -> Option<usize> {
        let place = Some(self.places.len()).filter(|count| *count < self.inputs.rows())?;
        self.places.push(Place {
            row: Row { offer: featured(), cells: Vec::new() },
            is_fixed: false,
            pins: Vec::new(),
        });
        Some(place)
    }

    /// The few products that the other rows have left over make no row, unless a pin is among them.
    fn drop_stub(&mut self) {
        let with_products = self.places.iter().filter(|it| !it.row.cells.is_empty() || !it.pins.is_empty());
        if with_products.count() > 1 {
            let shortest = self.inputs.shortest_row();
            self.places.retain(|it| it.is_fixed || !it.pins.is_empty() || it.row.cells.len() >= shortest);
        }
    }

    /// A boosted product that no row has taken replaces a weaker one, in the last automatic row if no
    /// title is true of it.
    fn lift(&mut self, rank: usize) {
        let pinned = self.places.iter().flat_map(|it| &it.pins).map(|(_, cell)| cell);
        if self.places.iter().flat_map(|it| &it.row.cells).chain(pinned).any(|cell| cell.rank == rank) {
            return;
        }
        let weakest = |place: usize| self.places[place].row.cells.iter().map(|cell| cell.rank).max();
        let has_own_order = |place: usize| {
            matches!(self.places[place].row.offer.kind, RowKind::Mixcard | RowKind::Collection)
        };
        let weaker =
            || (0..self.places.len()).filter(|place| weakest(*place) > Some(rank) && !has_own_order(*place));
        let fitting = weaker().find(|place| self.is_true(*place, rank));
        let Some(place) = fitting.or_else(|| weaker().rfind(|place| self.places[*place].can_change_title()))
        else {
            return;
        };
        let displaced = weakest(place);
        self.make_true(place, rank);
        let cells = &mut self.places[place].row.cells;
        cells.retain(|cell| Some(cell.rank) != displaced);
        let column = cells.iter().position(|cell| cell.rank > rank).unwrap_or(cells.len());
        cells.insert(column, Cell { rank, collection: None });
    }
}

fn featured<'a>() -> Offer<'a> {
    Offer { title: Title::Plain(Template::Featured), ..Offer::fallback(0) }
}

/// A pin whose column is taken, or lies past the end, gets the next free one, or else the last.
fn with_pins(Place { mut row, pins, .. }: Place) -> Row {
    if pins.is_empty() {
        return row;
    }
    let mut seats: Vec<Option<Cell>> = vec![None; row.cells.len() + pins.len()];
    for (column, cell) in pins {
        let wanted = (column.max(1) as usize - 1).min(seats.len());
        if let Some(free) = (wanted..seats.len()).chain((0..wanted).rev()).find(|seat| seats[*seat].is_none())
        {
            seats[free] = Some(cell);
        }
    }
    let mut others = row.cells.into_iter();
    row.cells = seats.into_iter().filter_map(|seat| seat.or_else(|| others.next())).collect();
    row
}

/// Fixed rows, automatic ones, pins and boosts all seat products, and every one of them ends here.
/// Each should have kept off the others' products, so a debug build also says if one did not.
fn once_each(rows: &mut [Row], candidates: usize) {
    let mut is_seated = vec![false; candidates];
    for row in rows {
        let length = row.cells.len();
        row.cells.retain(|cell| !std::mem::replace(&mut is_seated[cell.rank], true));
        debug_assert_eq!(row.cells.len(), length, "a product was seated twice");
    }
}

/// Only the first row is "Featured", and no two have the same fallback.
fn tell_titles_apart(rows: &mut [Row]) {
    let (mut is_first, mut fallbacks) = (true, 0);
    for title in rows.iter_mut().map(|row| &mut row.offer.title) {
        match title {
            Title::Plain(Template::Featured) if is_first => is_first = false,
            Title::Plain(Template::Featured) | Title::Fallback(_) => {
                *title = Title::Fallback(fallbacks);
                fallbacks += 1;
            }
            _ => {}
        }
    }
}
