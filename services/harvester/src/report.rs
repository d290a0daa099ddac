//! Reports what became of every row of an import.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vitrine_domain::shopper::event::Few;

/// How many rows are named for each reason.
pub(crate) const MAX_EXAMPLES: usize = 5;
const MAX_REASONS: usize = 50;
const MAX_OTHER_COLUMNS: usize = 30;

/// Where a row starts. Locations sort in reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Location {
    pub file: u32,
    pub line: u64,
}

/// The rows that one record was made from: their count, and the locations of the first few.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct SourceRows {
    pub count: u64,
    pub first: Few<Location>,
}

impl SourceRows {
    pub fn one(location: Location) -> Self {
        Self { count: 1, first: [location].into() }
    }

    pub fn add(&mut self, location: Location) {
        self.count += 1;
        self.first.insert(self.first.partition_point(|earlier| *earlier < location), location);
        self.first.truncate(MAX_EXAMPLES);
    }
}

/// The outcome of an import. Once it has ended, `read` equals `stored` plus `skipped`.
#[derive(Debug, Default)]
pub struct Report {
    pub read: u64,
    pub stored: u64,
    pub skipped: u64,
    /// How many of the skipped rows are no loss: repeats, unpaid orders, and what a clean-up rule drops.
    ignored: u64,
    /// How many products an event file added to the catalogue.
    pub added: u64,
    /// How many variants were unpublished because a full feed lacked them.
    pub unpublished: u64,
    /// How many of the stored rows only added to other rows.
    parts: u64,
    notes: Vec<String>,
    /// How many order lines name a product that the catalogue lacks, and the first few of their ids.
    unknown_lines: usize,
    unknown_products: BTreeSet<String>,
    pub(crate) dry_run: bool,
    /// Tells the user what happens to unknown columns, such as "kept as attributes".
    other_columns_are: &'static str,
    other_columns: BTreeSet<String>,
    files: Vec<PathBuf>,
    reasons: Vec<Reason>,
}

#[derive(Debug)]
struct Reason {
    pattern: String,
    count: u64,
    examples: Vec<(Location, String)>,
}

impl Report {
    pub(crate) fn new(files: &[PathBuf], other_columns_are: &'static str) -> Self {
        Self { files: files.to_vec(), other_columns_are, ..Self::default() }
    }

    /// Says why the import is no success, if it has lost over a tenth of the rows that it should have used.
    pub fn failure(&self) -> Option<String> {
        let lost = self.skipped - self.ignored;
        let wanted = self.read - self.ignored;
        let others = match self.stored {
            0 => "",
            _ if self.dry_run => "; the others would be stored",
            _ => "; the others are stored",
        };
        (lost * 10 > wanted)
            .then(|| format!("{lost} of {wanted} rows are unusable, which is over a tenth{others}"))
    }

    pub(crate) fn note_other_column(&mut self, name: &str) {
        if self.other_columns.len() < MAX_OTHER_COLUMNS && !self.other_columns.contains(name) {
            self.other_columns.insert(name.into());
        }
    }

    /// Keeps the report from listing columns that were read and then left out.
    pub(crate) fn forget_other_columns(&mut self, is_left_out: impl Fn(&str) -> bool) {
        self.other_columns.retain(|name| !is_left_out(name));
    }

    pub(crate) fn note_part(&mut self) {
        self.parts += 1;
        self.stored += 1;
    }

    pub(crate) fn note_unknown_products(&mut self, ids: Vec<String>) {
        self.unknown_lines += ids.len();
        for id in ids {
            if self.unknown_products.len() < MAX_EXAMPLES {
                self.unknown_products.insert(id);
            }
        }
    }

    pub(crate) fn note(&mut self, sentence: String) {
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }

    /// Skips a row that is no loss.
    pub(crate) fn ignore(&mut self, location: Location, message: &str) {
        self.ignored += 1;
        self.skip(location, message);
    }

    pub(crate) fn into_notes(self) -> Vec<String> {
        self.notes
    }

    pub(crate) fn skip(&mut self, location: Location, message: &str) {
        self.skip_all(&SourceRows::one(location), message);
    }

    pub(crate) fn skip_all(&mut self, rows: &SourceRows, message: &str) {
        self.skipped += rows.count;
        let reason = self.reason(pattern(message));
        reason.count += rows.count;
        for &location in &rows.first {
            let rank = reason.examples.partition_point(|(earlier, _)| *earlier < location);
            if rank < MAX_EXAMPLES {
                reason.examples.insert(rank, (location, message.into()));
                reason.examples.truncate(MAX_EXAMPLES);
            }
        }
    }

    /// Finds or adds the entry for a reason. Beyond the limit on reasons, all new ones share one entry.
    fn reason(&mut self, pattern: String) -> &mut Reason {
        let known = self.reasons.iter().position(|reason| reason.pattern == pattern);
        let index = known.unwrap_or(self.reasons.len().min(MAX_REASONS));
        if index == self.reasons.len() {
            self.reasons.push(Reason { pattern, count: 0, examples: Vec::new() });
        }
        &mut self.reasons[index]
    }
}

/// Strips a message of its quoted values and its numbers, so that similar messages are counted together.
fn pattern(message: &str) -> String {
    let before = message.split('"').next().unwrap_or_default();
    let after = message.rsplit_once('"').map_or("", |(_, after)| after);
    before.chars().chain(after.chars()).filter(|letter| !letter.is_ascii_digit()).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stored = if self.dry_run { "would be stored" } else { "stored" };
        write!(f, "Rows: {} read, {} {stored}, {} skipped.", self.read, self.stored, self.skipped)?;
        for (index, reason) in self.reasons.iter().enumerate() {
            for (location, message) in &reason.examples {
                let file = self.files[location.file as usize].display();
                write!(f, "\n  {file}, line {}: {message}", location.line)?;
            }
            match reason.count - reason.examples.len() as u64 {
                0 => {}
                rest if index == MAX_REASONS => write!(f, "\n    and {rest} more for other reasons")?,
                rest => write!(f, "\n    and {rest} more for that reason")?,
            }
        }
        for (count, what) in [
            (self.parts, "Rows that only add to a product, such as its parent row or another image"),
            (self.added, "Products new to the catalogue"),
            (self.unpublished, "Variants unpublished because the feed lacks them"),
        ] {
            if count > 0 {
                write!(f, "\n{what}: {count}.")?;
            }
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))?;
        if self.unknown_lines > 0 {
            let ids: Vec<_> = self.unknown_products.iter().map(|id| format!("{id:.40?}")).collect();
            write!(
                f,
                "\nWarning: order lines for products that the catalogue lacks: {}, such as {}. They count in the \
                 totals, and reach pages and product reports once it has the products.",
                self.unknown_lines,
                ids.join(", ")
            )?;
        }
        if !self.other_columns.is_empty() {
            let names: Vec<_> = self.other_columns.iter().map(|name| format!("{name:.40?}")).collect();
            write!(f, "\nColumns {}: {}", self.other_columns_are, names.join(", "))?;
        }
        Ok(())
    }
}
