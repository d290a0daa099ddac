//! Works out what was paid from an order's list prices and discounts.

use vitrine_domain::Amount;
use vitrine_domain::shopper::event::Item;

/// Returns what the items cost together.
pub fn total(items: &[Item]) -> i128 {
    items.iter().map(|item| i128::from(item.price.unwrap_or_default().0) * i128::from(item.quantity)).sum()
}

/// Lowers the prices, each by the same share, until together they come to `paid`.
pub fn apportion(items: &mut [Item], paid: i128) {
    let paid = paid.max(0);
    let list_total = total(items);
    if paid < list_total {
        for price in items.iter_mut().filter_map(|item| item.price.as_mut()) {
            *price = Amount(
                (i128::from(price.0).saturating_mul(paid).saturating_add(list_total / 2) / list_total) as i64,
            );
        }
    }
}

/// Returns the price of one unit of a line that cost `amount` in all.
pub fn unit_price(amount: i128, units: u32) -> Option<Amount> {
    let units = i128::from(units);
    (amount.max(0) + units / 2).checked_div(units).map(|unit_price| Amount(unit_price as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discount_is_shared_by_value_and_never_raises_a_price_or_makes_it_negative() {
        let after = |paid: i128| {
            let line = |price: &str, quantity| Item { price: price.parse().ok(), quantity, ..Item::of("p") };
            let mut items = [line("10", 3), line("70", 1), line("", 1)];
            apportion(&mut items, paid * i128::from(Amount::ONE.0));
            items.map(|item| item.price.map(|price| price.to_string()).unwrap_or_default()).join("|")
        };
        assert_eq!([after(85), after(120), after(-5)], ["8.5|59.5|", "10|70|", "0|0|"]);
    }
}
