//! What a row kind may read, and where it puts its rows.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing};
use vitrine_relevance::{Candidate, UserFeatures};

use crate::page::inputs::Inputs;
use crate::page::rows::row::{RowSpec, Title};
use crate::page::rows::supply::{Filter, Supply};

const EXPECTED_SPECS: usize = 20;

pub struct Proposals<'a, 'p, 'c> {
    pub inputs: &'p Inputs<'a>,
    pub user: &'p UserFeatures<'a>,
    /// These cards list the products of the interests that could each have a row.
    pub interests: &'p [&'a CollectionCard],
    supply: &'p mut Supply<'c>,
    specs: Vec<RowSpec<'a>>,
}

impl<'a, 'p, 'c> Proposals<'a, 'p, 'c> {
    pub fn new(
        inputs: &'p Inputs<'a>,
        user: &'p UserFeatures<'a>,
        interests: &'p [&'a CollectionCard],
        supply: &'p mut Supply<'c>,
    ) -> Self {
        Self { inputs, user, interests, supply, specs: Vec::with_capacity(EXPECTED_SPECS) }
    }

    /// Finds the candidates of which a title is true. Several rows can share the filter.
    pub fn filter(&mut self, passes: impl Fn(&Candidate) -> bool) -> Filter {
        self.supply.add_filter(passes)
    }

    /// Drops a row whose title would name a product that shoppers must not hear of.
    pub fn add(&mut self, spec: RowSpec<'a>) {
        if !matches!(spec.title, Title::About(_, anchor) if !self.may_name(anchor)) {
            self.specs.push(spec);
        }
    }

    pub fn into_specs(self) -> Vec<RowSpec<'a>> {
        self.specs
    }

    fn may_name(&self, listing: &Listing) -> bool {
        let Inputs { sellable, shelf, rules, .. } = self.inputs;
        // Only the next shelf tells whether a product that has just left the stock is sold out or unpublished.
        let may_be_unpublished = !sellable.contains(listing.no)
            && shelf.theme(ThemeKind::Range).is_some_and(|sellable_then| sellable_then.contains(listing));
        !may_be_unpublished && rules.is_none_or(|rules| rules.hiding(listing).is_none())
    }
}
