//! Keeps prices in different currencies apart. A shop has one, and so has each market.

use std::cmp::Reverse;

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Currency, Error, Result};

use crate::{Options, Report};

/// The currencies of an import's priced rows.
#[derive(Default)]
pub struct Currencies {
    /// Each currency that a row names, with its count of rows, in order of first appearance.
    named: Vec<(Currency, u64)>,
    has_unnamed: bool,
    /// What each shared symbol, such as `$`, may stand for on the rows that name no currency.
    symbols: Vec<&'static [&'static str]>,
    /// The currency whose prices are stored.
    main: Option<Currency>,
    /// A market's currency is checked row by row, where the rows are stored.
    is_of_a_market: bool,
}

impl Currencies {
    pub fn new(options: &Options) -> Self {
        Self { is_of_a_market: options.market.is_some(), ..Self::default() }
    }

    pub fn count(&mut self, currency: Option<Currency>, symbol: &'static [&'static str]) {
        match (currency, self.named.iter_mut().find(|(known, _)| Some(*known) == currency)) {
            (_, Some((_, rows))) => *rows += 1,
            (Some(currency), None) => self.named.push((currency, 1)),
            (None, None) => {
                self.has_unnamed = true;
                if !symbol.is_empty() && !self.symbols.contains(&symbol) {
                    self.symbols.push(symbol);
                }
            }
        }
    }

    /// Chooses the currency that was asked for, or else the commonest.
    pub fn choose(&mut self, asked: Option<Currency>, report: &mut Report) -> Result<Option<Currency>> {
        let best =
            self.named.iter().min_by_key(|(currency, rows)| (Some(*currency) != asked, Reverse(*rows)));
        self.main = best.map(|(currency, _)| *currency);
        let overlap = |one: &&[&str]| self.symbols[0].iter().any(|code| one.contains(code));
        if self.has_unnamed && self.named.len() > 1
            || !self.symbols.iter().all(overlap)
            || !self.symbols_fit(self.main)
        {
            return Err(Error::invalid(
                "the prices are in several currencies, and some do not name theirs; name it with --currency",
            ));
        }
        if let Some(main) = self.main.filter(|_| self.named.len() > 1) {
            let counts: Vec<_> =
                self.named.iter().map(|(it, rows)| format!("{rows} in {}", it.code())).collect();
            report.note(format!(
                "Prices: {}. A shop has one currency, so those not in {} are left off their products; \
                 choose another with --currency.",
                counts.join(", "),
                main.code()
            ));
        }
        Ok(self.main)
    }

    fn symbols_fit(&self, currency: Option<Currency>) -> bool {
        currency.is_none_or(|currency| self.symbols.iter().all(|codes| codes.contains(&currency.code())))
    }

    /// Refuses an import whose prices are not in the shop's currency.
    pub fn check(&self, shop_currency: Option<Currency>, report: &mut Report) -> Result<()> {
        if self.is_of_a_market {
            return match self.main.is_none() && !self.symbols.is_empty() {
                true => Err(Error::invalid(
                    "the prices' symbol stands for several currencies; name theirs with --currency",
                )),
                false => Ok(()),
            };
        }
        let Some(shop_currency) = shop_currency else {
            if self.has_unnamed && self.main.is_none() {
                report
                    .note("The prices name no currency, so pages show none; name it with --currency.".into());
            }
            return Ok(());
        };
        if self.main.is_none_or(|main| main == shop_currency) && self.symbols_fit(Some(shop_currency)) {
            return Ok(());
        }
        let code = shop_currency.code();
        let files = self.main.map_or("another", Currency::code);
        let advice = if self.named.iter().any(|(named, _)| *named == shop_currency) {
            format!("pass --currency {code} to take the prices that are in it")
        } else {
            "import its prices with --market or another --shop, or take only its text with --locale".into()
        };
        Err(Error::invalid(format!(
            "the shop's currency is {code} and the import's is {files}, so nothing was changed; {advice}"
        )))
    }

    pub fn drop_foreign_prices(&self, row: &mut CatalogRow) {
        if row.currency.is_some() && row.currency != self.main {
            row.price = None;
            row.sale_price = None;
            row.cost = None;
            row.currency = None;
        }
    }
}
