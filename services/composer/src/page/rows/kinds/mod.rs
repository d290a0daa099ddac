//! The kinds of product row, one in each file. A kind proposes the rows that it could give this shopper.

mod because_you_viewed;
mod bought_with;
mod buy_again;
mod fallbacks;
mod interests;
mod keep_shopping;
mod more_like;
mod picked_for_you;
mod popular;
mod proposals;
mod themes;

use vitrine_relevance::UserFeatures;

use self::proposals::Proposals;
use super::row::RowSpec;
use super::supply::Supply;
use crate::page::inputs::Inputs;
use crate::page::sources::Retrieved;

/// Of two rows with equal values, the one that is proposed first wins.
const KINDS: &[fn(&mut Proposals)] = &[
    picked_for_you::propose,
    keep_shopping::propose,
    buy_again::propose,
    themes::propose,
    popular::propose,
    fallbacks::propose,
    because_you_viewed::propose,
    bought_with::propose,
    interests::propose,
    more_like::propose,
];

/// Returns the rows that the page could have, and adds their filters to the supply.
pub fn propose<'a>(
    inputs: &Inputs<'a>,
    user: &UserFeatures<'a>,
    retrieved: &Retrieved<'a>,
    supply: &mut Supply,
) -> Vec<RowSpec<'a>> {
    let mut proposals = Proposals::new(inputs, user, retrieved, supply);
    KINDS.iter().for_each(|propose| propose(&mut proposals));
    proposals.into_specs()
}

#[cfg(test)]
mod tests {
    use vitrine_domain::catalog::theme::ThemeKind;
    use vitrine_domain::merchandising::Action;
    use vitrine_domain::page::RowKind::{self, *};
    use vitrine_domain::shopper::profile::History;
    use vitrine_relevance::{Pool, Source};

    use super::*;
    use crate::page::fixture::Shop;
    use crate::page::gate::Gate;
    use crate::page::sources::Interests;
    use crate::page::visit::Visit;

    /// Returns each proposed row that some candidate suits, with all those that do.
    fn proposed(shop: &Shop) -> Vec<(RowKind, Vec<usize>)> {
        let visit = Visit::new(&shop.request, &History::default(), &shop.signals);
        let mut candidates = shop.candidates(&[0.2; 5]);
        candidates[0].interaction = visit.shopper.interactions.first();
        let weights = [
            (1, Source::Similar, 0.01),
            (2, Source::AfterLatest, 0.5),
            (2, Source::ViewedNext, 0.5),
            (3, Source::BoughtWithFirst, 0.5),
            (3, Source::BoughtWith, 0.5),
        ];
        weights.into_iter().for_each(|(rank, source, weight)| candidates[rank].add_weight(source, weight));
        shop.with_inputs(|inputs| {
            let user = UserFeatures::new(&Gate::new(inputs, &[]), &visit.shopper);
            let mut supply = Supply::new(&candidates);
            let retrieved = Retrieved {
                pool: Pool::new(Gate::new(inputs, &[])),
                interests: Interests { cards: Vec::from_iter(&shop.shelf.cards), own: 0 },
                anchors: Vec::new(),
                collections: Vec::new(),
                topics: Vec::new(),
            };
            let specs = propose(inputs, &user, &retrieved, &mut supply);
            let rows = specs.iter().map(|spec| (spec.kind, Vec::from_iter(supply.free(spec.filter))));
            rows.filter(|(_, ranks)| !ranks.is_empty()).collect()
        })
    }

    fn shop_after_a_view_and_a_cart() -> Shop {
        let mut shop = Shop::new(6, 1);
        shop.request.latest_views = vec!["p0".into()];
        shop.request.cart = vec!["p5".into()];
        shop.shelf.listings[..2].iter_mut().for_each(|listing| listing.groups = [7, 0]);
        shop
    }

    #[test]
    fn a_new_shopper_gets_no_personal_rows() {
        let mut shop = Shop::new(5, 1);
        shop.set_theme(ThemeKind::Discount, [1, 4]);
        shop.add_card("Hats", 0.0, &[2, 4]);
        let all = || Vec::from_iter(0..5);
        assert_eq!(
            proposed(&shop),
            [(Deals, vec![1, 4]), (Range, all()), (Range, all()), (Interest, vec![2, 4])]
        );
    }

    #[test]
    fn a_personal_row_takes_only_the_products_of_which_its_title_is_true() {
        let mut rows = proposed(&shop_after_a_view_and_a_cart());
        assert_eq!(
            Vec::from_iter(rows.drain(..2)),
            [(PickedForYou, vec![0, 2, 3]), (PickedForYou, vec![0, 2, 3])]
        );
        rows.retain(|(_, ranks)| ranks.len() < 5);
        // Product 1 shares the viewed product's category, and product 2 was viewed after it.
        assert_eq!(rows, [(KeepShopping, vec![0]), (BecauseYouViewed, vec![1, 2]), (BoughtWith, vec![3])]);
    }

    #[test]
    fn no_title_names_a_product_that_is_hidden_or_may_be_unpublished() {
        let mut shop = shop_after_a_view_and_a_cart();
        shop.add_rule(Action::Hide, 0);
        shop.sellable.0.remove(5);
        let kinds: Vec<RowKind> = proposed(&shop).into_iter().map(|(kind, _)| kind).collect();
        assert_eq!(kinds, [PickedForYou, PickedForYou, KeepShopping, Range, Range]);
    }
}
