use vitrine_domain::merchandising::Action;
use vitrine_domain::page::RowKind::{self, Deals, New, Range};
use vitrine_domain::page::template::Template;

use super::place;
use crate::page::fixture::Shop;
use crate::page::rows::{Cell, Row, RowSpec, Selection, Supply, Title};
use crate::page::scoring::{Pin, Promotions};

const DEALS: [usize; 4] = [0, 2, 4, 6];
const NEW: [usize; 4] = [1, 3, 5, 11];

/// A pin or a boost of one product. Its row and column count from 1, and 0 leaves them open.
enum Promote {
    Pin { product: usize, row: u32, column: u32 },
    Boost { product: usize },
}

/// Promotes products on a page with a row of even deals and a row of odd new products. Only
/// products 9 and 10 are neither.
fn page(is_first_fixed: bool, promoted: &[Promote]) -> Vec<(RowKind, Vec<usize>)> {
    let mut shop = Shop::new(12, 2);
    let mut ranks = Vec::new();
    let mut boosted = Vec::new();
    for promote in promoted {
        match *promote {
            Promote::Pin { product, row, column } => {
                let rule = shop.add_rule(Action::Pin, product as u32);
                rule.row = row;
                rule.column = column;
                ranks.push(product);
            }
            Promote::Boost { product } => {
                shop.add_rule(Action::Boost, product as u32);
                boosted.push(product);
            }
        }
    }
    let rules = shop.document.rules.iter().filter(|rule| rule.action == Action::Pin);
    let pins = ranks.into_iter().zip(rules).map(|(rank, rule)| Pin { rank, rule }).collect();

    let candidates = shop.candidates(&[0.1; 12]);
    let mut supply = Supply::new(&candidates);
    let deals = supply.add_filter(|it| [0, 2, 4, 6, 8].contains(&it.listing.no.0));
    let new = supply.add_filter(|it| [1, 3, 5, 7, 11].contains(&it.listing.no.0));
    let deals = RowSpec::new(Deals, Title::Plain(Template::Deals), deals);
    let new = RowSpec::new(New, Title::Plain(Template::New), new);
    let rows = vec![
        Row { is_fixed: is_first_fixed, ..Row::new(deals, DEALS.map(Cell::product).into()) },
        Row::new(new, NEW.map(Cell::product).into()),
    ];
    shop.with_inputs(|inputs| {
        let rows = place(inputs, Selection { rows, supply }, &Promotions { pins, boosted });
        rows.iter().map(|row| (row.spec.kind, row.cells.iter().map(|cell| cell.rank).collect())).collect()
    })
}

#[test]
fn a_pin_without_a_row_goes_where_the_title_is_true_of_it() {
    let rows = page(false, &[Promote::Pin { product: 7, row: 0, column: 2 }]);
    assert_eq!(rows, [(Deals, DEALS.into()), (New, vec![1, 7, 3, 5])]);
}

#[test]
fn an_automatic_row_gives_up_its_title_for_a_pin_and_a_fixed_row_passes_the_pin_on() {
    let pin = [Promote::Pin { product: 9, row: 1, column: 1 }];
    assert_eq!(page(false, &pin), [(Range, vec![9, 0, 2, 4]), (New, NEW.into())]);
    assert_eq!(page(true, &pin), [(Deals, DEALS.into()), (Range, vec![9, 1, 3, 5])]);
}

#[test]
fn of_two_pins_for_the_last_column_the_later_goes_before_it() {
    let pins =
        [Promote::Pin { product: 8, row: 1, column: 4 }, Promote::Pin { product: 10, row: 1, column: 4 }];
    assert_eq!(page(false, &pins)[0], (Range, vec![0, 2, 10, 8]));
}

#[test]
fn a_boosted_product_replaces_only_a_weaker_one() {
    assert_eq!(page(false, &[Promote::Boost { product: 7 }])[1], (New, vec![1, 3, 5, 7]));
    // Product 8 is a deal, but weaker than all in that row.
    assert_eq!(
        page(false, &[Promote::Boost { product: 8 }]),
        [(Deals, DEALS.into()), (Range, vec![1, 3, 5, 8])]
    );
    assert_eq!(page(false, &[Promote::Boost { product: 2 }]), [(Deals, DEALS.into()), (New, NEW.into())]);
}
