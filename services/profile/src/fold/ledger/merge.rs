//! Adds a message to an order's record. A message that comes again changes nothing.

use foldhash::{HashMap, HashSet};
use vitrine_domain::order::{Alias, Buyer, Link, Order, OrderMessage, Reversal, Sale};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::{Amount, ProductKey, limits};

use super::{markets, variants};

// Together these limits keep a record under the profile store's 1 MiB.
/// An order has at most this many trusted buyers, and as many others.
const MAX_BUYERS: usize = 8;
const MAX_UNCONFIRMED_PRODUCTS: usize = 250;
const MAX_REVERSALS: usize = limits::PRODUCTS_PER_ORDER;
/// The most lines that one buyer may take back without a key.
const MAX_UNTRUSTED_REVERSALS: usize = 50;

pub fn take(order: &mut Order, message: &OrderMessage) {
    order.same_as = order.same_as.or(message.same_as);
    rename(order, &message.aliases);
    let buyer = message.link.and_then(|link| take_link(&mut order.buyers, link));
    let of_origin =
        |is_trusted| message.sales.iter().filter(move |sale| sale.origin.is_trusted() == is_trusted);
    order.is_unpaid |= message.kind == EventKind::Unpaid;
    order.is_paid |= message.is_paid;
    if of_origin(true)
        .next()
        .is_some_and(|sale| markets::admit(&mut order.market, &mut order.confirmed, message, sale))
    {
        take_sales(&mut order.confirmed, of_origin(true), limits::PRODUCTS_PER_ORDER);
        variants::take(&mut order.variants, None, &order.confirmed, message);
    }
    if let Some(buyer) = buyer {
        buyer.is_adopted |= message.is_adoption;
        let Buyer { link, market, unconfirmed, .. } = buyer;
        if of_origin(false).next().is_some_and(|sale| markets::admit(market, unconfirmed, message, sale)) {
            take_sales(unconfirmed, of_origin(false), MAX_UNCONFIRMED_PRODUCTS);
            variants::take(&mut order.variants, Some(link.id), unconfirmed, message);
        }
    }
    let reversals = markets::reversals(order, message);
    take_reversals(order, &reversals);
}

fn take_link(buyers: &mut Vec<Buyer>, link: Link) -> Option<&mut Buyer> {
    let Some(index) = buyers.iter().position(|buyer| buyer.link.id == link.id) else {
        if buyers.iter().filter(|buyer| buyer.link.is_trusted == link.is_trusted).count() >= MAX_BUYERS {
            return None;
        }
        buyers.push(Buyer { link, unconfirmed: Vec::new(), is_adopted: false, market: None });
        return buyers.last_mut();
    };
    let known = &mut buyers[index].link;
    *known = Link {
        is_trusted: known.is_trusted || link.is_trusted,
        is_enrolled: known.is_enrolled || link.is_enrolled,
        ..if link.moves > known.moves { link } else { *known }
    };
    Some(&mut buyers[index])
}

fn take_sales<'a>(lines: &mut Vec<Sale>, reported: impl Iterator<Item = &'a Sale>, limit: usize) {
    let indexes: HashMap<ProductKey, usize> = lines.iter().map(|line| line.product).zip(0..).collect();
    for sale in reported {
        match indexes.get(&sale.product) {
            Some(index) if sale.is_too_late_for(lines[*index].time) => {}
            Some(index) => lines[*index] = revised(lines[*index], *sale),
            None if lines.len() < limit => lines.push(*sale),
            None => over_limit(),
        }
    }
}

fn over_limit() {
    metrics::counter!("vitrine_order_lines_dropped_total").increment(1);
}

/// A line keeps its first day, its listing and its weight in rankings, whichever figures hold.
fn revised(known: Sale, new: Sale) -> Sale {
    let latest = if (new.revised_at, new.arrived) >= (known.revised_at, known.arrived) { new } else { known };
    let figures = match (known.is_priced, new.is_priced) {
        _ if known.units != new.units => latest,
        (true, true) if known.revenue != new.revenue => latest,
        (false, true) => new,
        _ if known.revenue.is_none() => new,
        // A repeat must not bring today's price or cost to an old order.
        _ => known,
    };
    let first = if new.day < known.day { new } else { known };
    Sale {
        units: figures.units,
        is_priced: figures.is_priced,
        revenue: figures.revenue,
        cost: figures.cost,
        list_price: figures.list_price,
        revised_at: latest.revised_at,
        arrived: latest.arrived,
        time: first.time,
        day: first.day,
        context: known.context.or(new.context),
        ..known
    }
}

fn take_reversals(order: &mut Order, reported: &[Reversal]) {
    if reported.is_empty() {
        return;
    }
    let known: HashSet<u64> = order.reversals.iter().map(|reversal| reversal.event).collect();
    let mut counts: HashMap<Option<u64>, usize> = HashMap::default();
    order.reversals.iter().for_each(|reversal| *counts.entry(reversal.link).or_default() += 1);
    for reversal in reported.iter().filter(|reversal| !known.contains(&reversal.event)) {
        let limit = match reversal.link {
            None => MAX_REVERSALS,
            Some(id) if order.buyers.iter().any(|buyer| buyer.link.id == id) => MAX_UNTRUSTED_REVERSALS,
            Some(_) => 0,
        };
        let count = counts.entry(reversal.link).or_default();
        *count += 1;
        if *count <= limit { order.reversals.push(*reversal) } else { over_limit() }
    }
}

/// Gives the lines that were reported before the catalogue knew their names to their products.
fn rename(order: &mut Order, aliases: &[Alias]) {
    if order.version == 0 || aliases.is_empty() {
        return;
    }
    let aliases: HashMap<_, _> = aliases.iter().map(|alias| (alias.name, alias)).collect();
    for reversal in &mut order.reversals {
        if let Some(alias) = reversal.product.and_then(|name| aliases.get(&name)) {
            reversal.product = Some(alias.product);
            reversal.variant = alias.variant;
        }
    }
    let unconfirmed = order.buyers.iter_mut().map(|buyer| (Some(buyer.link.id), &mut buyer.unconfirmed));
    for (link, lines) in unconfirmed.chain([(None, &mut order.confirmed)]) {
        let mut indexes: HashMap<ProductKey, usize> = HashMap::default();
        for mut line in std::mem::take(lines) {
            if let Some(alias) = aliases.get(&line.product) {
                line.product = alias.product;
                variants::add_renamed(&mut order.variants, link, &line, alias);
            }
            let index = *indexes.entry(line.product).or_insert(lines.len());
            match lines.get_mut(index) {
                Some(same) => add(same, line),
                None => lines.push(line),
            }
        }
    }
}

fn add(sum: &mut Sale, other: Sale) {
    let plus = |a: Option<Amount>, b: Option<Amount>| Some(Amount(a?.0.saturating_add(b?.0)));
    sum.units = sum.units.saturating_add(other.units);
    sum.revenue = plus(sum.revenue, other.revenue).or(sum.revenue).or(other.revenue);
    sum.cost = plus(sum.cost, other.cost);
}
