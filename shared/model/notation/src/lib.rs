//! Parses numbers, currencies and times as people write them, in files and on pages.

mod conventions;
pub mod currency;
mod number;
mod time;

pub use conventions::{DateOrder, DecimalMark, Evidence};
pub use number::{Numeral, is_digits};
pub use time::ParsedTime;
