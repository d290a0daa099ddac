//! Reads the options of BigCommerce's variants, and the rules that change a variant's price or hide it.

use vitrine_domain::Amount;
use vitrine_notation::{DecimalMark, Numeral};

use super::bigcommerce::ALLOWS_PURCHASES;
use super::common::is_no;
use crate::row::Field::*;
use crate::row::{Column, Row};

/// Returns the names and values in `Type=Swatch|Name=Colour|Value=Red[#f00]Type=…`, or in the older
/// `[RB]Size=S,[CS]Colour=Red:#f00`, which stands in the place of the name.
pub fn options(row: &Row) -> Vec<(&str, &str)> {
    if !row.other("options").is_empty() {
        let options = row.other("options").split("|Name=").skip(1).filter_map(|it| it.split_once("|Value="));
        let options =
            options.map(|(name, rest)| (name, rest.rsplit_once("Type=").map_or(rest, |it| it.0).trim()));
        let without_swatch = |value| str::strip_suffix(value, ']').and_then(|it| it.rsplit_once('['));
        return options.map(|(name, value)| (name, without_swatch(value).map_or(value, |it| it.0))).collect();
    }
    let mut options = Vec::new();
    for (kind, pairs) in
        row.get(Title).trim_start_matches('[').split(",[").filter_map(|it| it.split_once(']'))
    {
        let Some((name, values)) = pairs.split_once('=') else { continue };
        // A rule lists its alternatives as in `Size=S,Size=M`.
        for value in values.split(&format!(",{name}=")) {
            options
                .push((name, value.split_once(':').filter(|_| kind == "CS").map_or(value, |it| it.0).trim()));
        }
    }
    options
}

pub struct Rule {
    sku: String,
    options: Vec<(String, String)>,
    /// Such as `[FIXED]25`, `[ADD]5` or `[REMOVE]10%`.
    price: String,
    hides: bool,
}

impl Rule {
    pub fn of(row: &Row) -> Self {
        Self {
            sku: row.get(Sku).into(),
            options: options(row).into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            price: row.get(Price).into(),
            hides: is_no(row.first_of(&ALLOWS_PURCHASES)) || is_no(row.get(Published)),
        }
    }

    pub fn applies_to(&self, sku: &str, options: &[(&str, &str)]) -> bool {
        if !self.sku.is_empty() {
            return self.sku == sku;
        }
        let is_met = |wanted: &String| {
            self.options.iter().any(|(name, value)| name == wanted && options.contains(&(name, value)))
        };
        !self.options.is_empty() && self.options.iter().all(|(name, _)| is_met(name))
    }

    /// A price on the variant's own row has the rules in it already.
    pub fn apply(&self, variant: &mut Row, has_own_price: bool) -> Result<(), String> {
        if self.hides {
            variant.put(Published, "false");
        }
        if self.price.is_empty() || has_own_price {
            return Ok(());
        }
        let unreadable = || format!("the price of its rule, {:.40?}, cannot be worked out", self.price);
        let (action, change) = self.price.split_once(']').unwrap_or(("[FIXED", &self.price));
        let by = amount(change).ok_or_else(unreadable)?;
        for field in [Price, SalePrice] {
            let old = amount(variant.get(field)).unwrap_or(0);
            let step = if change.ends_with('%') { old * by / i128::from(100 * Amount::ONE.0) } else { by };
            let new = match action {
                _ if field == SalePrice && (old == 0 || action == "[FIXED") => 0,
                "[FIXED" => by,
                "[ADD" => old + step,
                "[REMOVE" => old - step,
                _ => return Err(unreadable()),
            };
            let new = Amount(i64::try_from(new).map_err(|_| unreadable())?);
            variant.set_number(&Column::Own(field), &new.to_string());
        }
        Ok(())
    }
}

fn amount(text: &str) -> Option<i128> {
    let numeral = Numeral::find(text)?;
    Some(numeral.amount(numeral.mark().unwrap_or(DecimalMark::Point))?.0.into())
}
