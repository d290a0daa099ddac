//! Which categories are next to each other.

use foldhash::HashMap;
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::snapshot::neighbours::NeighbourLists;
use vitrine_domain::{InterestId, ProductNo, keep_best};

const NEIGHBOURS: usize = 6;
/// Only this many of the largest categories are compared.
const CATEGORIES: usize = 2_000;
/// A category with fewer products could not fill a row.
const FEWEST_PRODUCTS: f32 = 4.0;

#[derive(Default)]
struct Category {
    products: f32,
    /// The department of its first product.
    department: Departments,
    /// The summed cosines between its products and their neighbours in each other category.
    links: HashMap<InterestNo, f32>,
}

/// Two categories are near if their products read alike, and nearer for each level of their paths in common.
pub fn nearest(
    table: &Table,
    products: &[ProductNo],
    similar: &NeighbourLists,
) -> HashMap<u32, Vec<InterestId>> {
    let category_of = |no: ProductNo| table.groups(table.get(no)?)[0];
    let mut categories: HashMap<InterestNo, Category> = HashMap::default();
    for no in products {
        let Some((own, entry)) = category_of(*no).zip(table.get(*no)) else { continue };
        let department = entry.descriptors.department;
        let category =
            categories.entry(own).or_insert_with(|| Category { department, ..Category::default() });
        category.products += 1.0;
        for neighbour in similar.of(*no) {
            if let Some(other) = category_of(neighbour.no()) {
                *category.links.entry(other).or_default() += neighbour.weight();
            }
        }
    }
    let id = |no: &InterestNo| table.interests.id(*no);
    let mut categories: Vec<(InterestNo, Category)> = categories.into_iter().collect();
    keep_best(&mut categories, CATEGORIES, |a, b| {
        b.1.products.total_cmp(&a.1.products).then(id(&a.0).cmp(&id(&b.0)))
    });
    let paths: Vec<&[String]> = categories.iter().map(|(no, _)| path(table, *no)).collect();

    let near = |((no, own), path): (&(InterestNo, Category), &&[String])| {
        let nearness = |((other_no, other), other_path): (&(InterestNo, Category), &&[String])| {
            let common = path.iter().zip(*other_path).take_while(|(a, b)| a == b).count();
            let is_nested = common == path.len().min(other_path.len());
            let links = own.links.get(other_no).unwrap_or(&0.0) + other.links.get(no).unwrap_or(&0.0);
            // Among categories that nothing else tells apart, the larger is nearer.
            let nearness = common as f32 + links / own.products + 0.01 * other.products.ln();
            (!is_nested && other.products >= FEWEST_PRODUCTS && own.department.admit(other.department))
                .then_some((id(other_no), nearness))
        };
        let mut others: Vec<(InterestId, f32)> = categories.iter().zip(&paths).filter_map(nearness).collect();
        keep_best(&mut others, NEIGHBOURS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        (id(no).group(), others.iter().map(|(other, _)| *other).collect())
    };
    categories.iter().zip(&paths).map(near).collect()
}

fn path(table: &Table, category: InterestNo) -> &[String] {
    match table.interests.facets(category).first().copied().map(AsRef::as_ref) {
        Some(Facet::Category(levels)) => levels,
        _ => &[],
    }
}
