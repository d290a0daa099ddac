//! A page's steps, as pure functions of what the legs gave.

mod collections;
mod gate;
mod gather;
mod kinds;
mod place;
mod pool;
mod render;
mod rows;
mod score;
mod shopper;
mod taste;

use vitrine_domain::page::{Carousel, PageRequest};
use vitrine_domain::shelf::{Listing, Shelf};
use vitrine_domain::signals::Signals;
use vitrine_domain::stock::Sellable;
use vitrine_domain::titles::Titles;
use vitrine_domain::{ProductKey, Time};

use self::gate::Gate;
use self::pool::Pool;
pub use self::shopper::Shopper;
use self::taste::Taste;
use crate::held::Tail;

const DEFAULT_CAROUSELS: usize = 5;
const DEFAULT_SLOTS: usize = 10;
const SHORTEST_ROW: usize = 4;

pub struct Inputs<'a> {
    pub request: &'a PageRequest,
    pub shelf: &'a Shelf,
    pub tail: &'a Tail,
    pub signals: &'a Signals,
    pub sellable: &'a Sellable,
    pub titles: Titles<'a>,
    pub now: Time,
}

pub fn compose(inputs: &Inputs, shopper: &Shopper) -> Vec<Carousel> {
    let taste = Taste::new(inputs, shopper);
    let mut pool = Pool::new(inputs, Gate::new(inputs, shopper));
    gather::products(inputs, &taste, &mut pool);
    let collections = collections::gather(inputs, &taste, &mut pool);
    let candidates = score::rank(inputs, &taste, pool);
    let mut rows = rows::choose(inputs, &taste, &candidates, &collections);
    place::best_cards_in_best_cells(inputs, &mut rows, &candidates);
    render::carousels(inputs, &rows, &candidates)
}

impl<'a> Inputs<'a> {
    fn find(&self, key: ProductKey) -> Option<&'a Listing> {
        let beyond =
            || self.tail.iter().find(|(known, _)| *known == key).map(|(_, listing)| listing.as_ref());
        self.shelf.find(key).or_else(beyond)
    }

    fn rows(&self) -> usize {
        if self.request.carousels == 0 { DEFAULT_CAROUSELS } else { self.request.carousels }
    }

    fn slots(&self) -> usize {
        if self.request.slots == 0 { DEFAULT_SLOTS } else { self.request.slots }
    }

    fn shortest_row(&self) -> usize {
        self.slots().min(SHORTEST_ROW)
    }

    /// How many products of one category or brand a mixed row takes while it has others to choose.
    fn most_of_a_group(&self) -> usize {
        self.slots().div_ceil(2)
    }
}
