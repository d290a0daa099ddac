//! Engagement reports.

use vitrine_api::ranking::{ContextTotals, NamedProduct};
use vitrine_domain::engagement::{Context, ListingOrder};
use vitrine_domain::{Amount, CardId, Currency};
use vitrine_engagement::report::Report;
use vitrine_engagement::{BANDS, Counter};
use vitrine_proto::v1 as pb;

use super::{page_token, text};

/// Writes counters in one currency, with margins only for a caller who may see them.
pub struct CounterWriter {
    pub currency: Option<Currency>,
    pub with_margin: bool,
}

impl CounterWriter {
    pub fn report(&self, context: &Context, report: Report<NamedProduct>) -> pb::GetEngagementResponse {
        let product = |(NamedProduct { id, title }, counter)| pb::Engagement {
            product_id: id,
            title,
            ..self.counter(&counter)
        };
        let card = |(id, counter): (CardId, Counter)| pb::Engagement {
            card_id: id.to_string(),
            ..self.counter(&counter)
        };
        pb::GetEngagementResponse {
            context: context.to_string(),
            from: text(report.from),
            to: text(report.to),
            currency: text(self.currency.map(Currency::code)),
            totals: Some(self.counter(&report.totals)),
            products: report.products.into_iter().map(product).collect(),
            cards: report.cards.into_iter().map(card).collect(),
            viewed_rarely_bought: report.rarely_bought.into_iter().map(product).collect(),
            selling_rarely_shown: report.rarely_shown.into_iter().map(product).collect(),
            listing_order: listing_order(report.order).into(),
            recent_orders: report.recent_orders,
            csv: String::new(),
            next_page_token: report.next.as_ref().map(page_token::write).unwrap_or_default(),
            waiting_refunds: report.waiting_refunds,
            markets_without_rate: report.markets_without_rate,
        }
    }

    pub fn contexts(&self, listings: ContextTotals) -> pb::ListContextsResponse {
        let totals = |(context, counter)| pb::ContextTotals { context, totals: Some(self.counter(&counter)) };
        pb::ListContextsResponse {
            contexts: listings.contexts.into_iter().map(totals).collect(),
            markets_without_rate: listings.markets_without_rate,
            currency: text(self.currency.map(Currency::code)),
        }
    }

    pub fn counter(&self, counter: &Counter) -> pb::Engagement {
        let minor = |amount: Amount| amount.minor_units(self.currency);
        let revenue = minor(counter.sold.revenue);
        pb::Engagement {
            impressions: counter.all_impressions(),
            clicks: counter.all_clicks(),
            views: counter.views,
            add_to_carts: counter.adds,
            orders: counter.sold.orders,
            units: counter.sold.units,
            revenue,
            unconfirmed_revenue: minor(counter.unconfirmed_revenue),
            margin: counter.sold.known_margin().filter(|_| self.with_margin).map(minor),
            costed_revenue: self.with_margin.then(|| minor(counter.sold.costed_revenue)),
            impressions_by_band: counter.impressions[..BANDS].into(),
            clicks_by_band: counter.clicks[..BANDS].into(),
            position_sum: counter.position_sum,
            mean_position: counter.mean_position(),
            click_through: counter.click_through(),
            adds_per_view: counter.adds_per_view(),
            orders_per_view: counter.orders_per_view(),
            revenue_per_thousand_impressions: counter.per_impression(revenue as f64 * 1e3),
            ..pb::Engagement::default()
        }
    }
}

pub fn listing_order(order: ListingOrder) -> pb::ListingOrder {
    match order {
        ListingOrder::UnitsSold => pb::ListingOrder::UnitsSold,
        ListingOrder::Performance => pb::ListingOrder::Performance,
    }
}
