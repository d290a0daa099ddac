//! Converts the pages of exports.

use vitrine_api::export::{ExportPage, ExportQuery, Row, Table};

message!(ExportQuery => ExportQuery { table, from, to, cursor, market });
enumeration!(Table => TableName { Events, Profiles, Engagement, Experiments });
message!(ExportPage => ExportPage { rows, cursor, is_last });
message!(Row => ExportRow { cells });
