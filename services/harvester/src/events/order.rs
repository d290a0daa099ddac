//! Adds up the lines of one order into one purchase event.

use serde::{Deserialize, Serialize};
use vitrine_domain::shopper::event::{Event, Few, Item};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Amount, Currency, Error, Result, Time, limits};
use vitrine_platforms::discount;

use super::identity::Identity;
use crate::Options;
use crate::report::{Location, Report, SourceRows};
use crate::row::Field;
use crate::row_error::RowError;
use crate::values::Cells;

const ADDED_UP: &str = "Some orders have different rows for one product at one time, in several files or under \
    several statuses. They were added up. If a row corrects another, give it a later time.";
const REPLACED: &str =
    "Some orders have a product again with other figures. The latest were taken for an edit.";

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

/// An order that is being built from its lines, which must arrive sorted by product and then by status.
pub struct Order {
    /// The identity of the latest line.
    pub identity: Identity,
    /// The earliest line, without its item. It gives the order its time and ids.
    head: (Event, Location),
    totals: Vec<Total>,
    products: usize,
    rows: SourceRows,
    /// The latest line's discounts, of which those of the whole order count, with its time and file.
    discounts: (Discounts, Reported),
    is_paid: bool,
    /// These files repeat a row of an earlier one, and so have the order whole.
    repeating_files: Vec<u32>,
}

/// The time and the file of a line.
type Reported = (Option<Time>, u32);

