//! Orders: crediting them to a listing, capping their weight, and taking them back.

use foldhash::{HashMap, HashSet};
use vitrine_domain::engagement::{
    CartNote, EngagementState, Increment, IncrementKind, KEPT_DAYS, Reversal, Sale, Sold,
};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::fact::{FactLine, Novelty};
use vitrine_domain::shopper::message::{Action, Line};
use vitrine_domain::time::{DAY, days};
use vitrine_domain::{Amount, ProductKey, Subject, Time};

use super::measured_action::MeasuredAction;

const MAX_CART_NOTES: usize = 20;
/// A profile keeps at most this many sales, and as many reversals.
const MAX_LINES: usize = 1_000;
/// In rankings, an order line weighs at most so many units, at so many times the catalogue's price.
const RANKED_UNITS: u32 = 10;
const RANKED_PRICES: i64 = 3;

pub fn record_adds(engagement: &mut EngagementState, measured: &MeasuredAction, lines: &[FactLine]) {
    let Some(context) = measured.context else { return };
    for line in lines {
        add_cart_note(engagement, CartNote { product: line.product, context, time: measured.action.time });
    }
}

/// Adds a cart note. Only the latest one for each product is kept.
pub fn add_cart_note(EngagementState { cart_notes, .. }: &mut EngagementState, new: CartNote) {
    cart_notes.retain(|note| note.product != new.product || note.time > new.time);
    if cart_notes.iter().all(|note| note.product != new.product) {
        cart_notes.insert(cart_notes.partition_point(|note| note.time <= new.time), new);
        cart_notes.drain(..cart_notes.len().saturating_sub(MAX_CART_NOTES));
    }
}

pub fn place_order(
    engagement: &mut EngagementState,
    measured: &MeasuredAction,
    lines: &[FactLine],
) -> Vec<Increment> {
    let Action { order, time, origin, .. } = *measured.action;
    drop_closed(engagement, time);
    revise(engagement, order, |engagement| {
        for line in lines {
            let sale = Sale {
                order,
                product: line.product,
                time,
                day: measured.measurement.day,
                origin,
                verified: origin.is_trusted() || measured.is_listed(line.product),
                context: None,
                affects_ranking: line.novelty != Novelty::SameDay,
                units: line.units,
                revenue: line.revenue,
                cost: line.cost,
                list_price: measured.line_of(line.product).and_then(|line| line.list_price),
            };
            if line.novelty == Novelty::Confirmed {
                confirm(engagement, sale);
            } else {
                let note = engagement
                    .cart_notes
                    .extract_if(.., |note| note.product == sale.product && note.time <= time)
                    .next();
                let context = note.filter(|note| time.since(note.time) <= DAY).map(|note| note.context);
                engagement.sales.push(Sale { context, ..sale });
            }
        }
    })
}

/// The shop's own figures replace those that a browser reported.
fn confirm(engagement: &mut EngagementState, sale: Sale) {
    if let Some(known) =
        engagement.sales.iter_mut().find(|it| (it.order, it.product) == (sale.order, sale.product))
    {
        *known = Sale { context: known.context, affects_ranking: known.affects_ranking, ..sale };
    }
}

pub fn reverse_order(engagement: &mut EngagementState, action: &Action) -> Vec<Increment> {
    let Action { order: Some(order), time, origin, kind, .. } = *action else { return Vec::new() };
    let whole = Reversal { order, product: None, time, origin, units: u32::MAX, revenue: None };
    let part = |line: &Line| {
        let product = Some(line.product);
        let revenue = line.price.map(|each| Amount(each.0.saturating_mul(line.quantity.into())));
        if kind == EventKind::Cancel {
            Reversal { product, ..whole }
        } else {
            Reversal { product, units: line.quantity, revenue, ..whole }
        }
    };
    revise(engagement, Some(order), |engagement| {
        engagement
            .reversals
            .extend(action.lines.iter().map(part).chain(action.lines.is_empty().then_some(whole)));
    })
}

/// Applies `change`, and returns the increments that take the counters from the old order to the new. The
/// change may add lines at the end, but must remove none.
fn revise(
    engagement: &mut EngagementState,
    order: Option<u64>,
    change: impl FnOnce(&mut EngagementState),
) -> Vec<Increment> {
    let before = net_lines(engagement, order);
    change(engagement);
    let mut increments = Vec::new();
    for (line, after) in net_lines(engagement, order).into_iter().enumerate() {
        if before.get(line) != Some(&after) {
            increments.extend(before.get(line).map(negated).into_iter().chain([after]));
        }
    }
    trim(engagement);
    increments
}

fn negated(increment: &Increment) -> Increment {
    let IncrementKind::Sale { sold, capped, checkouts } = increment.kind else { return *increment };
    let [sold, capped] = [sold, capped].map(|sold| Sold::default().minus(sold));
    Increment { kind: IncrementKind::Sale { sold, capped, checkouts: -checkouts }, ..*increment }
}

