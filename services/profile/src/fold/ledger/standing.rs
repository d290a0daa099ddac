//! What an order holds now: its lines, less what has been taken back.

use foldhash::{HashMap, HashSet};
use vitrine_domain::engagement::Sold;
use vitrine_domain::order::{Buyer, KeptUnits, Order, OrderMessage, OrderState, Reversal, Sale};
use vitrine_domain::shopper::market::{InMarket, is_same, rate_of};
use vitrine_domain::{Amount, ProductKey};

use super::copies::counted_once;
use super::markets;
use super::reversals::{Reversals, share};

/// In rankings, an order line weighs at most so many units, at so many times the catalogue's price.
const RANKED_UNITS: u32 = 10;
const RANKED_PRICES: i64 = 3;

#[derive(Default)]
pub struct Standing {
    pub lines: Vec<NetLine>,
    /// The returns of products that the order lacks, which count by themselves.
    pub credit_notes: Vec<Reversal>,
    /// How many trusted refunds wait for the order, or for a product that it lacks.
    pub waiting_refunds: i32,
    /// Format 1 did not keep unconfirmed revenue apart, and took no cancelled order out of the rankings.
    pub is_of_format_1: bool,
    /// All the money is in this market's currency.
    pub market: InMarket,
}

#[derive(Clone, Copy)]
pub struct NetLine {
    pub sale: Sale,
    pub sold: Sold,
    /// What the line may weigh in rankings.
    pub capped: Sold,
}

impl NetLine {
    pub fn stands(&self) -> bool {
        self.sold.orders > 0
    }
}

impl Standing {
    pub fn of(order: &Order) -> Self {
        let reversals = counted_once(&order.reversals);
        let reversed = Reversals::of_order(order, &reversals);
        let mut lines: Vec<NetLine> = order.confirmed.iter().map(|sale| net(sale, None, &reversed)).collect();
        // Once a trusted caller has spoken, a browser only says which listing to credit.
        let is_confirmed = !lines.is_empty();
        let mut indexes: HashMap<ProductKey, usize> = HashMap::default();
        if order.buyers.iter().any(|buyer| !buyer.unconfirmed.is_empty()) {
            indexes.extend(lines.iter().map(|line| line.sale.product).zip(0..));
        }
        let unconfirmed =
            || order.buyers.iter().flat_map(|buyer| buyer.unconfirmed.iter().map(move |sale| (buyer, sale)));
        let earliest = order.confirmed.iter().min_by_key(|sale| sale.day);
        let first =
            earliest.or_else(|| unconfirmed().map(|(_, sale)| sale).min_by_key(|sale| sale.day)).copied();
        // Order ids can be guessed, so a later report without a key changes nothing on the order's day.
        let is_late = |sale: &Sale| first.is_some_and(|first| sale.is_too_late_for(first.time));
        let market = markets::of(order).clone();
        for (buyer, sale) in unconfirmed() {
            let reported = net(sale, Some(buyer.link.id), &reversed);
            let has_figures = !is_confirmed && is_same(&buyer.market, &market);
            match indexes.get(&sale.product).map(|index| &mut lines[*index]) {
                Some(_) if is_late(sale) => {}
                Some(line) => {
                    let context = line.sale.context.or(sale.context);
                    if has_figures && reported.sold.units > line.sold.units {
                        *line = reported;
                    }
                    line.sale.context = context;
                }
                None if !has_figures => {}
                None => {
                    indexes.insert(sale.product, lines.len());
                    lines.push(reported);
                }
            }
        }
        for NetLine { sale, .. } in lines.iter_mut().filter(|line| !is_late(&line.sale)) {
            let first = first.unwrap_or(*sale);
            *sale = Sale { time: first.time, day: first.day, origin: first.origin, ..*sale };
        }
        let credit_notes = credit_notes(order, &reversals, &lines);
        let waiting_refunds = waiting_refunds(&reversals, &lines);
        Self { lines, credit_notes, waiting_refunds, is_of_format_1: false, market }
    }

    /// Returns what is left of the lines that one buyer has reported without a key.
    pub fn as_reported(order: &Order, link: u64) -> Self {
        let reversed = Reversals::of_order(order, &counted_once(&order.reversals));
        let own =
            order.buyers.iter().filter(|buyer| buyer.link.id == link).flat_map(|buyer| &buyer.unconfirmed);
        Self { lines: own.map(|sale| net(sale, Some(link), &reversed)).collect(), ..Self::default() }
    }

    /// Returns what format 1 has counted of the order of an adoption.
    pub fn in_format_1(message: &OrderMessage, link: u64) -> Self {
        let reversed = Reversals::new(&message.reversals);
        let line = |sale: &Sale| {
            let line = net(sale, (!sale.origin.is_trusted()).then_some(link), &reversed);
            // There, all of a line's revenue went with its last unit.
            if line.stands() { line } else { NetLine { sold: Sold::NONE, ..line } }
        };
        Self { lines: message.sales.iter().map(line).collect(), is_of_format_1: true, ..Self::default() }
    }

    /// Returns what the order adds to an experiment's revenue in the shop's currency, unless none of it stands.
    /// Untrusted revenue is capped as in rankings.
    pub fn credit(&self) -> Option<Amount> {
        let counted = |line: &NetLine| if line.sale.origin.is_trusted() { line.sold } else { line.capped };
        let sum = self.lines.iter().map(counted).fold(Sold::default(), Sold::plus);
        (sum.orders > 0).then(|| sum.converted(rate_of(&self.market)).revenue)
    }

