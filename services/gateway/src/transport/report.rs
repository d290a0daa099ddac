//! An engagement report, which HTTP can also give as CSV.

use prost::Message;
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

use super::{Reply, json};
use crate::convert::text;

const BANDS: [&str; 5] = ["1_4", "5_12", "13_24", "25_48", "49_up"];

pub struct ReportReply(pub pb::GetEngagementResponse);

impl ReportReply {
    pub fn new(mut report: pb::GetEngagementResponse, as_csv: bool) -> Result<Self> {
        if as_csv {
            report.csv = table(&report)?;
        }
        Ok(Self(report))
    }
}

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

/// Text is always quoted, so that a spreadsheet which splits at semicolons finds no new cell in it.
fn table(report: &pb::GetEngagementResponse) -> Result<String> {
    let mut out = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    let header = cells("", report.totals.as_ref().unwrap_or(&pb::Engagement::default()));
    out.write_record(header.iter().map(|(name, _)| name)).map_err(Error::internal)?;
    for (list, rows) in [
        ("total", report.totals.as_slice()),
        ("product", &report.products),
        ("card", &report.cards),
        ("viewed_rarely_bought", &report.viewed_rarely_bought),
        ("selling_rarely_shown", &report.selling_rarely_shown),
    ] {
        for row in rows {
            out.write_record(cells(list, row).iter().map(|(_, value)| value)).map_err(Error::internal)?;
        }
    }
    String::from_utf8(out.into_inner().map_err(Error::internal)?).map_err(Error::internal)
}

/// Each with the name of its column.
fn cells(list: &str, row: &pb::Engagement) -> Vec<(String, String)> {
    let rate = |rate: f64| format!("{rate:.4}");
    let always = [
        ("list", list.into()),
        ("product_id", inert(&row.product_id)),
        ("title", inert(&row.title)),
        ("card_id", row.card_id.clone()),
        ("impressions", row.impressions.to_string()),
        ("clicks", row.clicks.to_string()),
        ("views", row.views.to_string()),
        ("add_to_carts", row.add_to_carts.to_string()),
        ("orders", row.orders.to_string()),
        ("units", row.units.to_string()),
        ("revenue", row.revenue.to_string()),
        ("mean_position", rate(row.mean_position)),
        ("click_through", rate(row.click_through)),
        ("adds_per_view", rate(row.adds_per_view)),
        ("orders_per_view", rate(row.orders_per_view)),
        ("revenue_per_thousand_impressions", rate(row.revenue_per_thousand_impressions)),
    ];
    let of_cost = row
        .margin
        .map(|margin| [("margin", margin.to_string()), ("costed_revenue", text(row.costed_revenue))]);
    let mut cells: Vec<_> = always
        .into_iter()
        .chain(of_cost.into_iter().flatten())
        .map(|(name, value)| (name.into(), value))
        .collect();
    for (name, counts) in [("impressions", &row.impressions_by_band), ("clicks", &row.clicks_by_band)] {
        cells.extend(
            BANDS.iter().zip(counts).map(|(band, count)| (format!("{name}_{band}"), count.to_string())),
        );
    }
    cells
}

/// An apostrophe makes a spreadsheet take as text what it would run as a formula.
fn inert(text: &str) -> String {
    let starts_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula || text.starts_with(char::is_control) { format!("'{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert!(written.contains("\"margin\"") && written.ends_with(",-5,9\n"), "{written}");
    }
}
