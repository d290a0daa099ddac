//! Makes one line of two: of two reports of it, or of two parts.

use vitrine_domain::Amount;
use vitrine_domain::order::Sale;

/// A line keeps its first day, its listing and its weight in rankings, whichever figures hold.
pub fn revised(known: Sale, new: Sale) -> Sale {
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

pub fn add(sum: &mut Sale, other: Sale) {
    let plus = |a: Option<Amount>, b: Option<Amount>| Some(Amount(a?.0.saturating_add(b?.0)));
    sum.units = sum.units.saturating_add(other.units);
    sum.is_priced &= other.is_priced;
    sum.revenue = plus(sum.revenue, other.revenue).or(sum.revenue).or(other.revenue);
    sum.cost = plus(sum.cost, other.cost);
}
