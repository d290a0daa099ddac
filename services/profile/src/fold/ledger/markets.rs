//! Keeps all of an order's money in one market's currency.

use vitrine_domain::exchange::ExchangeRate;
use vitrine_domain::order::{CancelledUnits, CreditNote, Order, OrderMessage, Placed, Reversal, Sale};
use vitrine_domain::shopper::market::{InMarket, is_same, rate_of};

/// Returns whether a report, of which `sale` is a line, may add to the `lines` of a `market`. A later report that
/// names another market replaces them all.
pub fn admit(market: &mut InMarket, lines: &mut Vec<Sale>, message: &OrderMessage, sale: &Sale) -> bool {
    if !lines.is_empty() && is_same(market, &message.market) {
        if let Some((known, new)) = market.as_mut().zip(message.market.as_ref()) {
            known.currency = known.currency.or(new.currency);
            known.rate = known.rate.or(new.rate);
        }
        return true;
    }
    let replaces = |line: &Sale| {
        (sale.revised_at, sale.arrived) > (line.revised_at, line.arrived) && !sale.is_too_late_for(line.time)
    };
    let is_admitted = lines.iter().all(replaces);
    if is_admitted {
        lines.clear();
        market.clone_from(&message.market);
    }
    is_admitted
}

/// Whether a trusted caller has said which market the order is of.
pub fn is_settled(order: &Order) -> bool {
    !order.confirmed.is_empty() || order.reversals.iter().any(|reversal| reversal.credit_note.is_some())
}

/// Returns the market that the order counts in.
pub fn of(order: &Order) -> &InMarket {
    let first = order.buyers.iter().find(|buyer| !buyer.unconfirmed.is_empty());
    first.filter(|_| !is_settled(order)).map_or(&order.market, |buyer| &buyer.market)
}

/// Returns the rate from what a buyer may see of an order to the shop's currency. Without a key, that is their own
/// report.
pub fn rate_for(placed: &Placed, order: &Order) -> Option<ExchangeRate> {
    let own = order.buyers.iter().find(|buyer| buyer.link.id == placed.link && !placed.origin.is_trusted());
    rate_of(own.map_or_else(|| of(order), |buyer| &buyer.market))
}

/// Returns the message's reversals, without the amounts that are in another currency than the order's. A caller's
/// own amount is taken to be in the order's, unless the caller names another market.
pub fn reversals(order: &mut Order, message: &OrderMessage) -> Vec<Reversal> {
    if message.reversals.iter().any(|it| it.credit_note.is_some()) && !is_settled(order) {
        order.market.clone_from(&message.market);
    }
    let is_foreign = !is_same(&order.market, &message.market) && is_settled(order);
    let without_foreign_money = |reversal: &Reversal| {
        let revenue = reversal.revenue.filter(|_| message.market.is_none());
        let credit_note = reversal.credit_note.map(|note| CreditNote { revenue, cost: None, ..note });
        let cancelled = reversal.cancelled.map(|it| CancelledUnits { revenue: None, ..it });
        Reversal { revenue, credit_note, cancelled, ..*reversal }
    };
    message.reversals.iter().map(|it| if is_foreign { without_foreign_money(it) } else { *it }).collect()
}
