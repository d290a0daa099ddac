//! Adds up the lines of one order into one purchase event.

use serde::{Deserialize, Serialize};
use vitrine_domain::shopper::event::{Event, Few, Item};
use vitrine_domain::{Amount, Currency, Error, Result, Time, limits};
use vitrine_platforms::discount;

use super::identity::Identity;
use crate::Options;
use crate::report::{Location, Report, SourceRows};
use crate::row::Field;
use crate::row_error::RowError;
use crate::values::Cells;

const ADDED_UP: &str = "Some orders have different rows for one product in several files, which were added up. \
    If a later file corrects an earlier one, import the later one again, alone.";

/// The discounts on one line of an order export whose prices are before discounts.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Discounts {
    /// The discount on the whole line, not on each unit.
    line_discount: Amount,
    /// The order's total discount, including those on its lines and its shipping.
    order_discount: Amount,
    /// What the order's products cost after discounts.
    subtotal: Option<Amount>,
}

impl Discounts {
    pub fn of(
        cells: Cells,
        mut currency: Option<Currency>,
        options: &Options,
    ) -> Result<Option<Self>, RowError> {
        let [line_discount, order_discount, subtotal] =
            Field::DISCOUNTS.map(|field| cells.price(field, &mut currency, options.currency));
        let line_discount = line_discount?;
        let order_discount = order_discount?;
        let subtotal = subtotal?;
        let discounts = Self {
            line_discount: line_discount.unwrap_or_default(),
            order_discount: order_discount.unwrap_or_default(),
            subtotal,
        };
        Ok(line_discount.or(order_discount).or(subtotal).map(|_| discounts))
    }
}

/// An order that is being built from its lines, which must arrive sorted by product and status.
pub struct Order {
    /// The identity of the latest line.
    pub identity: Identity,
    /// The earliest line, without its item. It gives the order its time and ids.
    head: (Event, Location),
    totals: Vec<Total>,
    products: usize,
    rows: SourceRows,
    /// The first line's discounts, of which those of the whole order count.
    discounts: Discounts,
    is_paid: bool,
    /// Whether a row is in several files, which shows that each has the order whole.
    is_repeated: bool,
}

/// The sum of one product's lines that have one status, in one file.
#[derive(Clone)]
struct Total {
    item: Item,
    status: u64,
    /// The time and the file of the latest line.
    reported: (Option<Time>, u32),
    location: Location,
    priced_units: u32,
    paid: i128,
    line_discount: i128,
}

impl Total {
    fn new(item: Item, off: Amount, time: Option<Time>, identity: Identity) -> Self {
        let priced_units = if item.price.is_some() { item.quantity } else { 0 };
        let line_discount = i128::from(off.0);
        let paid =
            (i128::from(priced_units) * i128::from(item.price.unwrap_or_default().0) - line_discount).max(0);
        let location = identity.location;
        let reported = (time, location.file);
        Self { item, status: identity.status(), reported, location, priced_units, paid, line_discount }
    }

    fn add(&mut self, other: &Self) {
        self.item.quantity = self.item.quantity.saturating_add(other.item.quantity);
        self.location = self.location.min(other.location);
        self.priced_units = self.priced_units.saturating_add(other.priced_units);
        self.paid += other.paid;
        self.line_discount += other.line_discount;
        self.reported = self.reported.max(other.reported);
    }

    /// Takes in the same product's total under another status. As an order moves on, its lines are reported again,
    /// and the latest report holds. Only different lines of one moment in one file are parts of the order.
    fn reconcile(&mut self, other: &Self) {
        let is_repeat = (self.item.quantity, self.paid) == (other.item.quantity, other.paid);
        if other.reported > self.reported {
            *self = other.clone();
        } else if other.reported == self.reported && !is_repeat {
            self.add(other);
        }
    }

    fn is_of_product(&self, other: &Self) -> bool {
        self.item.product_id == other.item.product_id
    }

    fn into_item(self) -> Item {
        Item { price: discount::unit_price(self.paid, self.priced_units), ..self.item }
    }
}