    /// Returns what the buyer is to be told, with a version of 0.
    pub fn state_for(&self, buyer: &Buyer, order: &Order) -> OrderState {
        let is_gone = !self.lines.iter().any(NetLine::stands);
        let is_whole = is_gone || (buyer.link.is_trusted && !order.confirmed.is_empty());
        let kept = |line: &NetLine| KeptUnits { product: line.sale.product, units: line.sold.units as u32 };
        // A stranger who guesses the id must not learn which of their products the order lacks.
        let own: HashSet<ProductKey> = buyer.unconfirmed.iter().map(|sale| sale.product).collect();
        let is_told =
            |line: &&NetLine| if is_whole { line.stands() } else { own.contains(&line.sale.product) };
        let mut lines: Vec<KeptUnits> = self.lines.iter().filter(is_told).map(kept).collect();
        if !is_whole && lines.len() < own.len() {
            let ordered: HashSet<ProductKey> = lines.iter().map(|line| line.product).collect();
            let lacking = buyer.unconfirmed.iter().filter(|sale| !ordered.contains(&sale.product));
            lines.extend(lacking.map(|sale| KeptUnits { product: sale.product, units: sale.units }));
        }
        let is_credited = self.credited(order).is_some_and(|credited| credited.link.id == buyer.link.id);
        OrderState {
            link: buyer.link.id,
            version: 0,
            time: self.lines.first().map(|line| line.sale.time).unwrap_or_default(),
            lines: lines.into_iter().collect(),
            is_whole,
            credit: is_credited.then(|| self.credit()).flatten(),
        }
    }

    /// An order counts for one buyer in an experiment. To guess its id is not enough for that.
    fn credited<'a>(&self, order: &'a Order) -> Option<&'a Buyer> {
        let enrolled = || order.buyers.iter().filter(|buyer| buyer.link.is_enrolled);
        enrolled().find(|buyer| buyer.link.is_trusted).or_else(|| {
            let times: HashMap<_, _> =
                self.lines.iter().map(|line| (line.sale.product, line.sale.time)).collect();
            let agrees =
                |sale: &Sale| times.get(&sale.product).is_some_and(|time| !sale.is_too_late_for(*time));
            enrolled().find(|buyer| buyer.unconfirmed.iter().any(agrees))
        })
    }
}

fn credit_notes(order: &Order, reversals: &[Reversal], lines: &[NetLine]) -> Vec<Reversal> {
    let mut notes: Vec<Reversal> = reversals.iter().filter(|it| it.credit_note.is_some()).copied().collect();
    if !notes.is_empty() {
        let ordered =
            lines.iter().filter(|line| line.sale.origin.is_trusted()).map(|line| Some(line.sale.product));
        let cancelled = reversals.iter().filter(|it| it.link.is_none() && it.units == Reversal::ALL_UNITS);
        let is_cancelled = cancelled.clone().next().is_some();
        let settled: HashSet<Option<ProductKey>> = ordered.chain(cancelled.map(|it| it.product)).collect();
        // An order's discount line is a credit note too, and goes with the order.
        let is_void = (is_cancelled || order.has_failed()) && !lines.iter().any(NetLine::stands);
        notes.retain(|note| !is_void && !settled.contains(&note.product) && !settled.contains(&None));
    }
    notes
}

/// A cancellation alone is not counted, since exports list orders that were cancelled before Vitrine heard of them.
fn waiting_refunds(reversals: &[Reversal], lines: &[NetLine]) -> i32 {
    let mut refunds = reversals.iter().filter(|it| it.is_refund && it.link.is_none()).peekable();
    if refunds.peek().is_none() {
        return 0;
    }
    let ordered: HashSet<_> = lines.iter().flat_map(|line| [None, Some(line.sale.product)]).collect();
    // The lines of one refund share its time.
    refunds.filter(|it| !ordered.contains(&it.product)).map(|it| it.time).collect::<HashSet<_>>().len() as i32
}

/// Returns what is left of a sale after the trusted reversals, and after those of its own `link`.
fn net(sale: &Sale, link: Option<u64>, reversals: &Reversals) -> NetLine {
    let reversed = reversals.of_sale(sale, link);
    let units = sale.units.saturating_sub(reversed.units);
    // An unconfirmed or unpriced line is at the catalogue's price, so what a refund leaves of it would mean nothing.
    if reversed.unpriced_units.saturating_add(reversed.valued_units) >= sale.units
        || (units == 0 && !sale.is_priced)
    {
        return NetLine { sale: *sale, sold: Sold::NONE, capped: Sold::NONE };
    }
    let unrefunded = |paid: Amount| {
        let left = share(paid, sale.units - reversed.unpriced_units, sale.units).0 - reversed.revenue;
        // A refund takes back no more than was paid, but a credit note counts in full, as in the shop's books.
        Amount(left.max((paid.0 - reversed.credited).min(0)))
    };
    let revenue = sale.revenue.map(unrefunded);
    if units == 0 {
        let sold = Sold { orders: 0, ..Sold::line(0, revenue, sale.cost.map(|_| Amount(0))) };
        return NetLine { sale: *sale, sold, capped: Sold::NONE };
    }
    let cost = sale
        .cost
        .map(|cost| share(Amount(cost.0 - reversed.cost), units, sale.units - reversed.costed_units));
    let ranked = units.min(RANKED_UNITS);
    let most = sale
        .list_price
        .filter(|price| price.0 > 0)
        .map_or(i64::MAX, |price| price.0 * RANKED_PRICES * i64::from(ranked));
    let capped_revenue = revenue.map(|revenue| share(revenue, ranked, units).min(Amount(most)));
    NetLine {
        sale: *sale,
        sold: Sold::line(units, revenue, cost),
        capped: Sold::line(ranked, capped_revenue, cost.map(|cost| share(cost, ranked, units))),
    }
}
