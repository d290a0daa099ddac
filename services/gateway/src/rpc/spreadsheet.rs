//! A whole engagement report as one CSV file, for people.

use std::collections::HashMap;

use vitrine_domain::page::titles::Titles;
use vitrine_domain::{Result, ShopId, limits};
use vitrine_engagement::report::{Cursor, Query};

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
    table.add(&first)?;
    while let Some(after) = next {
        let mut later;
        (later, next) = page(after).await?;
        later.totals = None;
        table.add(&later)?;
    }
    first.csv = table.finish()?;
    let lists = [&mut first.products, &mut first.cards, &mut first.viewed_rarely_bought];
    lists.into_iter().chain([&mut first.selling_rarely_shown]).for_each(Vec::clear);
    Ok(ReportReply(first))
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