/// The sum of some reversals.
#[derive(Clone, Copy, Default)]
struct Reversed {
    units: u32,
    unpriced_units: u32,
    revenue: i64,
}

impl Reversed {
    fn plus(self, other: Self) -> Self {
        Self {
            units: self.units.saturating_add(other.units),
            unpriced_units: self.unpriced_units.saturating_add(other.unpriced_units),
            revenue: self.revenue.saturating_add(other.revenue),
        }
    }
}

/// Returns an increment for what is left of each line of an order, after its reversals.
pub fn net_lines(engagement: &EngagementState, order: Option<u64>) -> Vec<Increment> {
    let mut reversed_by_key: HashMap<(Option<ProductKey>, bool), Reversed> = HashMap::default();
    for Reversal { product, origin, units, revenue, .. } in
        engagement.reversals.iter().filter(|it| Some(it.order) == order)
    {
        let unpriced_units = if revenue.is_none() { *units } else { 0 };
        let reversed = reversed_by_key.entry((*product, origin.is_trusted())).or_default();
        *reversed =
            reversed.plus(Reversed { units: *units, unpriced_units, revenue: revenue.unwrap_or_default().0 });
    }
    let mut is_counted = false;
    let increment = |sale: &Sale| {
        // An untrusted caller cannot reverse a trusted sale.
        let keys = [true, false].into_iter().filter(|is_trusted| *is_trusted || !sale.origin.is_trusted());
        let keys = keys.flat_map(|is_trusted| [(None, is_trusted), (Some(sale.product), is_trusted)]);
        let (sold, capped) = net_of_reversals(
            sale,
            keys.filter_map(|key| reversed_by_key.get(&key).copied())
                .fold(Reversed::default(), Reversed::plus),
        );
        let checkouts = i8::from(sold.orders > 0 && !std::mem::replace(&mut is_counted, true));
        let Sale { time, day, origin, verified, context, affects_ranking, .. } = *sale;
        let subject = Subject::Product(sale.product);
        let kind = IncrementKind::Sale { sold, capped, checkouts };
        Increment { time, day, origin, subject, verified, context, kind, affects_ranking }
    };
    engagement.sales.iter().filter(|sale| sale.order == order).map(increment).collect()
}

/// Returns what is left of a sale after its reversals, both in full and capped for rankings.
fn net_of_reversals(sale: &Sale, reversed: Reversed) -> (Sold, Sold) {
    let units = sale.units.saturating_sub(reversed.units);
    if units == 0 {
        return Default::default();
    }
    let unrefunded = |paid| {
        Amount((share(paid, sale.units - reversed.unpriced_units, sale.units).0 - reversed.revenue).max(0))
    };
    let revenue = sale.revenue.map(unrefunded);
    let cost = sale.cost.map(|cost| share(cost, units, sale.units));
    let ranked = units.min(RANKED_UNITS);
    let most = sale
        .list_price
        .filter(|price| price.0 > 0)
        .map_or(i64::MAX, |price| price.0 * RANKED_PRICES * i64::from(ranked));
    let capped_revenue = revenue.map(|revenue| share(revenue, ranked, units).min(Amount(most)));
    (
        Sold::line(units, revenue, cost),
        Sold::line(ranked, capped_revenue, cost.map(|cost| share(cost, ranked, units))),
    )
}

fn share(amount: Amount, part: u32, whole: u32) -> Amount {
    Amount((i128::from(amount.0) * i128::from(part) / i128::from(whole)) as i64)
}

/// Trims sales and reversals to their limits. An order without an id cannot be named again, so it is not
/// kept.
pub fn trim(engagement: &mut EngagementState) {
    engagement.sales.retain(|sale| sale.order.is_some());
    let excess = |count: usize| count.saturating_sub(MAX_LINES);
    let of_sales = engagement.sales[..excess(engagement.sales.len())].iter().filter_map(|sale| sale.order);
    let of_reversals = engagement.reversals[..excess(engagement.reversals.len())].iter().map(|it| it.order);
    drop_orders(engagement, of_sales.chain(of_reversals).collect());
}

/// Drops the orders whose day the counters no longer hold.
pub fn drop_closed(engagement: &mut EngagementState, now: Time) {
    let is_closed = |time| now.since(time) > days(KEPT_DAYS as u64);
    let of_sales = engagement.sales.iter().filter(|sale| is_closed(sale.time)).filter_map(|sale| sale.order);
    let of_reversals = engagement.reversals.iter().filter(|it| is_closed(it.time)).map(|it| it.order);
    drop_orders(engagement, of_sales.chain(of_reversals).collect());
}

/// Drops whole orders, or a later reversal could take back a part of one twice.
fn drop_orders(engagement: &mut EngagementState, orders: HashSet<u64>) {
    if !orders.is_empty() {
        engagement.sales.retain(|sale| sale.order.is_some_and(|order| !orders.contains(&order)));
        engagement.reversals.retain(|reversal| !orders.contains(&reversal.order));
    }
}