/// The sum of one product's lines in one file, which have one status at one time, or none.
#[derive(Clone)]
struct Total {
    item: Item,
    /// The hash by which the totals are sorted.
    product: u64,
    status: u64,
    /// That of the latest line.
    reported: Reported,
    location: Location,
    /// An earlier file has all these lines. This one may end within the order, and so takes nothing away.
    is_repeat: bool,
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
        Self {
            item,
            product: identity.product,
            status: identity.status(),
            reported,
            location,
            is_repeat: false,
            priced_units,
            paid,
            line_discount,
        }
    }

    fn add(&mut self, other: &Self) {
        self.item.quantity = self.item.quantity.saturating_add(other.item.quantity);
        self.location = self.location.min(other.location);
        self.priced_units = self.priced_units.saturating_add(other.priced_units);
        self.is_repeat &= other.is_repeat;
        self.paid += other.paid;
        self.line_discount += other.line_discount;
        self.reported = self.reported.max(other.reported);
    }

    fn figures(&self) -> (u32, i128) {
        (self.item.quantity, self.paid)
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
            discounts: (discounts, (time, location.file)),
            is_paid,
            repeating_files: Vec::new(),
        }
    }

    pub fn add(&mut self, identity: Identity, (mut line, discounts): (Event, Discounts)) -> Result<()> {
        self.add_items(identity, &mut line, discounts, false)?;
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
        if !self.repeating_files.contains(&identity.location.file) {
            self.repeating_files.push(identity.location.file);
        }
        self.add_items(identity, &mut line, discounts, true)
    }

    fn add_items(
        &mut self,
        identity: Identity,
        line: &mut Event,
        discounts: Discounts,
        is_repeat: bool,
    ) -> Result<()> {
        let reported = (line.time, identity.location.file);
        if reported > self.discounts.1 {
            self.discounts = (discounts, reported);
        }
        for item in line.items.drain(..) {
            let total = Total { is_repeat, ..Total::new(item, discounts.line_discount, line.time, identity) };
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

    /// Whether the file of a row that cancels some units at `time` lists other units of its product as sold, then or
    /// later. As many units are the same line under a new status.
    pub fn keeps_units(&self, row: Identity, time: Option<Time>, cancelled: u32) -> bool {
        let first = self.totals.partition_point(|it| it.product < row.product);
        let totals = self.totals[first..].iter().take_while(|it| it.product == row.product);
        let mut beside =
            totals.filter(|it| it.reported.1 == row.location.file && it.reported.0 >= time).peekable();
        beside.peek().is_some() && beside.all(|it| it.item.quantity != cancelled)
    }

    /// Leaves one total for each product. Returns the time of the latest edit, if a later report has other figures
    /// or another product.
    fn reconcile(&mut self, report: &mut Report) -> Option<Time> {
        let first_times = self.totals.chunk_by(Total::is_of_product);
        let last_added = first_times.filter_map(|all| all.iter().filter_map(|it| it.reported.0).min()).max();
        // The lines of one checkout may be moments apart.
        let mut edited_at =
            last_added.filter(|added| self.head.0.time.is_some_and(|time| *added > time + HOUR));
        if self.totals.len() == self.products {
            return edited_at;
        }
        let mut reconciled = Vec::with_capacity(self.products);
        for reports in self.totals.chunk_by_mut(Total::is_of_product) {
            reports.sort_unstable_by_key(|total| (total.reported, total.location));
            let latest = latest_total(reports, &self.repeating_files, report);
            let time = latest.reported.0;
            if reports.iter().any(|it| it.reported.0 < time && it.figures() != latest.figures()) {
                report.note(REPLACED.into());
                edited_at = edited_at.max(time);
            }
            reconciled.push(Total { location: reports[0].location, ..latest });
        }
        self.totals = reconciled;
        edited_at
    }

    /// Returns the purchase, with its items in file order, and the rows that it came from. A large one comes as
    /// several events, of which the first stands for all the rows. An edited one comes again with the time of the edit,
    /// so that it keeps its first day and still replaces what has been reported in between.
    pub fn finish(mut self, report: &mut Report) -> Vec<(Event, SourceRows)> {
        let edited_at = self.reconcile(report);
        self.totals.sort_unstable_by_key(|total| total.location);
        self.head.0.is_paid = self.is_paid;
        let line_discounts: i128 = self.totals.iter().map(|total| total.line_discount).sum();
        let mut items: Few<Item> = self.totals.into_iter().map(Total::into_item).collect();
        let Discounts { order_discount, subtotal, .. } = self.discounts.0;
        let after_order_discount = discount::total(&items) - (i128::from(order_discount.0) - line_discounts);
        discount::apportion(&mut items, subtotal.map_or(after_order_discount, |paid| paid.0.into()));
        let mut events = Vec::with_capacity(1);
        while items.len() > limits::ITEMS_PER_EVENT {
            let last = items.drain(items.len() - limits::ITEMS_PER_EVENT..).collect();
            events.push((Event { items: last, ..self.head.0.clone() }, SourceRows::default()));
        }
        events.insert(0, (Event { items, ..self.head.0 }, self.rows));
        if edited_at.is_some() {
            let again = |(event, _): &(Event, SourceRows)| {
                (
                    Event { time: edited_at, event_id: Default::default(), ..event.clone() },
                    SourceRows::default(),
                )
            };
            events.extend(Vec::from_iter(events.iter().map(again)));
        }
        events
    }
}

/// Returns what the latest of one product's reports say, which are sorted. As an order moves on, its lines are
/// reported again. Only different figures of one moment are parts of the order.
fn latest_total(reports: &[Total], repeating_files: &[u32], report: &mut Report) -> Total {
    let mut parts = vec![&reports[0]];
    for next in &reports[1..] {
        let (time, file) = parts[parts.len() - 1].reported;
        let is_known = next.reported.0 == time
            && (next.is_repeat || parts.iter().any(|part| part.figures() == next.figures()));
        let is_whole =
            next.reported.0 > time || (next.reported.1 != file && repeating_files.contains(&next.reported.1));
        if !is_known {
            parts.retain(|_| !is_whole);
            parts.push(next);
        }
    }
    if parts.len() > 1 {
        report.note(ADDED_UP.into());
    }
    let mut sum = parts[0].clone();
    parts[1..].iter().for_each(|part| sum.add(part));
    sum
}
