//! A list of byte strings that is too long for memory.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

/// The first strings stay in memory. In a workbook they are the ones that most rows repeat.
const BYTES_IN_MEMORY: usize = if cfg!(test) { 16 } else { 8 << 20 };

#[derive(Default)]
pub struct SpillWriter {
    head: Vec<u8>,
    tail: Option<BufWriter<File>>,
    ends: Vec<u64>,
}

impl SpillWriter {
    /// Adds a string, and returns its index.
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.tail {
            Some(file) => file.write_all(bytes)?,
            None if self.head.len() + bytes.len() <= BYTES_IN_MEMORY => self.head.extend_from_slice(bytes),
            None => self.tail.insert(BufWriter::new(tempfile::tempfile()?)).write_all(bytes)?,
        }
        self.ends.push(self.ends.last().unwrap_or(&0) + bytes.len() as u64);
        Ok(self.ends.len() - 1)
    }

    pub fn finish(self) -> io::Result<Spill> {
        let mut tail = self.tail.map(BufWriter::into_inner).transpose()?;
        tail.iter_mut().try_for_each(File::rewind)?;
        let position = self.head.len() as u64;
        Ok(Spill {
            head: self.head,
            tail: tail.map(BufReader::new),
            ends: self.ends,
            position,
            last: Vec::new(),
        })
    }
}

/// Reading the strings in order is fastest.
pub struct Spill {
    head: Vec<u8>,
    tail: Option<BufReader<File>>,
    ends: Vec<u64>,
    position: u64,
    last: Vec<u8>,
}

impl Spill {
    pub fn get(&mut self, index: usize) -> io::Result<Option<&[u8]>> {
        let Some(&end) = self.ends.get(index) else { return Ok(None) };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        let Some(file) = self.tail.as_mut().filter(|_| end > self.head.len() as u64) else {
            return Ok(Some(&self.head[start as usize..end as usize]));
        };
        file.seek_relative(start as i64 - self.position as i64)?;
        self.last.resize((end - start) as usize, 0);
        file.read_exact(&mut self.last)?;
        self.position = end;
        Ok(Some(&self.last))
    }
}
