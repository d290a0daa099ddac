//! What a shop's shoppers do by kind of product: which kinds they buy again, and which departments they cross.

use foldhash::HashMap;
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::ProductNo;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::snapshot::signals::Signals;

use crate::counts::Rate;

/// A product's rate leans on its category's, and that on the shop's, as if by this many order lines.
const PRIOR_LINES: f32 = 20.0;
/// Crossings are read from the related lists of this many of the most popular products.
const CROSSING_PRODUCTS: usize = 2_000;
/// Shoppers cross to a department if it has this share of what follows the products of another.
const CROSSING_SHARE: f32 = 0.06;
/// The weight of the assumption that they do not cross, in products with a full related list.
const PRIOR_PRODUCTS: f32 = 2.0;

/// Returns, for each product in turn, the share of its orders that repeat an earlier one. `shop` is that share
/// over all products.
pub fn rebuy_rates(products: &[(ProductNo, Rate)], shop: Rate, table: &Table) -> Vec<f32> {
    let leaning = |rate: Rate, prior: f32| (rate.hits + PRIOR_LINES * prior) / (rate.trials + PRIOR_LINES);
    let category = |no: ProductNo| table.groups(table.get(no)?)[0];
    let categories: Vec<Option<InterestNo>> = products.iter().map(|(no, _)| category(*no)).collect();
    let mut by_category: HashMap<Option<InterestNo>, Rate> = HashMap::default();
    for (category, (_, rate)) in categories.iter().zip(products) {
        by_category.entry(*category).or_default().add(rate.hits, rate.trials);
    }
    let of_shop = leaning(shop, 0.0);
    let rate = |(category, (_, own)): (_, &(_, Rate))| leaning(*own, leaning(by_category[category], of_shop));
    categories.iter().zip(products).map(rate).collect()
}

/// Returns, for each of [`Departments::EACH`], the departments that its shoppers go on to.
pub fn crossings(signals: &Signals, table: &Table) -> [Departments; 3] {
    let place = |no: ProductNo| {
        let department = table.get(no)?.descriptors.department;
        Departments::EACH.iter().position(|it| *it == department)
    };
    let mut weights = [[0.0; 3]; 3];
    for product in signals.products.iter().take(CROSSING_PRODUCTS) {
        let Some(from) = place(product.no) else { continue };
        for neighbour in
            [&product.viewed_next, &product.bought_with].into_iter().flat_map(|it| signals.related(it))
        {
            if let Some(to) = place(neighbour.no()) {
                weights[from][to] += neighbour.weight();
            }
        }
    }
    weights.map(|from| {
        let total = from.iter().sum::<f32>() + PRIOR_PRODUCTS;
        let crossed =
            Departments::EACH.into_iter().zip(from).filter(|(_, weight)| *weight >= CROSSING_SHARE * total);
        crossed.fold(Departments::NONE, |all, (department, _)| all | department)
    })
}