impl Order {
    pub fn new(identity: Identity, (mut line, discounts): (Event, Discounts)) -> Self {
        let location = identity.location;
        let Event { time, is_paid, .. } = line;
        let total = |item| Total::new(item, discounts.line_discount, time, identity);
        let totals: Vec<Total> = line.items.drain(..).map(total).collect();
        Self {
            identity,
            head: (line, location),
            products: totals.len(),
            totals,
            rows: SourceRows::one(location),
            discounts,
            is_paid,
            is_repeated: false,
        }
    }

    pub fn accepts(&self, line: Identity) -> bool {
        line.group == self.identity.group
    }

    pub fn add(&mut self, identity: Identity, (mut line, discounts): (Event, Discounts)) -> Result<()> {
        self.add_items(identity, &mut line, discounts)?;
        self.is_paid |= line.is_paid;
        if (line.time, identity.location) < (self.head.0.time, self.head.1) {
            self.head = (line, identity.location);
        }
        self.rows.add(identity.location);
        self.identity = identity;
        Ok(())
    }

    /// Takes a line that an earlier file has too. It counts only towards what its own file says of the product.
    pub fn repeat(&mut self, identity: Identity, (mut line, discounts): (Event, Discounts)) -> Result<()> {
        self.is_repeated = true;
        self.add_items(identity, &mut line, discounts)
    }

    fn add_items(&mut self, identity: Identity, line: &mut Event, discounts: Discounts) -> Result<()> {
        for item in line.items.drain(..) {
            let total = Total::new(item, discounts.line_discount, line.time, identity);
            if !self.totals.last().is_some_and(|last| last.is_of_product(&total)) {
                limits::at_most(
                    "the order's list of products",
                    self.products + 1,
                    limits::PRODUCTS_PER_ORDER,
                )?;
                self.products += 1;
            }
            let mut alike = self
                .totals
                .iter_mut()
                .rev()
                .take_while(|it| it.is_of_product(&total) && it.status == total.status);
            match alike.find(|it| it.location.file == total.location.file) {
                Some(sum) if sum.item.quantity + total.item.quantity > limits::QUANTITY => {
                    let limit = limits::QUANTITY;
                    return Err(Error::invalid(format!(
                        "the order has more than {limit} units of this product"
                    )));
                }
                Some(sum) => sum.add(&total),
                None => self.totals.push(total),
            }
        }
        Ok(())
    }

    /// Leaves one total for each product. Files that repeat the order each have all of it, so the latest holds.
    /// Others are taken for its parts.
    fn merge_totals(&mut self, report: &mut Report) {
        self.totals.dedup_by(|next, first| {
            let is_same = next.is_of_product(first) && next.status == first.status;
            if is_same && !self.is_repeated {
                report.note(ADDED_UP.into());
                first.add(next);
            } else if is_same && next.reported > first.reported {
                *first = Total { location: first.location.min(next.location), ..next.clone() };
            }
            is_same
        });
        self.totals.dedup_by(|next, first| {
            let is_same = next.is_of_product(first);
            if is_same {
                first.reconcile(next);
            }
            is_same
        });
    }

    /// Returns the purchase, with its items in file order, and the rows that it came from. A large one comes as
    /// several events, of which the first stands for all the rows.
    pub fn finish(mut self, report: &mut Report) -> Vec<(Event, SourceRows)> {
        self.merge_totals(report);
        self.totals.sort_unstable_by_key(|total| total.location);
        self.head.0.is_paid = self.is_paid;
        let line_discounts: i128 = self.totals.iter().map(|total| total.line_discount).sum();
        let mut items: Few<Item> = self.totals.into_iter().map(Total::into_item).collect();
        let Discounts { order_discount, subtotal, .. } = self.discounts;
        let after_order_discount = discount::total(&items) - (i128::from(order_discount.0) - line_discounts);
        discount::apportion(&mut items, subtotal.map_or(after_order_discount, |paid| paid.0.into()));
        let mut events = Vec::with_capacity(1);
        while items.len() > limits::ITEMS_PER_EVENT {
            let last = items.drain(items.len() - limits::ITEMS_PER_EVENT..).collect();
            events.push((Event { items: last, ..self.head.0.clone() }, SourceRows::default()));
        }
        events.insert(0, (Event { items, ..self.head.0 }, self.rows));
        events
    }
}
