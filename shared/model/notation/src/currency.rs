//! Parses the currency codes and symbols beside a price.

use vitrine_domain::Currency;

/// Each symbol, and the currencies that it can stand for.
const SYMBOLS: [(&str, &[&str]); 26] = [
    ("€", &["EUR"]),
    ("£", &["GBP"]),
    ("₹", &["INR"]),
    ("₩", &["KRW"]),
    ("₺", &["TRY"]),
    ("₽", &["RUB"]),
    ("₴", &["UAH"]),
    ("₪", &["ILS"]),
    ("₫", &["VND"]),
    ("₦", &["NGN"]),
    ("₱", &["PHP"]),
    ("฿", &["THB"]),
    ("zł", &["PLN"]),
    ("Kč", &["CZK"]),
    ("Ft", &["HUF"]),
    ("Rp", &["IDR"]),
    ("R$", &["BRL"]),
    ("US$", &["USD"]),
    ("CA$", &["CAD"]),
    ("A$", &["AUD"]),
    ("NZ$", &["NZD"]),
    ("$", &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"]),
    ("¥", &["JPY", "CNY"]),
    ("￥", &["JPY", "CNY"]),
    ("kr", &["SEK", "NOK", "DKK", "ISK"]),
    ("Rs", &["INR", "PKR", "LKR", "NPR"]),
];

/// Returns the codes of the currencies that a symbol can stand for.
pub fn candidates(symbol: &str) -> &'static [&'static str] {
    let symbol = symbol.trim_end_matches('.');
    SYMBOLS.iter().find(|(known, _)| known.eq_ignore_ascii_case(symbol)).map_or(&[], |(_, codes)| codes)
}

/// Finds a currency by its code, or by a symbol that only one currency has.
pub fn named(text: &str) -> Option<Currency> {
    if let [only] = candidates(text) { only.parse().ok() } else { text.trim_end_matches('.').parse().ok() }
}

/// Checks a price's unit against its row's currency. A shared symbol such as `$` sets none.
pub fn reconcile(
    unit: &str,
    row_currency: &mut Option<Currency>,
    default_currency: Option<Currency>,
) -> Result<(), &'static str> {
    let agrees = match (named(unit), row_currency.or(default_currency)) {
        (_, Some(expected)) if expected.symbol() == unit => {
            *row_currency = Some(expected);
            true
        }
        (Some(named), _) => *row_currency.get_or_insert(named) == named,
        (None, _) if candidates(unit).is_empty() => return Err("is not a number with a known currency"),
        (None, expected) => expected.is_none_or(|expected| candidates(unit).contains(&expected.code())),
    };
    if agrees { Ok(()) } else { Err("is not in the row's currency") }
}
