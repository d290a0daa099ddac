//! The facts that take rankings and reports from what an order held to what it holds now.

use std::collections::BTreeMap;

use vitrine_domain::engagement::{Increment, IncrementKind, Increments, Sold};
use vitrine_domain::order::{Order, OrderMessage, Reversal, Sale};
use vitrine_domain::shopper::event::{Few, Origin};
use vitrine_domain::shopper::fact::{Fact, FactLine, Novelty};
use vitrine_domain::shopper::market::rate_of;
use vitrine_domain::{Subject, Time};

use super::standing::{NetLine, Standing};

/// What popularity and relations take of an order.
#[derive(PartialEq)]
struct Basket {
    time: Time,
    origin: Origin,
    lines: Few<FactLine>,
}

/// `counted` has what the counts now hold of the order.
pub fn difference(
    counted: [Option<Standing>; 2],
    after: &Standing,
    order: &Order,
    message: &OrderMessage,
) -> Vec<Fact> {
    let mut facts = Vec::new();
    let counted = counted.map(|mut standing| {
        // A fact is of one market, so an order that has moved is first taken out of the old one.
        if let Some(old) = standing.take_if(|old| old.market != after.market) {
            let gone = Standing { market: old.market.clone(), ..Standing::default() };
            facts.extend(within_market([Some(old), None], &gone, order, message));
        }
        standing
    });
    facts.extend(within_market(counted, after, order, message));
    facts
}

fn within_market(
    counted: [Option<Standing>; 2],
    after: &Standing,
    order: &Order,
    message: &OrderMessage,
) -> Vec<Fact> {
    let counted = || counted.iter().flatten();
    let fact = |time, origin: Origin| {
        let buyers = || order.buyers.iter().map(|buyer| buyer.link);
        let link = buyers().find(|link| link.is_trusted == origin.is_trusted()).or_else(|| buyers().next());
        Fact {
            shopper: link.and_then(|link| link.shopper),
            is_erased: link.is_some_and(|link| link.is_erased),
            order: Some(message.order),
            unlisted: message.unlisted.clone(),
            increments: Increments { market: after.market.clone(), ..Increments::default() },
            ..Fact::new(message.kind, time, origin)
        }
    };
    let mut new_basket = basket(after);
    let mut facts = Vec::new();
    for old in counted().filter_map(basket) {
        if new_basket.take_if(|new| *new == old).is_none() {
            facts.push(Fact { lines: old.lines, is_retraction: true, ..fact(old.time, old.origin) });
        }
    }
    facts.extend(new_basket.map(|new| Fact { lines: new.lines, ..fact(new.time, new.origin) }));
    for change in changes(counted().flat_map(increments), increments(after)) {
        // Exports give a browser's lines and the shop's to their own shoppers.
        let is_alike = |fact: &Fact| fact.origin.is_trusted() == change.origin.is_trusted();
        let index = facts.iter().rposition(is_alike).unwrap_or_else(|| {
            facts.push(fact(change.time, change.origin));
            facts.len() - 1
        });
        facts[index].increments.lines.push(change);
    }
    let waiting_refunds = after.waiting_refunds - counted().map(|it| it.waiting_refunds).sum::<i32>();
    if waiting_refunds != 0 {
        if facts.is_empty() {
            // The time of a refund that waits must not move the rankings' windows.
            facts.push(fact(Time(0), Origin::Trusted));
        }
        facts[0].increments.waiting_refunds = waiting_refunds;
    }
    facts
}

fn basket(standing: &Standing) -> Option<Basket> {
    let line = |NetLine { sale, .. }: &NetLine| {
        let novelty = match *sale {
            Sale { is_excess: true, .. } => Novelty::Excess,
            Sale { affects_ranking: false, .. } => Novelty::SameDay,
            Sale { is_repeat: true, .. } => Novelty::Again,
            _ => Novelty::First,
        };
        // Rankings count shoppers, so a change of units is no change to the basket.
        FactLine { product: sale.product, units: 1, novelty }
    };
    let mut counted =
        standing.lines.iter().filter(|line| line.stands() || standing.is_of_format_1).peekable();
    let Sale { time, origin, .. } = counted.peek()?.sale;
    Some(Basket { time, origin, lines: counted.map(line).collect() })
}

fn increments(standing: &Standing) -> impl Iterator<Item = Increment> {
    let first_ranked = standing.lines.iter().position(|line| line.stands() && !line.sale.is_excess);
    let of_line = move |(index, &NetLine { sale, sold, capped }): (usize, &NetLine)| {
        Some(Increment {
            time: sale.time,
            day: sale.day.filter(|_| sold != Sold::NONE)?,
            origin: sale.origin,
            subject: Subject::Product(sale.product),
            verified: sale.verified,
            context: sale.context,
            kind: IncrementKind::Sale {
                sold,
                capped: capped.converted(rate_of(&standing.market)),
                checkouts: (first_ranked == Some(index)).into(),
            },
            affects_ranking: sale.affects_ranking,
            is_unconfirmed: !sale.origin.is_trusted() && !standing.is_of_format_1,
        })
    };
    standing
        .lines
        .iter()
        .enumerate()
        .filter_map(of_line)
        .chain(standing.credit_notes.iter().filter_map(of_note))
}

fn of_note(reversal: &Reversal) -> Option<Increment> {
    let note = reversal.credit_note?;
    let sold =
        Sold { orders: 0, ..Sold::default().minus(Sold::line(reversal.units, note.revenue, note.cost)) };
    Some(Increment {
        time: reversal.time,
        day: note.day?,
        // A credit note is no sign that the shop sends its orders as they come.
        origin: Origin::Import,
        subject: Subject::Product(reversal.product?),
        verified: true,
        context: None,
        kind: IncrementKind::Sale { sold, capped: Sold::default(), checkouts: 0 },
        affects_ranking: false,
        is_unconfirmed: false,
    })
}

/// Returns one increment for each counter that differs.
fn changes(
    before: impl Iterator<Item = Increment>,
    after: impl Iterator<Item = Increment>,
) -> Vec<Increment> {
    let mut before = before.peekable();
    if before.peek().is_none() {
        return after.collect();
    }
    const NOTHING: IncrementKind = IncrementKind::Sale { sold: Sold::NONE, capped: Sold::NONE, checkouts: 0 };
    let mut sums = BTreeMap::new();
    for (increment, sign) in before.map(|it| (it, -1)).chain(after.map(|it| (it, 1))) {
        let Increment {
            time,
            day,
            origin,
            subject,
            verified,
            context,
            kind,
            affects_ranking,
            is_unconfirmed,
        } = increment;
        let counter = (time, day, origin, subject, verified, context, affects_ranking, is_unconfirmed);
        let sum = sums.entry(counter).or_insert(Increment { kind: NOTHING, ..increment });
        if let (
            IncrementKind::Sale { sold: sum_sold, capped: sum_capped, checkouts: sum_checkouts },
            IncrementKind::Sale { sold, capped, checkouts },
        ) = (&mut sum.kind, kind)
        {
            let join = if sign < 0 { Sold::minus } else { Sold::plus };
            *sum_sold = join(*sum_sold, sold);
            *sum_capped = join(*sum_capped, capped);
            *sum_checkouts += sign * checkouts;
        }
    }
    sums.into_values().filter(|sum| sum.kind != NOTHING).collect()
}
