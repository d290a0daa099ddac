//! A page's steps, as pure functions of what the legs gave.

mod articles;
mod collections;
mod diagnosis;
mod exploration;
mod fixed;
mod gate;
mod kinds;
mod merchandised;
mod place;
mod raise;
mod related;
mod render;
mod rows;
mod seat;
mod subjects;
mod substitutes;
mod visit;

use vitrine_directory::attribution::Sealer;
use vitrine_domain::Time;
use vitrine_domain::merchandising::{Layout, Source};
use vitrine_domain::page::{Carousel, PageRequest};
use vitrine_domain::shelf::Shelf;
use vitrine_domain::signals::Signals;
use vitrine_domain::stock::Sellable;
use vitrine_domain::titles::Titles;
use vitrine_relevance::{Candidate, Pool, Ranked, UserFeatures};

pub use self::diagnosis::diagnose;
pub use self::exploration::Exploration;
use self::gate::Gate;
use self::kinds::Kinds;
pub use self::related::related;
use self::rows::Row;
pub use self::visit::Visit;
use crate::Variety;
use crate::cache::Tail;
use crate::rules::ActiveRules;

const DEFAULT_CAROUSELS: usize = 5;
const DEFAULT_SLOTS: usize = 10;
const SHORTEST_ROW: usize = 4;

pub struct Inputs<'a> {
    pub request: &'a PageRequest,
    pub variety: Variety,
    pub shelf: &'a Shelf,
    pub tail: &'a Tail,
    pub signals: &'a Signals,
    pub sellable: &'a Sellable,
    pub titles: Titles<'a>,
    pub exploration: Exploration<'a>,
    /// `None` in a shop that does not record engagement.
    pub sealer: Option<Sealer>,
    /// `None` in a shop without layouts, rules or a running experiment.
    pub rules: Option<&'a ActiveRules<'a>>,
    pub now: Time,
}

pub fn compose(inputs: &Inputs, visit: &Visit) -> Vec<Carousel> {
    lay_out(inputs, visit, |rows, ranked, user| {
        let mut carousels = render::carousels(inputs, rows, ranked);
        let articles = inputs.has_article_row().then(|| articles::row(inputs, user, rows.len()));
        carousels.extend(articles.filter(|row| !row.cards.is_empty()));
        carousels
    })
}

fn lay_out<T>(inputs: &Inputs, visit: &Visit, finish: impl FnOnce(&[Row], &Ranked, &UserFeatures) -> T) -> T {
    let goods = Gate::new(inputs, visit);
    let user = UserFeatures::new(&goods, &visit.shopper);
    let subjects = subjects::choose(inputs, &user);

    let mut pool = Pool::gather(&goods, &user);
    gate::gather_for_rows(inputs, &subjects, &mut pool);
    let mut collections = collections::gather(inputs, &user, &subjects, &mut pool);
    raise::gather(inputs, &mut pool, &mut collections);
    subjects::look_ahead(&subjects, pool.listings());
    let mut ranked = pool.rank(&user, |candidate| {
        inputs.performance(candidate) * inputs.exploration.of_product(candidate.listing.no)
    });

    let raised = raise::rescore(inputs, &mut ranked.candidates);

    let mut kinds = Kinds::new(inputs, &user, &subjects, &ranked.candidates);
    let fixed = fixed::fill(inputs, &mut kinds, &raised, &collections);
    let unplaced = if fixed.has_collections() { &[][..] } else { &collections };
    let mut rows = rows::choose(inputs, &kinds, unplaced, inputs.rows() - fixed.count());
    let substitutes = substitutes::find(inputs, &rows, &kinds, &subjects);
    substitutes::bring_on(&mut rows, &substitutes);
    place::best_cards_in_best_cells(inputs, &mut rows, &kinds);
    let rows = seat::all(inputs, (fixed, rows), &raised, &ranked.candidates);
    finish(&rows, &ranked, &user)
}

impl Inputs<'_> {
    /// What clicks on earlier pages say, which the model does not know.
    fn performance(&self, candidate: &Candidate) -> f32 {
        candidate.signals.map_or(1.0, |product| product.clicks.sqrt())
    }

    /// Those of products and collections.
    fn rows(&self) -> usize {
        self.rows_asked_for() - usize::from(self.has_article_row())
    }

    /// It is the last, and never costs the page its row of collections, nor a fixed one.
    fn has_article_row(&self) -> bool {
        let last = || self.layout()?.rows.get(self.rows_asked_for() - 1);
        !self.shelf.articles.cards.is_empty()
            && self.rows_asked_for() > collections::FEWEST_ROWS
            && last().is_none_or(|row| row.source == Source::Automatic)
    }

    fn rows_asked_for(&self) -> usize {
        let usual = || self.layout().map_or(DEFAULT_CAROUSELS, |layout| layout.rows.len());
        if self.request.carousels == 0 { usual() } else { self.request.carousels }
    }

    fn slots(&self) -> usize {
        let usual = || self.layout().filter(|it| it.slots > 0).map_or(DEFAULT_SLOTS, |it| it.slots as usize);
        if self.request.slots == 0 { usual() } else { self.request.slots }
    }

    fn layout(&self) -> Option<&Layout> {
        self.rules?.layout
    }

    fn shortest_row(&self) -> usize {
        self.slots().min(SHORTEST_ROW)
    }

    /// How many products of one category or brand a mixed row takes while it has others to choose.
    fn most_of_a_group(&self) -> usize {
        (self.slots() as f32 * self.variety.group_share).ceil().max(1.0) as usize
    }
}
