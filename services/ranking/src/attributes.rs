//! Products' numeric attributes, for the mixcards that weigh them.

use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_catalog::{Entry, ShopCatalog, Table};
use vitrine_domain::catalog::attribute;
use vitrine_domain::engagement::AttributeWeight;
use vitrine_engagement::{Settings, attribute_scores};
use vitrine_notation::{DecimalMark, Numeral};

/// A column takes 4 bytes for each product, and a request may name any attribute.
const MOST_COLUMNS: usize = 16;

/// One shop's attributes that have been asked for, by their normalised names.
#[derive(Default)]
pub struct AttributeColumns(Mutex<HashMap<String, Column>>);

#[derive(Default)]
struct Column {
    /// By product number. A product without a number for the attribute has NaN.
    values: Vec<f32>,
    /// The table's revision when the values were read.
    revision: u64,
}

impl AttributeColumns {
    /// Returns what the attributes add to each product's score, by its number.
    pub fn bonuses(
        &self,
        weights: &[AttributeWeight],
        catalog: &ShopCatalog,
        settings: &Settings,
    ) -> Vec<f32> {
        let mut columns = self.0.lock();
        let table = catalog.read().table.clone();
        let mut bonuses = vec![0.0; table.number_bound()];
        for AttributeWeight { name, coefficient } in weights {
            let key = attribute::key(name);
            if columns.len() >= MOST_COLUMNS && !columns.contains_key(&key) {
                columns.clear();
            }
            let column = columns.entry(key.clone()).or_default();
            column.update(&table, &key);
            for (bonus, score) in bonuses.iter_mut().zip(attribute_scores(&column.values, settings)) {
                *bonus += coefficient * score;
            }
        }
        bonuses
    }
}

impl Column {
    /// Decodes only the products that have changed.
    fn update(&mut self, table: &Table, key: &str) {
        if self.revision == table.revision {
            return;
        }
        let mut values = vec![f32::NAN; table.number_bound()];
        let mut spellings = HashMap::default();
        for (no, entry) in table.iter() {
            let known = self.values.get(no.index()).filter(|_| entry.revision <= self.revision);
            values[no.index()] = known.copied().unwrap_or_else(|| highest(entry, key, &mut spellings));
        }
        *self = Self { values, revision: table.revision };
    }
}

/// Returns the highest value among the published variants. `spellings` remembers which names are the attribute's.
fn highest(entry: Entry, key: &str, spellings: &mut HashMap<String, bool>) -> f32 {
    let pairs = entry.product().variants.into_iter().filter(|it| it.published).flat_map(|it| it.attributes);
    let value = |(name, text): (String, String)| {
        spellings.entry(name).or_insert_with_key(|name| attribute::key(name) == key).then(|| number(&text))?
    };
    pairs.filter_map(value).fold(f32::NAN, f32::max)
}

/// Reads a number as a program writes it, or else as people do, such as `4,5` or `1,200 sold`.
fn number(text: &str) -> Option<f32> {
    let as_written = || {
        let numeral = Numeral::find(text)?;
        let amount = numeral.amount(numeral.mark().unwrap_or(DecimalMark::Point))?;
        let value: f32 = amount.to_string().parse().ok()?;
        Some(if numeral.is_negative { -value } else { value })
    };
    text.trim().parse().ok().or_else(as_written).filter(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_programs_and_people_write_them() {
        let read = ["4.5", " 4,5 ", "-2e-6", "1,200 sold", "0,125", "-3,5"].map(number);
        assert_eq!(read, [4.5, 4.5, -2e-6, 1200.0, 0.125, -3.5].map(Some));
        assert_eq!(["", "high", "NaN", "inf"].map(number), [None; 4]);
    }
}
