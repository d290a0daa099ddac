//! Reads a topic once, to its present end.

use vitrine_domain::Result;

use crate::{Entry, Log, Positions, Reader, Topic};

pub struct Scan {
    reader: Box<dyn Reader>,
    end: Positions,
    /// Whether the scan reads on past `end`, where a record moves if it is replaced during the scan.
    reads_past_end: bool,
    done: bool,
}

impl Scan {
    /// Reads every key of a compacted topic at least once. The last record of a key is its latest.
    pub async fn whole(log: &dyn Log, topic: Topic) -> Result<Self> {
        let end = log.head(topic).await?;
        Ok(Self { reads_past_end: true, ..Self::between(log, topic, Positions::default(), end).await? })
    }

    pub async fn between(log: &dyn Log, topic: Topic, start: Positions, end: Positions) -> Result<Self> {
        let done = start.covers(&end);
        Ok(Self { reader: log.read(topic, start).await?, end, reads_past_end: false, done })
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Entry>>> {
        if self.done {
            return Ok(None);
        }
        let mut batch = self.reader.next().await?;
        self.done =
            batch.position.covers(&self.end) && (!self.reads_past_end || batch.complete_until.is_some());
        batch.entries.retain(|entry| self.reads_past_end || entry.offset < self.end.get(entry.partition));
        Ok(Some(batch.entries))
    }
}
