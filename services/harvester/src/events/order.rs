//! The lines of one purchase, added up.

use vitrine_domain::event::{Event, Item};
use vitrine_domain::{Amount, Error, Result, limits};

use super::identity::Identity;
use crate::report::{Place, Rows};

/// Takes lines sorted by product.
pub struct Order {
    /// Of the latest line taken.
    pub identity: Identity,
    /// The earliest line, without its item. It gives the order its time and ids.
    head: (Event, Place),
    products: Vec<Total>,
    rows: Rows,
}

struct Total {
    item: Item,
    place: Place,
    priced_units: i128,
    paid: i128,
}

impl Total {
    fn new(item: Item, place: Place) -> Self {
        let priced_units = if item.price.is_some() { item.quantity.into() } else { 0 };
        let paid = priced_units * i128::from(item.price.unwrap_or_default().0);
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
        let mean = (self.paid + self.priced_units / 2).checked_div(self.priced_units);
        Item { price: mean.map(|mean| Amount(mean as i64)), ..self.item }
    }
}

impl Order {
    pub fn new(identity: Identity, mut line: Event) -> Self {
        let place = identity.place;
        let products = line.items.drain(..).map(|item| Total::new(item, place)).collect();
        Self { identity, head: (line, place), products, rows: Rows::one(place) }
    }

    pub fn takes(&self, line: Identity) -> bool {
        let has_room = line.product == self.identity.product || self.products.len() < limits::ITEMS_PER_EVENT;
        line.group == self.identity.group && has_room
    }

    pub fn add(&mut self, identity: Identity, mut line: Event) -> Result<()> {
        for total in line.items.drain(..).map(|item| Total::new(item, identity.place)) {
            match self.products.last_mut().filter(|last| last.item.product_id == total.item.product_id) {
                Some(last) => last.add(total)?,
                None => self.products.push(total),
            }
        }
        if (line.time, identity.place) < (self.head.0.time, self.head.1) {
            self.head = (line, identity.place);
        }
        self.rows.add(identity.place);
        self.identity = identity;
        Ok(())
    }

    /// The items are in file order.
    pub fn finish(mut self) -> (Event, Rows) {
        self.products.sort_unstable_by_key(|total| total.place);
        let items = self.products.into_iter().map(Total::into_item).collect();
        (Event { items, ..self.head.0 }, self.rows)
    }
}
