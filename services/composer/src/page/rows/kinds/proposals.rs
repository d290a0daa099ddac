//! What a row kind may read, and where it puts its rows.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing};
use vitrine_relevance::{Candidate, UserFeatures};

use crate::page::inputs::Inputs;
use crate::page::render;
use crate::page::rows::row::{RowSpec, Title};
use crate::page::rows::supply::{Filter, Supply};
use crate::page::scoring::is_just_bought;
use crate::page::sources::Retrieved;

const EXPECTED_SPECS: usize = 20;
const FEWEST_ROWS_TO_SET_APART: usize = 3;

pub struct Proposals<'a, 'p, 'c> {
    pub inputs: &'p Inputs<'a>,
    pub user: &'p UserFeatures<'a>,
    pub retrieved: &'p Retrieved<'a>,
    supply: &'p mut Supply<'c>,
    not_just_bought: Filter,
    /// Also leaves out the viewed products, if they are set apart.
    fresh: Filter,
    specs: Vec<RowSpec<'a>>,
}

impl<'a, 'p, 'c> Proposals<'a, 'p, 'c> {
    pub fn new(
        inputs: &'p Inputs<'a>,
        user: &'p UserFeatures<'a>,
        retrieved: &'p Retrieved<'a>,
        supply: &'p mut Supply<'c>,
    ) -> Self {
        let not_just_bought = match user.shopper.orders {
            0 => Filter::ANY,
            _ => supply.add_filter(|candidate| !is_just_bought(candidate, user.shopper.now)),
        };
        // Without a model, nothing says that shoppers come back to a product, so a page with room leads with others.
        let sets_viewed_apart = inputs.is_young()
            && user.shopper.looks > 0
            && inputs.rows() >= FEWEST_ROWS_TO_SET_APART
            && inputs.first_products().len() >= inputs.cells();
        let is_fresh =
            |candidate: &Candidate| candidate.interaction.is_none_or(|it| !it.undecided || it.orders > 0);
        let fresh = if sets_viewed_apart {
            supply.add_filter_within(not_just_bought, is_fresh)
        } else {
            not_just_bought
        };
        Self {
            inputs,
            user,
            retrieved,
            supply,
            not_just_bought,
            fresh,
            specs: Vec::with_capacity(EXPECTED_SPECS),
        }
    }

    /// Finds the candidates of which a title is true. Several rows can share the filter. It leaves out what
    /// the shopper has just bought, and the viewed products if they are set apart.
    pub fn filter(&mut self, passes: impl Fn(&Candidate) -> bool) -> Filter {
        self.supply.add_filter_within(self.fresh, passes)
    }

    pub fn sets_viewed_apart(&self) -> bool {
        self.fresh != self.not_just_bought
    }

    /// Works as [`Self::filter`] does, but never leaves out a product for having been viewed.
    pub fn filter_with_viewed(&mut self, passes: impl Fn(&Candidate) -> bool) -> Filter {
        self.supply.add_filter_within(self.not_just_bought, passes)
    }

    /// Works as [`Self::filter`] does for the products of a card.
    pub fn filter_of_card(&mut self, card: &CollectionCard) -> Filter {
        let theme = self.inputs.shelf.theme_of(card);
        self.supply.add_interest_filter(self.fresh, card.interest, |it| theme.contains(it))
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
