//! An engagement report, which HTTP can also give as CSV.

use std::collections::HashMap;

use prost::Message;
use rust_decimal::Decimal;
use vitrine_domain::spreadsheet::inert;
use vitrine_domain::{Currency, Error, Result};
use vitrine_proto::v1 as pb;

use super::{Reply, json};
use crate::convert::text;

const IMPRESSION_BANDS: [&str; 5] =
    ["impressions_1_4", "impressions_5_12", "impressions_13_24", "impressions_25_48", "impressions_49_up"];
const CLICK_BANDS: [&str; 5] = ["clicks_1_4", "clicks_5_12", "clicks_13_24", "clicks_25_48", "clicks_49_up"];

pub struct ReportReply(pub pb::GetEngagementResponse);

impl Reply for ReportReply {
    fn into_protobuf(self) -> Vec<u8> {
        self.0.encode_to_vec()
    }

    fn content_type(&self) -> &'static str {
        if self.0.csv.is_empty() { json::CONTENT_TYPE } else { "text/csv; charset=utf-8" }
    }

    fn into_json(self) -> serde_json::Result<Vec<u8>> {
        if self.0.csv.is_empty() { self.0.into_json() } else { Ok(self.0.csv.into()) }
    }
}

pub enum Amounts {
    MinorUnits,
    /// For people: amounts are decimals beside their currency, and cards have these titles.
    Decimal {
        card_titles: HashMap<String, String>,
    },
}

pub struct ReportTable {
    out: csv::Writer<Vec<u8>>,
    amounts: Amounts,
    currency: Option<Currency>,
    markets_without_rate: String,
}

impl ReportTable {
    /// Text is always quoted, so that a spreadsheet which splits at semicolons finds no new cell in it.
    pub fn new(amounts: Amounts, report: &pb::GetEngagementResponse) -> Result<Self> {
        let out = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
        let mut table = Self {
            out,
            amounts,
            currency: report.currency.parse().ok(),
            markets_without_rate: report.markets_without_rate.join(" "),
        };
        let header = table.cells("", report.totals.as_ref().unwrap_or(&pb::Engagement::default()));
        table.out.write_record(header.iter().map(|(name, _)| name.as_bytes())).map_err(Error::internal)?;
        Ok(table)
    }

    pub fn add(&mut self, report: &pb::GetEngagementResponse) -> Result<()> {
        for (list, rows) in [
            ("total", report.totals.as_slice()),
            ("product", &report.products),
            ("card", &report.cards),
            ("viewed_rarely_bought", &report.viewed_rarely_bought),
            ("selling_rarely_shown", &report.selling_rarely_shown),
        ] {
            rows.iter().try_for_each(|row| self.add_row(list, row))?;
        }
        Ok(())
    }

    pub fn add_row(&mut self, list: &str, row: &pb::Engagement) -> Result<()> {
        let cells = self.cells(list, row);
        self.out.write_record(cells.iter().map(|(_, value)| value)).map_err(Error::internal)
    }

    pub fn finish(self) -> Result<String> {
        String::from_utf8(self.out.into_inner().map_err(Error::internal)?).map_err(Error::internal)
    }

    /// Returns each cell with the name of its column.
    fn cells(&self, list: &str, row: &pb::Engagement) -> Vec<(&'static str, String)> {
        let (decimals, card_title) = match &self.amounts {
            Amounts::MinorUnits => (0, None),
            Amounts::Decimal { card_titles } => {
                (Currency::decimals(self.currency), card_titles.get(&row.card_id))
            }
        };
        let money = |minor: i64| Decimal::new(minor, decimals).to_string();
        let rate = |rate: f64| format!("{rate:.4}");
        let mut cells = vec![
            ("list", list.into()),
            ("product_id", inert(&row.product_id).into()),
            ("title", inert(card_title.unwrap_or(&row.title)).into()),
            ("card_id", row.card_id.clone()),
            ("impressions", row.impressions.to_string()),
            ("clicks", row.clicks.to_string()),
            ("views", row.views.to_string()),
            ("add_to_carts", row.add_to_carts.to_string()),
            ("orders", row.orders.to_string()),
            ("units", row.units.to_string()),
            ("revenue", money(row.revenue)),
            ("mean_position", rate(row.mean_position)),
            ("click_through", rate(row.click_through)),
            ("adds_per_view", rate(row.adds_per_view)),
            ("orders_per_view", rate(row.orders_per_view)),
            (
                "revenue_per_thousand_impressions",
                rate(row.revenue_per_thousand_impressions / 10f64.powi(decimals as i32)),
            ),
        ];
        if let Some(costed_revenue) = row.costed_revenue {
            cells
                .extend([("margin", text(row.margin.map(money))), ("costed_revenue", money(costed_revenue))]);
        }
        for (names, counts) in
            [(IMPRESSION_BANDS, &row.impressions_by_band), (CLICK_BANDS, &row.clicks_by_band)]
        {
            cells.extend(names.into_iter().zip(counts.iter().map(u64::to_string)));
        }
        cells.push(("unconfirmed_revenue", money(row.unconfirmed_revenue)));
        cells.push(("currency", text(self.currency.map(Currency::code))));
        if !self.markets_without_rate.is_empty() {
            cells.push(("markets_without_rate", inert(&self.markets_without_rate).into()));
        }
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(report: &pb::GetEngagementResponse) -> Result<String> {
        let mut table = ReportTable::new(Amounts::MinorUnits, report)?;
        table.add(report).and_then(|()| table.finish())
    }

    #[test]
    fn no_text_starts_a_formula_and_margin_has_a_column_only_where_it_is_given() {
        let titles = ["=1+1", " +SUM(A1)", "-2", "@x", "\tcmd", "Mug, \"large\""];
        let row = |title: &str| pb::Engagement {
            product_id: "=id".into(),
            title: title.into(),
            ..Default::default()
        };
        let mut report = pb::GetEngagementResponse { products: titles.map(row).into(), ..Default::default() };
        let written = table(&report).unwrap();
        let rows: Vec<_> =
            csv::Reader::from_reader(written.as_bytes()).records().map(Result::unwrap).collect();
        let read: Vec<_> = rows.iter().map(|row| &row[2]).collect();
        assert_eq!(read, ["'=1+1", "' +SUM(A1)", "'-2", "'@x", "'\tcmd", "Mug, \"large\""]);
        assert_eq!((&rows[0][1], written.contains("margin")), ("'=id", false));

        report.products.clear();
        report.totals =
            Some(pb::Engagement { margin: Some(-5), costed_revenue: Some(9), ..Default::default() });
        let written = table(&report).unwrap();
        assert!(written.contains("\"margin\"") && written.ends_with(",-5,9,0,\"\"\n"), "{written}");
    }
}
