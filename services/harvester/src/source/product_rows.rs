//! Reads ahead through the rows of one product, for exports in which its variants and images follow it.

use vitrine_domain::{Error, Result};

use crate::layouts::StartsProduct;
use crate::row::Row;

const MAX_ROWS: usize = 10_000;
const MAX_BYTES: usize = 64 << 20;

pub struct ProductRows {
    starts_product: StartsProduct,
    /// The product's rows, then the first of the next product, then spare buffers.
    rows: Vec<Row>,
    count: usize,
    taken: usize,
    has_next: bool,
}

impl ProductRows {
    pub fn new(starts_product: StartsProduct) -> Self {
        Self { starts_product, rows: vec![Row::default()], count: 0, taken: 0, has_next: false }
    }

    pub fn is_used_up(&self) -> bool {
        self.taken == self.count
    }

    /// Reads the next product's rows. There are none at the end of the file.
    pub fn refill(&mut self, mut read: impl FnMut(&mut Row) -> Result<bool>) -> Result<&[Row]> {
        self.rows.swap(0, self.count);
        self.count = usize::from(std::mem::take(&mut self.has_next));
        self.taken = 0;
        let mut bytes = 0;
        loop {
            if self.count == self.rows.len() {
                self.rows.push(Row::default());
            }
            if !read(&mut self.rows[self.count])? {
                break;
            }
            self.has_next = self.count > 0 && (self.starts_product)(&self.rows[0], &self.rows[self.count]);
            if self.has_next {
                break;
            }
            bytes += self.rows[self.count].bytes();
            self.count += 1;
            if self.count > MAX_ROWS || bytes > MAX_BYTES {
                let line = self.rows[0].line;
                return Err(Error::invalid(format!(
                    "line {line}: the product is past the limit of {MAX_ROWS} rows or 64 MiB"
                )));
            }
        }
        Ok(&self.rows[..self.count])
    }

    pub fn take(&mut self) -> Option<&Row> {
        let row = self.rows[..self.count].get(self.taken)?;
        self.taken += 1;
        Some(row)
    }
}
