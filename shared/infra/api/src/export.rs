//! A shop's data as tables, a page at a time.

use vitrine_domain::engagement::Day;
use vitrine_domain::shopper::market::check_market;
use vitrine_domain::{Error, Result, ShopId};

use self::ColumnType::{Boolean, Date, Decimal, Integer, Text, Timestamp};
use crate::{Deadline, Services};

/// A page ends with the record that takes it past this many rows.
pub const PAGE_ROWS: usize = 5_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Events,
    Profiles,
    Engagement,
    Experiments,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    Text,
    Integer,
    Decimal,
    Boolean,
    Date,
    Timestamp,
}

impl ColumnType {
    pub const ALL: [Self; 6] = [Text, Integer, Decimal, Boolean, Date, Timestamp];

    pub fn name(self) -> &'static str {
        match self {
            Text => "text",
            Integer => "integer",
            Decimal => "decimal",
            Boolean => "boolean",
            Date => "date",
            Timestamp => "timestamp",
        }
    }
}

impl Table {
    pub const ALL: [Self; 4] = [Self::Events, Self::Profiles, Self::Engagement, Self::Experiments];

    pub fn name(self) -> &'static str {
        match self {
            Self::Events => "events",
            Self::Profiles => "profiles",
            Self::Engagement => "engagement",
            Self::Experiments => "experiments",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let unknown = || Error::invalid("table must be events, profiles, engagement or experiments");
        Self::ALL.into_iter().find(|table| table.name() == name).ok_or_else(unknown)
    }

    /// A margin is a row's last cell, so that it can be cut off for a caller who may not see it.
    pub fn columns(self, with_margin: bool) -> &'static [(&'static str, ColumnType)] {
        match self.all_columns() {
            [rest @ .., ("margin", _)] if !with_margin => rest,
            all => all,
        }
    }

    fn all_columns(self) -> &'static [(&'static str, ColumnType)] {
        match self {
            Self::Events => &[
                ("timestamp", Timestamp),
                ("day", Date),
                ("type", Text),
                ("shopper", Text),
                ("product_id", Text),
                ("card_id", Text),
                ("quantity", Integer),
                ("orders", Integer),
                ("revenue", Decimal),
                ("currency", Text),
                ("order", Text),
                ("trusted", Boolean),
                ("listing", Text),
                ("listing_id", Text),
                ("row", Integer),
                ("position", Integer),
                ("arrived_at", Timestamp),
                ("market", Text),
                ("margin", Decimal),
            ],
            Self::Profiles => &[
                ("shopper", Text),
                ("is_user", Boolean),
                ("first_seen", Timestamp),
                ("last_seen", Timestamp),
                ("views", Integer),
                ("add_to_carts", Integer),
                ("purchases", Integer),
                ("interests", Text),
                ("traits", Text),
            ],
            Self::Engagement => &[
                ("day", Date),
                ("last_day", Date),
                ("context", Text),
                ("listing_id", Text),
                ("product_id", Text),
                ("card_id", Text),
                ("impressions", Integer),
                ("clicks", Integer),
                ("views", Integer),
                ("add_to_carts", Integer),
                ("orders", Integer),
                ("units", Integer),
                ("revenue", Decimal),
                ("unconfirmed_revenue", Decimal),
                ("currency", Text),
                ("market", Text),
                ("margin", Decimal),
            ],
            Self::Experiments => &[
                ("experiment", Text),
                ("started_at", Timestamp),
                ("arm", Text),
                ("shopper", Text),
                ("enrolled_at", Timestamp),
                ("clicked", Boolean),
                ("orders", Integer),
                ("revenue", Decimal),
                ("currency", Text),
            ],
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ExportQuery {
    pub table: Table,
    /// The first and the last of the shop's days, both included.
    pub from: Option<Day>,
    pub to: Option<Day>,
    /// The cursor of the page before. It is empty at the start.
    pub cursor: Vec<u64>,
    /// The slug of the only market to export, which is empty for the shop's own.
    pub market: Option<String>,
}

impl ExportQuery {
    pub fn covers(&self, day: Day) -> bool {
        self.from.is_none_or(|from| from <= day) && self.to.is_none_or(|to| day <= to)
    }

    pub fn bad_cursor() -> Error {
        Error::invalid("page_token is not one that this deployment gave for this table")
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ExportPage {
    /// A page before the last may have none.
    pub rows: Vec<Row>,
    /// After the last page, it leads a later export to what has changed since.
    pub cursor: Vec<u64>,
    pub is_last: bool,
}

/// The text of each column. An empty one is a value that is absent or unknown.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub cells: Vec<String>,
}

impl<const N: usize> From<[String; N]> for Row {
    fn from(cells: [String; N]) -> Self {
        Self { cells: cells.into() }
    }
}

pub fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl Services {
    pub async fn export(&self, shop: &ShopId, query: ExportQuery, deadline: Deadline) -> Result<ExportPage> {
        if query.from.zip(query.to).is_some_and(|(from, to)| to < from) {
            return Err(Error::invalid("from is a later date than to"));
        }
        check_market(query.market.as_deref())?;
        if query.market.is_some() && !matches!(query.table, Table::Events | Table::Engagement) {
            return Err(Error::invalid(
                "market applies only to events and engagement, since a shopper has none",
            ));
        }
        if query.cursor.is_empty() {
            self.profiles.call("catch_up", deadline, |profiles| profiles.catch_up()).await?;
        }
        match query.table {
            Table::Engagement => self.ranking.call("export", deadline, |it| it.export(shop, query)).await,
            _ => self.profiles.call("export_table", deadline, |it| it.export_table(shop, query)).await,
        }
    }
}
