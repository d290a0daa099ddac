//! Adds up the lines of one order into one purchase event.

use serde::{Deserialize, Serialize};
use vitrine_domain::shopper::event::{Event, Few, Item};
use vitrine_domain::{Amount, Currency, Error, Result, limits};
use vitrine_platforms::discount;

use super::identity::Identity;
use crate::Options;
use crate::reading::Fault;
use crate::report::{Place, Rows};
use crate::source::Field;
use crate::values::Cells;

/// The discounts on one line of an order export whose prices are before discounts.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Discounts {
    /// The discount on the whole line, not on each unit.
    of_line: Amount,
    /// The order's total discount, including those on its lines and its shipping.
    of_order: Amount,
    /// What the order's products cost after discounts.
    subtotal: Option<Amount>,
}

impl Discounts {
    pub fn of(
        cells: Cells,
        mut currency: Option<Currency>,
        options: &Options,
    ) -> Result<Option<Self>, Fault> {
        let [of_line, of_order, subtotal] =
            Field::DISCOUNTS.map(|field| cells.price(field, &mut currency, options.currency));
        let (of_line, of_order, subtotal) = (of_line?, of_order?, subtotal?);
        let discounts =
            Self { of_line: of_line.unwrap_or_default(), of_order: of_order.unwrap_or_default(), subtotal };
        Ok(of_line.or(of_order).or(subtotal).map(|_| discounts))
    }
}

/// An order that is being built from its lines, which must arrive sorted by product.
pub struct Order {
    /// The identity of the latest line.
    pub identity: Identity,
    /// The earliest line, without its item. It gives the order its time and ids.
    head: (Event, Place),
    products: Vec<Total>,
    rows: Rows,
    /// The order's discounts, in which the line discount is the sum over all lines.
    discounts: Discounts,
}

struct Total {
    item: Item,
    place: Place,
    priced_units: u32,
    paid: i128,
}

impl Total {
    fn new(item: Item, off: Amount, place: Place) -> Self {
        let priced_units = if item.price.is_some() { item.quantity } else { 0 };
        let paid = (i128::from(priced_units) * i128::from(item.price.unwrap_or_default().0)
            - i128::from(off.0))
        .max(0);
        Self { item, place, priced_units, paid }
    }

    fn add(&mut self, other: Self) -> Result<()> {
        if self.item.quantity + other.item.quantity > limits::QUANTITY {
            let limit = limits::QUANTITY;
            return Err(Error::invalid(format!("the order has more than {limit} units of this product")));
        }
        self.item.quantity += other.item.quantity;
        self.place = self.place.min(other.place);
        self.priced_units += other.priced_units;
        self.paid += other.paid;
        Ok(())
    }

    fn into_item(self) -> Item {
        Item { price: discount::each(self.paid, self.priced_units), ..self.item }
    }
}

impl Order {
    pub fn new(identity: Identity, (mut line, discounts): (Event, Discounts)) -> Self {
        let place = identity.place;
        let products = line.items.drain(..).map(|item| Total::new(item, discounts.of_line, place)).collect();
        Self { identity, head: (line, place), products, rows: Rows::one(place), discounts }
    }

    pub fn takes(&self, line: Identity) -> bool {
        let has_room = line.product == self.identity.product || self.products.len() < limits::ITEMS_PER_EVENT;
        line.group == self.identity.group && has_room
    }

    pub fn add(&mut self, identity: Identity, (mut line, discounts): (Event, Discounts)) -> Result<()> {
        for total in line.items.drain(..).map(|item| Total::new(item, discounts.of_line, identity.place)) {
            match self.products.last_mut().filter(|last| last.item.product_id == total.item.product_id) {
                Some(last) => last.add(total)?,
                None => self.products.push(total),
            }
        }
        if (line.time, identity.place) < (self.head.0.time, self.head.1) {
            self.head = (line, identity.place);
        }
        self.discounts.of_line.0 = self.discounts.of_line.0.saturating_add(discounts.of_line.0);
        self.rows.add(identity.place);
        self.identity = identity;
        Ok(())
    }

    /// Returns the purchase, with its items in file order, and the rows that it came from.
    pub fn finish(mut self) -> (Event, Rows) {
        self.products.sort_unstable_by_key(|total| total.place);
        let mut items: Few<Item> = self.products.into_iter().map(Total::into_item).collect();
        let Discounts { of_line, of_order, subtotal } = self.discounts;
        let less_the_rest = discount::total(&items) - i128::from(of_order.0 - of_line.0);
        discount::share_out(&mut items, subtotal.map_or(less_the_rest, |paid| paid.0.into()));
        (Event { items, ..self.head.0 }, self.rows)
    }
}
