use vitrine_domain::ProductNo;
use vitrine_domain::catalog::style::Style;
use vitrine_domain::engagement::MixcardRow;
use vitrine_domain::merchandising::{HOME, Layout, LayoutRow, Source};
use vitrine_domain::page::RowKind;

use super::row::{Cell, Row, RowSpec, Title};
use super::supply::{Filter, Supply};
use super::{automatic, fill, fixed, substitutes, swaps, value};
use crate::page::collection::Collection;
use crate::page::fixture::{Shop, rounded};

fn spec<'a>(supply: &mut Supply, kind: RowKind, products: &[u32]) -> RowSpec<'a> {
    let filter = supply.add_filter(|candidate| products.contains(&candidate.listing.no.0));
    RowSpec::new(kind, Title::Fallback(0), filter)
}

fn ranks(row: &Row) -> Vec<usize> {
    row.cells.iter().map(|cell| cell.rank).collect()
}

fn outline(rows: &[Row]) -> Vec<(RowKind, Vec<usize>)> {
    rows.iter().map(|row| (row.spec.kind, ranks(row))).collect()
}

fn collections(shop: &Shop) -> Vec<Collection<'_>> {
    shop.shelf.cards.iter().map(|card| Collection::new(&shop.shelf, card, 1.0)).collect()
}

#[test]
fn a_page_can_have_any_number_of_filters() {
    let shop = Shop::new(130, 1);
    let candidates = shop.candidates(&[0.0; 130]);
    let mut supply = Supply::new(&candidates);
    let filters: Vec<Filter> =
        (1..=100).map(|step| supply.add_filter(|it| it.listing.no.0 % step == 0)).collect();
    supply.take(64);
    assert_eq!(Vec::from_iter(supply.free(filters[63])), [0, 128]);
    assert!(supply.passes(filters[63], 64));
    assert_eq!(Vec::from_iter(supply.free(filters[99])), [0, 100]);
    assert_eq!(supply.free_count(), 129);
}

#[test]
fn a_cell_is_discounted_by_its_row_and_column() {
    let shop = Shop::new(3, 1);
    let candidates = shop.candidates(&[0.5, 0.3, 0.2]);
    // The gains are 0.5 + 0.3 / log₂ 3 + 0.2 / 2 in the first row, and 0.5 / 2 + 0.2 / log₂ 5 in the third.
    assert_eq!(rounded(value::of(&candidates, 0..3, 0).gain), 0.789);
    assert_eq!(rounded(value::of(&candidates, [0, 2].into_iter(), 2).gain), 0.336);
}

#[test]
fn a_mixed_row_gives_one_category_half_its_slots_until_the_others_run_out() {
    let mut shop = Shop::new(5, 1);
    shop.shelf.listings[..4].iter_mut().for_each(|listing| listing.groups = [7, 0]);
    let candidates = shop.candidates(&[0.2; 5]);
    shop.with_inputs(|inputs| {
        let filled = |spec| ranks(&fill::row(inputs, &mut Supply::new(&candidates), spec, 4));
        assert_eq!(filled(RowSpec::fallback(0)), [0, 1, 4, 2]);
        assert_eq!(filled(RowSpec { is_mixed: false, ..RowSpec::fallback(0) }), [0, 1, 2, 3]);
    });
}

#[test]
fn each_row_is_valued_by_what_the_rows_above_have_left() {
    let shop = Shop::new(12, 3);
    let candidates = shop.candidates(&[0.2, 0.2, 0.1, 0.1, 0.06, 0.06, 0.06, 0.06, 0.04, 0.04, 0.04, 0.04]);
    let mut supply = Supply::new(&candidates);
    // With the discounts 1, 0.63, 0.5 and 0.43, Deals gains 0.42 at the top and Trending 0.40. Trending is
    // then left with too few products, and New comes before the fallback, though its products are weaker.
    let specs = vec![
        RowSpec::fallback(0),
        spec(&mut supply, RowKind::Trending, &[0, 1, 2, 4]),
        spec(&mut supply, RowKind::New, &[8, 9, 10, 11]),
        spec(&mut supply, RowKind::Deals, &[0, 1, 2, 3]),
    ];
    let rows = shop.with_inputs(|inputs| outline(&automatic::choose(inputs, &mut supply, specs, &[], 3)));
    let expected = [
        (RowKind::Deals, vec![0, 1, 2, 3]),
        (RowKind::New, vec![8, 9, 10, 11]),
        (RowKind::Range, vec![4, 5, 6, 7]),
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_third_row_by_popularity_gives_way_to_any_that_is_nearly_as_good() {
    let shop = Shop::new(16, 3);
    for (score, third) in [(0.075, RowKind::Interest), (0.065, RowKind::Popular)] {
        let candidates = shop.candidates(&[&[0.1; 12][..], &[score; 4]].concat());
        let mut supply = Supply::new(&candidates);
        let all = Vec::from_iter(0..16);
        let kinds = [RowKind::Bestsellers, RowKind::Trending, RowKind::Popular];
        let mut specs = Vec::from(kinds.map(|it| spec(&mut supply, it, &all)));
        specs.push(spec(&mut supply, RowKind::Interest, &all[12..]));
        let rows = shop.with_inputs(|inputs| outline(&automatic::choose(inputs, &mut supply, specs, &[], 3)));
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.0)), [kinds[0], kinds[1], third]);
    }
}

