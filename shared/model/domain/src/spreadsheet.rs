//! Text in files that a spreadsheet may open.

use std::borrow::Cow;

/// An apostrophe makes a spreadsheet take as text what it would run as a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    let starts_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula || text.starts_with(char::is_control) { format!("'{text}").into() } else { text.into() }
}
