//! An event's market, and the catalogue's prices and costs in its currency.

use vitrine_catalog::Catalog;
use vitrine_domain::exchange::ExchangeRates;
use vitrine_domain::shopper::event::{Event, EventKind};
use vitrine_domain::shopper::market::EventMarket;
use vitrine_domain::shopper::message::{Action, IdKind};
use vitrine_domain::{Error, Result};

/// Puts an action that has been priced for the shop's own market in its event's.
pub fn place(action: &mut Action, event: &Event, catalog: &Catalog, rates: &ExchangeRates) -> Result<()> {
    let slug = event.market.as_str();
    let known = if slug.is_empty() { catalog.table.currency } else { catalog.market_currency(slug) };
    let claimed = event.currency.filter(|_| action.origin.is_trusted());
    if let Some((known, claimed)) = known.zip(claimed).filter(|(known, claimed)| known != claimed) {
        let whose =
            if slug.is_empty() { "the shop's own market".into() } else { format!("the market {slug}") };
        return Err(Error::invalid(format!(
            "the currency is {}, but {whose} sells in {}",
            claimed.code(),
            known.code()
        )));
    }
    if slug.is_empty() {
        return Ok(());
    }
    // Each market has counters of its own, so a stranger must not be able to make one up.
    if known.is_none() && !action.origin.is_trusted() {
        return Err(Error::invalid(format!("the catalogue has no market {slug}")));
    }
    let currency = known.or(claimed);
    let rate = rates.to_shop(currency, catalog.table.currency);
    let is_sold = matches!(action.kind, EventKind::Purchase | EventKind::Return);
    for line in action.lines.iter_mut().filter(|_| is_sold) {
        let variant = if let IdKind::Alias(name) = line.id_kind { name } else { line.product };
        line.list_price = catalog.market_price(slug, variant);
        line.cost = line.cost.zip(rate).map(|(cost, rate)| rate.inverse().convert(cost));
    }
    action.market = Some(EventMarket { slug: slug.into(), currency, rate }.into());
    Ok(())
}