#[test]
fn mixcards_and_collection_cards_keep_their_products_from_the_rows_above() {
    let mut shop = Shop::new(13, 3);
    shop.add_card("Hats", 0.0, &[0]);
    shop.add_card("Mugs", 0.0, &[1, 6]);
    shop.add_card("Pens", 0.0, &[9, 12]);
    shop.add_card("Tea", 0.0, &[10]);
    let products = [11, 2, 8, 7].map(ProductNo).into();
    shop.signals.engagement.rows.push(MixcardRow {
        slug: "top".into(),
        title: "Top".into(),
        row: 1,
        products,
    });
    let candidates = shop.candidates(&[0.1; 13]);
    let mut supply = Supply::new(&candidates);
    let rows = shop.with_inputs(|inputs| {
        outline(&automatic::choose(inputs, &mut supply, vec![RowSpec::fallback(0)], &collections(&shop), 3))
    });
    // Mugs has to keep its weakest product, while Pens can give 12 back for 9.
    let expected = [
        (RowKind::Range, vec![1, 3, 4, 5]),
        (RowKind::Mixcard, vec![11, 2, 8, 7]),
        (RowKind::Collections, vec![0, 6, 9, 10]),
    ];
    assert_eq!(rows, expected);
    assert_eq!(Vec::from_iter(supply.free(Filter::ANY)), [12]);
}

#[test]
fn narrow_fixed_rows_choose_first_and_one_that_cannot_be_filled_becomes_automatic() {
    let mut shop = Shop::new(12, 3);
    let row = |kind| LayoutRow { source: Source::Kind(kind), ..LayoutRow::default() };
    let rows = [RowKind::Range, RowKind::New, RowKind::Deals].map(row).into();
    shop.document.layouts.push(Layout { id: HOME.into(), rows, ..Layout::default() });
    let candidates = shop.candidates(&[0.1; 12]);
    let mut supply = Supply::new(&candidates);
    let rows = shop.with_inputs(|inputs| {
        let mut specs = vec![
            RowSpec::fallback(0),
            spec(&mut supply, RowKind::New, &[9, 10, 11]),
            spec(&mut supply, RowKind::Deals, &[0, 2, 4, 6]),
        ];
        let fixed = fixed::fill(inputs, &mut supply, &mut specs, &[], &[]);
        let automatic = Row::new(spec(&mut supply, RowKind::Popular, &[]), Vec::new());
        outline(&fixed.merge(vec![automatic]))
    });
    let expected =
        [(RowKind::Range, vec![1, 3, 5, 7]), (RowKind::Popular, vec![]), (RowKind::Deals, vec![0, 2, 4, 6])];
    assert_eq!(rows, expected);
}

#[test]
fn a_card_gives_way_to_a_product_that_scores_over_a_quarter_more() {
    let mut shop = Shop::new(6, 1).with_a_model();
    shop.add_card("Hats", 0.0, &[5]);
    shop.add_card("Mugs", 0.0, &[4]);
    shop.add_card("Pens", 0.0, &[0, 1, 2, 3]);
    for (score, expected) in [(0.126, [5, 0]), (0.124, [5, 4])] {
        let candidates = shop.candidates(&[score, 0.1, 0.1, 0.1, 0.1, 0.01]);
        let mut supply = Supply::new(&candidates);
        let cell = |(rank, collection)| {
            supply.take(rank);
            Cell { rank, collection: Some(collection) }
        };
        let cells = [5, 4].into_iter().zip(collections(&shop)).map(cell).collect();
        shop.with_inputs(|inputs| {
            let mut rows = [Row::new(RowSpec::collections(), cells)];
            substitutes::replace_weak_cards(inputs, &supply, &mut rows, &[]);
            assert_eq!(ranks(&rows[0]), expected);
        });
    }
}

#[test]
fn cards_move_towards_the_top_left_only_into_rows_that_they_suit() {
    let shop = Shop::new(8, 2);
    let candidates = shop.candidates(&[0.1; 8]);
    let swapped = |deals: &[u32]| {
        let mut supply = Supply::new(&candidates);
        let mut rows = [
            Row::new(RowSpec::fallback(0), (0..4).map(Cell::product).collect()),
            Row::new(spec(&mut supply, RowKind::Deals, deals), (4..8).map(Cell::product).collect()),
        ];
        shop.with_inputs(|inputs| swaps::move_best_cards_up(inputs, &supply, &mut rows));
        rows.each_ref().map(ranks)
    };
    // From the best, the cells lie in the rows 0, 0, 1, 0, 1, 0, 1 and 1.
    assert_eq!(swapped(&[2, 4, 5, 6, 7]), [[0, 1, 3, 5], [2, 4, 6, 7]]);
    assert_eq!(swapped(&[4, 5, 6, 7]), [[0, 1, 2, 3], [4, 5, 6, 7]]);
}

#[test]
fn a_style_has_the_colour_that_is_on_the_page_or_else_its_best() {
    let mut shop = Shop::new(6, 1);
    for (no, style) in [(0, 2), (2, 2), (3, 4), (4, 4), (5, 4)] {
        shop.shelf.listings[no].descriptors.style = Style(style);
    }
    let mut candidates = shop.candidates(&[0.1; 6]);
    [4, 5]
        .into_iter()
        .for_each(|rank| candidates[rank].add_weight(vitrine_relevance::Source::ViewedNext, 0.5));
    let free = |pinned: Option<usize>, compared_ranks| {
        let mut supply = Supply::new(&candidates);
        supply.compared_ranks = compared_ranks;
        pinned.into_iter().for_each(|rank| supply.take(rank));
        supply.keep_one_colour_of_each_style();
        Vec::from_iter(supply.free(Filter::ANY))
    };
    assert_eq!(free(None, 0), [0, 1, 3]);
    assert_eq!(free(Some(2), 0), [1, 3]);
    assert_eq!(free(None, 6), [0, 1, 3, 4]);
}
