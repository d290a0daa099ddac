//! The engagement table of exports: a row for each market, day, context and product or card.

use vitrine_api::export::{ExportPage, ExportQuery, PAGE_ROWS, Row, cell};
use vitrine_catalog::Catalog;
use vitrine_domain::engagement::{Day, Sold};
use vitrine_domain::{Currency, Result, ShopId, Subject};
use vitrine_engagement::overview::CounterPage;
use vitrine_engagement::report::days_between;
use vitrine_engagement::{CounterRow, RowCursor};

use crate::RankingService;

/// A page of a large day reads the day up to itself, so these pages are longer than others.
const ROWS: usize = 4 * PAGE_ROWS;

impl RankingService {
    /// A refund changes the day of its order, so the last page's cursor leads back to the start.
    pub(crate) async fn export_counters(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
        let start = match query.cursor[..] {
            [] => None,
            [market, day, kind, length, hash, batch] => Some((
                market,
                RowCursor { day: Day(day as i32), context: [kind, length, hash], batch: batch as usize },
            )),
            _ => return Err(ExportQuery::bad_cursor()),
        };
        self.0.catalogs.catch_up().await?;
        self.read(shop, move |engagement, _, catalog| {
            let days = days_between(query.from, query.to);
            let of_shop = catalog.read().table.currency;
            let CounterPage { market, currency, rows, next } =
                engagement.rows(query.market.as_deref(), days, start, ROWS, of_shop);
            let words = |(market, RowCursor { day, context: [kind, length, hash], batch })| {
                vec![market, day.0 as u64, kind, length, hash, batch as u64]
            };
            ExportPage {
                rows: rows
                    .into_iter()
                    .map(|counters| row(counters, market, currency, &catalog.read()))
                    .collect(),
                cursor: next.map(words).unwrap_or_default(),
                is_last: next.is_none(),
            }
        })
        .await
    }
}

fn row(
    CounterRow { days, context, name, subject, counter }: CounterRow,
    market: &str,
    currency: Option<Currency>,
    catalog: &Catalog,
) -> Row {
    let [product_id, card_id] = match subject {
        Subject::Product(key) => [
            catalog.resolve(key).map_or_else(|| key.placeholder(), |(_, entry)| entry.id().into()),
            String::new(),
        ],
        Subject::Card(card) => [String::new(), card.to_string()],
    };
    Row::from([
        days.start().to_string(),
        days.end().to_string(),
        cell(name),
        cell(context),
        product_id,
        card_id,
        counter.all_impressions().to_string(),
        counter.all_clicks().to_string(),
        counter.views.to_string(),
        counter.adds.to_string(),
        counter.sold.orders.to_string(),
        counter.sold.units.to_string(),
        counter.sold.revenue.to_string(),
        counter.unconfirmed_revenue.to_string(),
        cell(currency.map(Currency::code)),
        market.into(),
        cell(counter.sold.known_margin().filter(|_| counter.sold != Sold::NONE)),
    ])
}
