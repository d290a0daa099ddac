//! A page is a pipeline of pure stages over what the legs gave. Each stage has a folder.

pub mod arrange;
mod card_mix;
mod collection;
pub mod diagnosis;
pub mod exploration;
#[cfg(test)]
mod fixture;
mod gate;
pub mod inputs;
mod paging;
pub mod personal;
pub mod picks;
mod pinning;
pub mod related;
mod render;
mod rows;
mod scoring;
mod sources;
pub mod visit;
pub mod warnings;

use vitrine_domain::page::Page;
use vitrine_relevance::UserFeatures;

use self::gate::Gate;
use self::inputs::Inputs;
use self::rows::Row;
use self::scoring::Scored;
use self::visit::Visit;

/// A page whose cells are all decided, and which has yet to be rendered.
struct Draft<'a> {
    user: UserFeatures<'a>,
    scored: Scored<'a>,
    rows: Vec<Row<'a>>,
}

pub fn compose(inputs: &Inputs, visit: &Visit) -> Page {
    let Draft { user, scored, mut rows } = lay_out(inputs, visit);
    paging::give_new_titles(inputs, &mut rows);
    let carousels = render::carousels(inputs, &user, &scored, &rows);
    let next = paging::next(inputs, &scored, &rows, &carousels);
    Page { carousels, degraded: Vec::new(), warnings: warnings::of_page(inputs, &rows), next }
}

fn lay_out<'a>(inputs: &'a Inputs<'a>, visit: &'a Visit) -> Draft<'a> {
    let gate = Gate::new(inputs, &visit.excluded);
    let user = UserFeatures::new(&gate, &visit.shopper);
    let retrieved = sources::retrieve(inputs, gate, &user);
    let scored = scoring::score(inputs, &user, &retrieved.pool);
    let selection = rows::choose(inputs, &user, &retrieved, &scored);
    let rows = pinning::place(inputs, selection, &scored.promotions);
    Draft { user, scored, rows }
}
