//! The records that pass from the first phase of an import to the second.

use vitrine_domain::{Result, Time};

use crate::report::{Report, SourceRows};

/// A record that is ready to be sent.
pub(crate) struct Entry<T> {
    pub value: T,
    pub rows: SourceRows,
    pub bytes: usize,
    /// When a catalogue row's stock was observed. All rows of a batch have the same time.
    pub observed_at: Time,
}

/// Returns the next entry at each call, and reports the duplicates that it skips on the way.
pub(crate) type Entries<T> = Box<dyn FnMut(&mut Report) -> Result<Option<Entry<T>>> + Send>;
