//! Parses the currency codes and symbols beside a price.

use std::collections::HashMap;
use std::sync::LazyLock;

use vitrine_domain::Currency;

/// What a symbol is taken for where no currency is known: the currencies that it commonly stands for.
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

/// How people write a currency, as the Unicode CLDR has it. The lists are folded, and separated by spaces.
struct Usage {
    decimals: u32,
    symbols: &'static str,
    words: &'static str,
}

fn usage(currency: Currency) -> Option<&'static Usage> {
    static USAGE: LazyLock<HashMap<&str, Usage>> = LazyLock::new(|| {
        let entry = |line: &'static str| match line.split('\t').collect::<Vec<_>>()[..] {
            [code, decimals, symbols, words] => {
                Some((code, Usage { decimals: decimals.parse().ok()?, symbols, words }))
            }
            _ => None,
        };
        include_str!("currencies.tsv").lines().filter_map(entry).collect()
    });
    USAGE.get(currency.code())
}

/// Drops case, points, spaces and the marks of right-to-left text.
fn folded(unit: &str) -> String {
    let is_kept = |it: &char| !it.is_whitespace() && !matches!(it, '.' | '\u{200e}' | '\u{200f}');
    unit.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}

/// Returns how many decimals people write in a currency. It may be fewer than ISO 4217 gives it.
pub fn written_decimals(currency: Currency) -> u32 {
    usage(currency).map_or(currency.exponent(), |usage| usage.decimals)
}

/// Whether `unit` is a symbol of the currency, or its name in English or in a language of its countries.
pub fn is_written_as(currency: Currency, unit: &str) -> bool {
    if unit == currency.code() || currency.symbol() == unit {
        return true;
    }
    let Some(usage) = usage(currency) else { return false };
    let is_in_name = |word: &str| {
        let word = folded(word);
        // A word may be cut short, as in `руб.`, and Chinese and Korean join it to the country's name.
        let is_ending = |known: &str| word.len() == 3 && word.chars().count() == 1 && known.ends_with(&word);
        word.len() > 1 && usage.words.split(' ').any(|known| known.starts_with(&word) || is_ending(known))
    };
    let symbol = folded(unit);
    !symbol.is_empty()
        && (usage.symbols.split(' ').any(|known| known == symbol)
            || named(unit).is_none() && unit.split_whitespace().all(is_in_name))
}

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
        (_, Some(expected)) if is_written_as(expected, unit) => {
            *row_currency = Some(expected);
            true
        }
        (Some(named), _) => *row_currency.get_or_insert(named) == named,
        (None, None) if candidates(unit).is_empty() => {
            return Err("is not a number with a known currency; name the shop's with --currency");
        }
        (None, _) if candidates(unit).is_empty() => return Err("is not a number in the row's currency"),
        (None, expected) => expected.is_none_or(|expected| candidates(unit).contains(&expected.code())),
    };
    if agrees { Ok(()) } else { Err("is not in the row's currency") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_currency_has_its_symbols_and_local_words_and_no_others() {
        let is_written = |pair: &str| {
            let (code, unit) = pair.split_once(' ').unwrap();
            is_written_as(code.parse().unwrap(), unit)
        };
        let own = "RON lei,RON Lei,JPY 円,CNY 元,KRW 원,RUB руб.,UAH грн,TRY TL,CHF Fr.,EUR Euro,EGP E£,UYU $,\
                   KWD د.ك.,TND DT,PEN S/,SEK kronor,USD US dollars,RSD din";
        for pair in own.split(',') {
            assert!(is_written(pair), "{pair}");
        }
        for pair in ["EUR lei", "EUR $", "SEK k", "CAD US$", "USD EUR", "EUR kg", "USD .", "RUB грн"] {
            assert!(!is_written(pair), "{pair}");
        }
    }

    #[test]
    fn currencies_have_none_two_or_three_decimals() {
        let decimals = ["JPY", "ISK", "EUR", "KWD"].map(|code| written_decimals(code.parse().unwrap()));
        assert_eq!(decimals, [0, 0, 2, 3]);
    }
}
