//! A profile's part in a purchase, a cancellation, a refund or a return: it adds what only it knows, and passes the
//! report on to the ledger.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use foldhash::HashSet;
use vitrine_domain::order::{
    Alias, CancelledUnits, CreditNote, Link, OrderMessage, Reversal, Sale, UNCONFIRMED_UNITS, VariantSale,
    counted_time,
};
use vitrine_domain::shopper::event::{EventKind, Few, Origin};
use vitrine_domain::shopper::fact::{FactLine, Novelty};
use vitrine_domain::shopper::message::{Action, IdKind, Line};
use vitrine_domain::shopper::profile::{Entry, EventHash, Profile};
use vitrine_domain::{Amount, ProductKey, Time};

use super::action::{self, dropped};
use super::dedup::{Archive, Kind, Seen, event_hash, hash_words, line_hashes};
use super::position::LogPosition;
use super::{Effects, cart_notes, experiments, exposure, links};

pub fn apply(
    profile: &mut Profile,
    archive: &mut Archive,
    action: &Action,
    position: LogPosition,
    effects: &mut Effects,
) {
    let order = action.order.unwrap_or_else(|| stand_in_id(action, position));
    let mut message = OrderMessage {
        market: action.market.clone(),
        is_paid: action.is_paid,
        ..OrderMessage::new(order, action.kind)
    };
    message.aliases.extend(action.lines.iter().filter_map(|line| match line.id_kind {
        IdKind::Alias(name) => Some(Alias { name, product: line.product, variant: line.variant }),
        IdKind::OwnId | IdKind::Unlisted(_) => None,
    }));
    message.unlisted = action::unlisted_ids(action);
    let message = if action::precedes_erasure(profile, action) {
        without_shopper(profile, action, position, message)
    } else if action::precedes_floor(profile, action) {
        dropped("duplicate")
    } else if action.kind == EventKind::Purchase {
        purchase(profile, archive, action, position, message)
    } else if action.kind == EventKind::Unpaid {
        Some(message)
    } else {
        reversal(profile, archive, action, position, message)
    };
    message.into_iter().for_each(|message| effects.tell_ledger(message));
    links::limit(profile, effects);
}

/// Names an order that came without an id. An event id is only unique for its shopper.
fn stand_in_id(action: &Action, position: LogPosition) -> u64 {
    let shopper = u128::from_le_bytes(position.shopper.0) as u64;
    action.event.map_or(position.id(0), |event| hash_words([event, shopper]))
}

/// The shop's own word on an erased shopper's order still counts, but leads to nobody. What format 1 counted for
/// them is forgotten, so there it could count twice.
fn without_shopper(
    profile: &Profile,
    action: &Action,
    position: LogPosition,
    mut message: OrderMessage,
) -> Option<OrderMessage> {
    if !action.origin.is_trusted() || profile.seen_events.predates_ledger {
        return dropped("erased");
    }
    let id = message.order;
    message.link =
        Some(Link { id, moves: 0, shopper: None, is_trusted: true, is_enrolled: false, is_erased: true });
    if action.kind == EventKind::Purchase {
        let lines = action::summed(action.lines.iter(), &[], action, position.arrived);
        message.sales = sales(action, &lines, position.arrived);
        message.variants = variant_sales(action, position.arrived);
    } else if action.kind != EventKind::Unpaid {
        message.reversals = reversals(action, &message, position);
    }
    Some(message)
}

