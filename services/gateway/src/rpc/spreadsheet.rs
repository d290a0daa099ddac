//! A whole engagement report as one CSV file, for people.

use std::collections::HashMap;

use vitrine_domain::page::titles::Titles;
use vitrine_domain::{Result, ShopId, limits};
use vitrine_engagement::report::{Cursor, Query};

use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::engagement::CounterWriter;
use crate::transport::{Amounts, ReportReply, ReportTable};

pub async fn report(call: &Call, shop: &ShopId, query: Query) -> Result<ReportReply> {
    let page = async |after| {
        let paged = Query { limit: limits::REPORT_ROWS, after, ..query.clone() };
        let mut report = ask!(call, ranking.report(shop, paged)).await?;
        let next = report.next.take();
        let writer = CounterWriter { currency: report.currency, with_margin: call.caller.sees_cost() };
        Result::<_>::Ok((writer.report(&query.context, report), next))
    };
    let (mut first, mut next) = page(Cursor::default()).await?;
    let titles = if first.cards.is_empty() { HashMap::new() } else { card_titles(call, shop).await? };
    let mut table = ReportTable::new(Amounts::Decimal { card_titles: titles }, &first)?;
    let mut rest = first.totals.clone().unwrap_or_default();
    table.add(&first)?;
    subtract(&mut rest, &first);
    while let Some(after) = next {
        let mut later;
        (later, next) = page(after).await?;
        later.totals = None;
        table.add(&later)?;
        subtract(&mut rest, &later);
    }
    if [rest.orders, rest.units, rest.revenue] != [0; 3]
        || [rest.impressions, rest.views, rest.add_to_carts] != [0; 3]
    {
        table.add_row("other", &rest)?;
    }
    first.csv = table.finish()?;
    let lists = [&mut first.products, &mut first.cards, &mut first.viewed_rarely_bought];
    lists.into_iter().chain([&mut first.selling_rarely_shown]).for_each(Vec::clear);
    Ok(ReportReply(first))
}

/// Takes a page's products and cards off the totals. What is left in the end is of products that the catalogue lacks.
fn subtract(totals: &mut pb::Engagement, page: &pb::GetEngagementResponse) {
    let bands = |all: &[u64], part: &[u64]| all.iter().zip(part).map(|(a, b)| a.saturating_sub(*b)).collect();
    let known = |all: Option<i64>, part: Option<i64>| Some(all? - part.unwrap_or(0));
    for row in page.products.iter().chain(&page.cards) {
        *totals = pb::Engagement {
            impressions: totals.impressions.saturating_sub(row.impressions),
            clicks: totals.clicks.saturating_sub(row.clicks),
            views: totals.views.saturating_sub(row.views),
            add_to_carts: totals.add_to_carts.saturating_sub(row.add_to_carts),
            orders: totals.orders - row.orders,
            units: totals.units - row.units,
            revenue: totals.revenue - row.revenue,
            unconfirmed_revenue: totals.unconfirmed_revenue - row.unconfirmed_revenue,
            margin: known(totals.margin, row.margin),
            costed_revenue: known(totals.costed_revenue, row.costed_revenue),
            impressions_by_band: bands(&totals.impressions_by_band, &row.impressions_by_band),
            clicks_by_band: bands(&totals.clicks_by_band, &row.clicks_by_band),
            ..pb::Engagement::default()
        };
    }
    totals.margin = totals.margin.filter(|margin| *margin != 0 || totals.costed_revenue != Some(0));
}

/// Returns the title of each card that the shop has now, by its id.
async fn card_titles(call: &Call, shop: &ShopId) -> Result<HashMap<String, String>> {
    let shelf = ask!(call, cards.shelf(shop, None)).await?.unwrap_or_default();
    let settings = call.directory().shop(shop)?;
    let resolved = call.directory().resolved_document(shop).unwrap_or_default();
    let titles = Titles::new(&settings, Some(&resolved.wording), &shelf.language, "");
    let collections =
        shelf.cards.iter().map(|card| (card.id, titles.themed(&shelf.theme_of(card).theme, &card.label)));
    let articles = shelf.articles.cards.iter().map(|article| (article.id, article.title.clone()));
    Ok(collections.chain(articles).map(|(id, title)| (id.to_string(), title)).collect())
}
