//! A cursor of numbers as a page token.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vitrine_api::export::{ExportQuery, Table};
use vitrine_domain::{Error, Result, format};

pub fn write(cursor: &impl Serialize) -> String {
    URL_SAFE_NO_PAD.encode(format::encode(cursor))
}

/// Returns `None` for an empty token.
pub fn read<T: DeserializeOwned>(token: &str) -> Result<Option<T>> {
    let read = || format::decode(&URL_SAFE_NO_PAD.decode(token).ok()?).ok();
    let foreign = || Error::invalid("page_token is not one that this call gave");
    (!token.is_empty()).then(|| read().ok_or_else(foreign)).transpose()
}

pub fn write_export(table: Table, cursor: &[u64]) -> String {
    write(&(table.name(), cursor))
}

pub fn read_export(token: &str, table: Table) -> Result<Vec<u64>> {
    match read::<(String, Vec<u64>)>(token)? {
        Some((name, _)) if name != table.name() => Err(ExportQuery::bad_cursor()),
        read => Ok(read.map(|(_, cursor)| cursor).unwrap_or_default()),
    }
}