fn purchase(
    profile: &mut Profile,
    archive: &mut Archive,
    action: &Action,
    position: LogPosition,
    mut message: OrderMessage,
) -> Option<OrderMessage> {
    let order = NonZeroU64::new(message.order);
    let is_known = profile.orders.iter().any(|placed| placed.order == message.order);
    let seen = action::seen(profile, archive, action);
    let report = report_hash(action);
    if report.is_some_and(|report| seen.contains(report)) {
        return dropped("duplicate");
    }
    let may_be_counted = profile.seen_events.predates_ledger && !is_known;
    let new =
        action.lines.iter().filter(|line| !(may_be_counted && is_counted_in_format_1(&seen, action, line)));
    let (own, others): (Vec<Entry>, Vec<Entry>) = match is_known {
        true => profile.history.entries.iter().partition(|entry| entry.order == order),
        false => Default::default(),
    };
    let earlier = if is_known { &others } else { &profile.history.entries };
    let mut lines = action::summed(new, earlier, action, position.arrived);
    if lines.is_empty() {
        return dropped("duplicate");
    }
    if !action.origin.is_trusted() {
        lines.iter_mut().for_each(|line| line.units = line.units.min(UNCONFIRMED_UNITS));
    }
    message.sales = sales(action, &lines, position.arrived);
    message.variants = variant_sales(action, position.arrived);
    if action.measurement.is_some() {
        for sale in &mut message.sales {
            sale.context =
                sale.context.or(cart_notes::take(&mut profile.engagement, sale.product, action.time));
        }
        exposure::clear_passed_over(&mut profile.history.passed_over, action, &[]);
    }
    let enrolment = experiments::enrolment_for_order(profile, action, position.arrived);
    message.link = Some(links::place(profile, message.order, action, enrolment, position));
    action::remember(profile, archive, action, report, position.arrived);
    let in_history: HashSet<ProductKey> = own.iter().map(|entry| entry.product).collect();
    lines.retain(|line| !in_history.contains(&line.product));
    action::append_to_history(profile, action, &lines, order);
    Some(message)
}

/// Hashes all that the caller said, so that an exact repeat need not reach the ledger.
fn report_hash(action: &Action) -> Option<EventHash> {
    let name = action.order.or(action.event)?;
    let start = hash_words([action.event.unwrap_or(action.time.0 as u64), action.origin.is_trusted().into()]);
    let figures = action.lines.iter().fold(start, |hash, line| {
        hash_words([
            hash,
            name_of(line).0,
            line.quantity.into(),
            line.price.map_or(-1, |price| price.0) as u64,
        ])
    });
    let revision = action.revised_at.unwrap_or_default().0 as u64;
    let market = action.market.as_ref().map_or(0, |market| market.key());
    Some(event_hash(Kind::OrderReport, name, figures ^ revision ^ market ^ u64::from(action.is_paid) << 63))
}

/// Returns what the caller called the line's product.
fn name_of(line: &Line) -> ProductKey {
    if let IdKind::Alias(alias) = line.id_kind { alias } else { line.product }
}

fn is_counted_in_format_1(seen: &Seen, action: &Action, line: &Line) -> bool {
    let ids =
        [(Kind::Order, action.order), (Kind::UntrustedOrder, action.order), (Kind::Event, action.event)];
    ids.into_iter().flat_map(|(kind, id)| line_hashes(kind, id, line)).any(|hash| seen.contains(hash))
}

/// What the lines of one product or variant come to.
struct Totals<'a> {
    first: &'a Line,
    units: u32,
    is_priced: bool,
    revenue: Option<Amount>,
    cost: Option<Amount>,
}

/// Adds up the lines that have the same key, and leaves out those that have none.
fn totals(action: &Action, key: fn(&Line) -> Option<ProductKey>) -> BTreeMap<ProductKey, Totals<'_>> {
    let mut by_key = BTreeMap::new();
    for (key, line) in action.lines.iter().filter_map(|line| Some((key(line)?, line))) {
        let start = Totals { first: line, units: 0, is_priced: true, revenue: None, cost: Some(Amount(0)) };
        let totals = by_key.entry(key).or_insert(start);
        let room = if action.origin.is_trusted() { u32::MAX } else { UNCONFIRMED_UNITS } - totals.units;
        let units = line.quantity.min(room);
        let plus =
            |sum: Amount, each: Amount| Amount(sum.0.saturating_add(each.0.saturating_mul(units.into())));
        totals.units += units;
        totals.is_priced &= line.price.is_some();
        if let Some(each) = line.price.or(line.list_price) {
            totals.revenue = Some(plus(totals.revenue.unwrap_or_default(), each));
        }
        totals.cost = totals.cost.zip(line.cost).map(|(sum, each)| plus(sum, each));
    }
    by_key
}

