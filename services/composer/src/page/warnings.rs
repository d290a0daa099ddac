//! Telling a developer where a list is not as it was asked for. Ids are named by their place, so a draft's answer is the
//! same as an unknown product's.

use vitrine_domain::ProductKey;
use vitrine_domain::merchandising::or_home;
use vitrine_domain::page::RowKind;

use super::inputs::Inputs;
use super::rows::Row;

/// A warning names no more ids than this.
const NAMED_IDS: usize = 5;

pub fn of_page(inputs: &Inputs, rows: &[Row]) -> Vec<String> {
    let mut warnings = of_list(inputs, "cart");
    let layout = &inputs.request.layout;
    if inputs.layout().is_none() && or_home(layout) != or_home("") {
        warnings.push("layout: it is unknown or not on, so the rows are automatic".into());
    }
    let wanted = inputs.rows_of_cards();
    let filled = rows.iter().filter(|row| row.spec.kind == RowKind::Collections).count();
    if filled < wanted {
        warnings.push(format!(
            "the layout asks for {wanted} rows of collection cards, and the shop's cards fill {filled}"
        ));
    }
    warnings
}

/// `cart` is what the caller calls the request's cart.
pub fn of_list(inputs: &Inputs, cart: &str) -> Vec<String> {
    let request = inputs.request;
    let lists =
        [(cart, &request.cart), ("latestViews", &request.latest_views), ("exclude", &request.exclude)];
    let of_filter = inputs.view.into_iter().flat_map(|view| view.warnings.iter().cloned());
    lists
        .into_iter()
        .filter_map(|(field, ids)| unknown_products(inputs, field, ids))
        .chain(of_filter)
        .collect()
}

pub fn unknown_products(inputs: &Inputs, field: &str, ids: &[String]) -> Option<String> {
    let mut unknown =
        (0..ids.len()).filter(|index| inputs.products.find(ProductKey::of(&ids[*index])).is_none());
    let named: Vec<String> =
        unknown.by_ref().take(NAMED_IDS).map(|index| format!("{field}[{index}]")).collect();
    let others = match unknown.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!named.is_empty()).then(|| format!("{}{others}: no published product has that id", named.join(", ")))
}
