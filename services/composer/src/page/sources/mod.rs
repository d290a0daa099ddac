//! The sources of a home page's candidates, one in each file.
//!
//! The sources whose weights the model reads are in `vitrine_relevance`, since training runs them too. Those
//! here bring what particular rows and rules need.

mod backfill;
mod collections;
mod interests;
mod layout_lists;
mod mixcards;
mod promoted_cards;
mod promoted_products;
mod themes;
mod topics;
pub mod tour;

use vitrine_relevance::UserFeatures;

pub use self::interests::Interests;
pub use self::topics::TopicRow;
use self::tour::Anchor;
use super::collection::Collection;
use super::gate::{Gate, GatedPool};
use super::inputs::Inputs;

pub struct Retrieved<'a> {
    pub pool: GatedPool<'a>,
    /// These interests and products could each have a row.
    pub interests: Interests<'a>,
    pub anchors: Vec<Anchor<'a>>,
    /// These are the candidates for the row of collection cards, best first.
    pub collections: Vec<Collection<'a>>,
    /// A layout with several rows of cards takes them from here.
    pub topics: Vec<TopicRow<'a>>,
}

/// Runs the sources. Candidates with equal scores keep the order in which they are emitted here.
pub fn retrieve<'a>(inputs: &Inputs<'a>, gate: Gate<'a>, user: &UserFeatures<'a>) -> Retrieved<'a> {
    let interests = interests::choose(inputs, user);
    let mut pool = vitrine_relevance::retrieve(gate, user);
    interests::emit(&mut pool, inputs, user, &interests);
    themes::emit(&mut pool, inputs, user);
    let mut collections = collections::emit(&mut pool, inputs, user, &interests.cards);
    let titled_rows = interests.cards.len() + usize::from(collections.len() >= inputs.shortest_row());
    let anchors = tour::anchors(&mut pool, inputs, user, inputs.rows().saturating_sub(titled_rows));
    let topics = topics::emit(&mut pool, inputs, user);
    // What merchandisers ask for comes after this, and so is not held to the shopper's departments.
    backfill::emit(&mut pool, inputs);
    if inputs.is_first_page() {
        mixcards::emit(&mut pool, inputs);
    }
    promoted_products::emit(&mut pool, inputs);
    layout_lists::emit(&mut pool, inputs);
    promoted_cards::emit(&mut pool, inputs, &mut collections);
    Retrieved { pool, interests, anchors, collections, topics }
}

/// Returns whether the shop cannot fill a page, and the request leaves it free to have fewer rows.
fn is_small(inputs: &Inputs) -> bool {
    inputs.first_products().len() < inputs.cells() && !inputs.asks_for_rows()
}

/// Runs only the sources that a list without titles or cards needs.
pub fn retrieve_products<'a>(inputs: &Inputs<'a>, gate: Gate<'a>, user: &UserFeatures<'a>) -> GatedPool<'a> {
    let mut pool = vitrine_relevance::retrieve(gate, user);
    backfill::emit(&mut pool, inputs);
    promoted_products::emit(&mut pool, inputs);
    pool
}

#[cfg(test)]
mod tests {
    use vitrine_domain::catalog::theme::ThemeKind;
    use vitrine_domain::engagement::MixcardRow;
    use vitrine_domain::merchandising::{Action, Rule, Target};
    use vitrine_domain::{CardId, ProductNo};
    use vitrine_relevance::Shopper;

    use super::*;
    use crate::page::fixture::{NOW, Shop, numbers, rounded};

    fn retrieve_for_a_new_shopper(shop: &Shop, test: impl FnOnce(&Retrieved)) {
        let shopper = Shopper::new(std::iter::empty(), NOW);
        shop.with_inputs(|inputs| {
            let gate = Gate::new(inputs, &[]);
            let user = UserFeatures::new(&gate, &shopper);
            test(&retrieve(inputs, gate, &user));
        });
    }

    #[test]
    fn each_source_takes_its_share_of_what_passes_the_gate() {
        let mut shop = Shop::new(60, 2).with_a_model();
        shop.add_card("Hats", 0.5, &[50, 51, 52, 53]);
        shop.set_theme(ThemeKind::Discount, 20..30);
        let products = (30..40).map(ProductNo).collect();
        shop.signals.engagement.rows.push(MixcardRow {
            slug: "top".into(),
            title: "Top".into(),
            row: 0,
            products,
        });
        shop.add_rule(Action::Boost, 59);
        shop.add_rule(Action::Pin, 58);
        shop.add_rule(Action::Pin, 21);
        shop.sellable.0.remove(21);
        retrieve_for_a_new_shopper(&shop, |retrieved| {
            let interest = [50, 51, 52, 53].as_slice();
            let deals_with_two_spares = &[20, 22, 23, 24, 25, 26];
            let range = &[0, 1, 2, 3, 4, 5];
            let mixcard = &[30, 31, 32, 33];

            let pin_then_boost = &[58, 59];
            let all = [interest, deals_with_two_spares, range, mixcard, pin_then_boost];
            assert_eq!(numbers(retrieved.pool.candidates()), all.concat());
            assert!(retrieved.collections.is_empty());
        });
    }

    #[test]
    fn a_pool_that_cannot_fill_the_page_gets_a_product_for_each_cell_and_a_spare() {
        retrieve_for_a_new_shopper(&Shop::new(60, 2).with_a_model(), |retrieved| {
            assert_eq!(numbers(retrieved.pool.candidates()), Vec::from_iter(0..9));
        });
    }

    #[test]
    fn cards_of_one_theme_decay_and_a_boosted_card_leads() {
        let mut shop = Shop::new(20, 3).with_a_model();
        shop.add_card("Hats", 0.25, &[0]);
        shop.add_card("Mugs", 1.0, &[1]);
        shop.add_card("Sold out", 0.81, &[2]);
        shop.add_card("Pens", 0.0, &[3]);
        shop.sellable.0.remove(2);
        shop.document.rules.push(Rule::new("pens", Action::Boost, Target::Card(CardId(3))));
        retrieve_for_a_new_shopper(&shop, |retrieved| {
            let cards: Vec<_> = retrieved
                .collections
                .iter()
                .map(|it| (&*it.card.label.parts[0].text, rounded(it.score)))
                .collect();
            // Mugs scores 0.2 × √1, and Hats 0.2 × √0.25 × 0.85.
            assert_eq!(cards, [("Pens", 3.0), ("Mugs", 0.2), ("Hats", 0.085)]);
        });
    }
}