fn variant_sales(action: &Action, arrived: Time) -> Vec<VariantSale> {
    let sale = |(variant, Totals { first, units, is_priced, revenue, cost })| VariantSale {
        link: None,
        product: first.product,
        variant,
        units,
        revenue,
        cost,
        is_priced,
        revised_at: action.revised_at.unwrap_or(action.time),
        arrived,
    };
    totals(action, |line| line.variant).into_iter().map(sale).collect()
}

fn sales(action: &Action, lines: &Few<FactLine>, arrived: Time) -> Vec<Sale> {
    let totals = totals(action, |line| Some(line.product));
    let sale = |FactLine { product, novelty, .. }: &FactLine| {
        let Totals { first, units, is_priced, revenue, cost } = totals[product];
        Sale {
            order: None,
            product: *product,
            time: counted_time(action.time, action.origin, arrived),
            day: action.measurement.as_ref().map(|measurement| measurement.day),
            origin: action.origin,
            verified: action.origin.is_trusted() || !matches!(first.id_kind, IdKind::Unlisted(_)),
            context: first.context,
            affects_ranking: matches!(novelty, Novelty::First | Novelty::Again),
            is_repeat: *novelty == Novelty::Again,
            is_excess: *novelty == Novelty::Excess,
            units,
            is_priced,
            revenue,
            cost,
            list_price: first.list_price,
            revised_at: action.revised_at.unwrap_or(action.time),
            arrived,
        }
    };
    lines.iter().map(sale).collect()
}

fn reversal(
    profile: &mut Profile,
    archive: &Archive,
    action: &Action,
    position: LogPosition,
    mut message: OrderMessage,
) -> Option<OrderMessage> {
    let hash = action.event.map(|event| event_hash(Kind::Event, event, action.kind as u64));
    if profile.seen_events.predates_ledger
        && hash.is_some_and(|hash| action::seen(profile, archive, action).contains(hash))
    {
        return dropped("duplicate");
    }
    // A trusted refund applies whoever it names, and so makes nobody a buyer.
    if !action.origin.is_trusted() || action.kind == EventKind::Return {
        message.link = Some(links::place(profile, message.order, action, None, position));
        profile.touched_at = profile.touched_at.max(position.arrived);
    }
    message.reversals = reversals(action, &message, position);
    Some(message)
}

fn reversals(action: &Action, message: &OrderMessage, position: LogPosition) -> Vec<Reversal> {
    let Action { kind, time, origin, .. } = *action;
    let link = message.link.filter(|_| !origin.is_trusted()).map(|link| link.id);
    // To cancel twice changes nothing. A refund's lines may come together or apart, and in a file as returns.
    let event =
        if kind == EventKind::Cancel { 0 } else { action.refund.or(action.event).unwrap_or(position.id(0)) };
    let id = |name: u64| hash_words([event, name, link.unwrap_or(0)]);
    let whole = Reversal {
        order: message.order,
        event: id(0),
        refund: event,
        link,
        product: None,
        variant: None,
        time,
        origin,
        units: Reversal::ALL_UNITS,
        revenue: None,
        is_refund: kind == EventKind::Refund,
        credit_note: None,
        cancelled: None,
    };
    let day = action.measurement.as_ref().map(|measurement| measurement.day);
    let part = |line: &Line| {
        let total =
            |each: Option<Amount>| each.map(|each| Amount(each.0.saturating_mul(line.quantity.into())));
        let name = name_of(line).0;
        let named = Reversal { event: id(name), product: Some(line.product), variant: line.variant, ..whole };
        // A file may have several rows of one refund for one product.
        let event =
            if origin == Origin::Import { id(hash_words([name, line.quantity.into()])) } else { named.event };
        let refunded = Reversal { event, units: line.quantity, revenue: total(line.price), ..named };
        let revenue = total(line.price.or(line.list_price));
        let note = CreditNote { day, revenue, cost: total(line.cost) };
        let cancelled = line.variant.map(|_| CancelledUnits { units: line.quantity, revenue });
        match kind {
            EventKind::Cancel => Reversal { cancelled, ..named },
            EventKind::Return => Reversal { credit_note: Some(note), ..refunded },
            _ => refunded,
        }
    };
    action.lines.iter().map(part).chain(action.lines.is_empty().then_some(whole)).collect()
}
