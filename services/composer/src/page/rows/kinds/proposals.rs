//! What a row kind may read, and where it puts its rows.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_relevance::{Candidate, UserFeatures};

use crate::page::inputs::Inputs;
use crate::page::render;
use crate::page::rows::row::{RowSpec, Title};
use crate::page::rows::supply::{Filter, Supply};
use crate::page::scoring::is_just_bought;
use crate::page::sources::Retrieved;

const EXPECTED_SPECS: usize = 20;

pub struct Proposals<'a, 'p, 'c> {
    pub inputs: &'p Inputs<'a>,
    pub user: &'p UserFeatures<'a>,
    pub retrieved: &'p Retrieved<'a>,
    supply: &'p mut Supply<'c>,
    not_just_bought: Filter,
    specs: Vec<RowSpec<'a>>,
}

impl<'a, 'p, 'c> Proposals<'a, 'p, 'c> {
    pub fn new(
        inputs: &'p Inputs<'a>,
        user: &'p UserFeatures<'a>,
        retrieved: &'p Retrieved<'a>,
        supply: &'p mut Supply<'c>,
    ) -> Self {
        let not_just_bought = supply.add_filter(|candidate| !is_just_bought(candidate, user.shopper.now));
        Self { inputs, user, retrieved, supply, not_just_bought, specs: Vec::with_capacity(EXPECTED_SPECS) }
    }

    /// Finds the candidates of which a title is true. Several rows can share the filter. It leaves out what
    /// the shopper has just bought.
    pub fn filter(&mut self, passes: impl Fn(&Candidate) -> bool) -> Filter {
        self.supply.add_filter_within(self.not_just_bought, passes)
    }

    /// Finds the products that the shopper has bought, and says whether any is one that they have just bought.
    pub fn purchases(&mut self) -> (Filter, bool) {
        let filter =
            self.supply.add_filter(|candidate| candidate.interaction.is_some_and(|it| it.orders > 0));
        let is_recent = |rank: usize| !self.supply.passes(self.not_just_bought, rank);
        (filter, self.supply.free(filter).take(self.inputs.slots()).any(is_recent))
    }

    /// Drops a row whose title would name a product that shoppers must not hear of, or has headed an earlier page.
    pub fn add(&mut self, spec: RowSpec<'a>) {
        if !matches!(spec.title, Title::About(_, anchor) if !self.may_name(anchor))
            && !render::was_shown(self.inputs, spec.title)
        {
            self.specs.push(spec);
        }
    }

    pub fn into_specs(self) -> Vec<RowSpec<'a>> {
        self.specs
    }

    fn may_name(&self, listing: &Listing) -> bool {
        let Inputs { sellable, products, rules, .. } = self.inputs;
        // Only the next shelf tells whether a product that has just left the stock is sold out or unpublished.
        let may_be_unpublished = !sellable.contains(listing.no)
            && products
                .shelf
                .theme(ThemeKind::Range)
                .is_some_and(|sellable_then| sellable_then.contains(listing));
        !may_be_unpublished && rules.is_none_or(|rules| rules.hiding(listing).is_none())
    }
}
