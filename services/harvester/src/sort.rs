//! An external merge sort, for more records than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vitrine_domain::{Error, Result};

const BYTES_IN_MEMORY: usize = if cfg!(test) { 32 << 10 } else { 32 << 20 };

/// A key of `N` words, and a value that stays packed while it is sorted.
#[derive(Clone, Copy)]
pub struct Record<'a, const N: usize> {
    pub key: [u64; N],
    pub packed: &'a [u8],
}

impl<'a, const N: usize> Record<'a, N> {
    pub fn value<T: Deserialize<'a>>(self) -> Result<T> {
        postcard::from_bytes(self.packed).map_err(Error::internal)
    }

    pub fn write(self, writer: &mut impl Write) -> io::Result<()> {
        writer.write_all(self.key.map(u64::to_le_bytes).as_flattened())?;
        writer.write_all(&(self.packed.len() as u32).to_le_bytes())?;
        writer.write_all(self.packed)
    }

    /// Reads the next record, or returns `None` at the end of the file.
    pub fn read(reader: &mut impl BufRead, buffer: &'a mut Vec<u8>) -> io::Result<Option<Self>> {
        if reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut key = [[0; 8]; N];
        let mut size = [0; 4];
        reader.read_exact(key.as_flattened_mut())?;
        reader.read_exact(&mut size)?;
        buffer.resize(u32::from_le_bytes(size) as usize, 0);
        reader.read_exact(buffer)?;
        Ok(Some(Self { key: key.map(u64::from_le_bytes), packed: buffer }))
    }
}

/// Appends the serialized value to `buffer`.
pub fn pack(value: &impl Serialize, buffer: &mut Vec<u8>) -> Result<()> {
    *buffer = postcard::to_extend(value, std::mem::take(buffer)).map_err(Error::internal)?;
    Ok(())
}

/// Records in memory. They share one buffer, so that none needs an allocation of its own.
#[derive(Default)]
struct MemoryRun<const N: usize> {
    keys: Vec<([u64; N], Range<u32>)>,
    packed: Vec<u8>,
}

impl<const N: usize> MemoryRun<N> {
    fn sort(&mut self) {
        // Nearly all keys differ in their first word, so the other words are compared only for ties.
        self.keys.sort_unstable_by_key(|(key, _)| key[0]);
        for tied in self.keys.chunk_by_mut(|a, b| a.0[0] == b.0[0]) {
            tied.sort_unstable_by_key(|(key, _)| *key);
        }
    }

    fn get(&self, index: usize) -> Option<Record<'_, N>> {
        let (key, span) = self.keys.get(index)?;
        Some(Record { key: *key, packed: &self.packed[span.start as usize..span.end as usize] })
    }
}

/// A merge sort whose runs share one file, so that no input is too large for the limit on open files.
/// The sort is unstable, so keys must include the row's location.
pub struct Sorter<const N: usize> {
    folder: PathBuf,
    in_memory: MemoryRun<N>,
    runs: Vec<Run>,
}

impl<const N: usize> Sorter<N> {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), in_memory: MemoryRun::default(), runs: Vec::new() }
    }

    pub fn push(&mut self, key: [u64; N], value: &impl Serialize) -> Result<()> {
        let start = self.in_memory.packed.len();
        pack(value, &mut self.in_memory.packed)?;
        self.push_key(key, start)
    }

    pub fn push_packed(&mut self, record: Record<N>) -> Result<()> {
        let start = self.in_memory.packed.len();
        self.in_memory.packed.extend_from_slice(record.packed);
        self.push_key(record.key, start)
    }

    fn push_key(&mut self, key: [u64; N], start: usize) -> Result<()> {
        let MemoryRun { keys, packed } = &mut self.in_memory;
        keys.push((key, start as u32..packed.len() as u32));
        let has_room = size_of_val(keys.as_slice()) + packed.len() < BYTES_IN_MEMORY;
        if has_room { Ok(()) } else { self.write_run().map_err(disk_error) }
    }

    pub fn sorted(mut self) -> Result<Sorted<N>> {
        if self.runs.is_empty() {
            self.in_memory.sort();
            return Ok(Sorted(Origin::Memory(self.in_memory, 0)));
        }
        let merge = self.write_run().and_then(|()| Merge::new(self.runs));
        Ok(Sorted(Origin::Disk(merge.map_err(disk_error)?)))
    }

    fn write_run(&mut self) -> io::Result<()> {
        let file = match self.runs.last() {
            Some(run) => run.file.clone(),
            None => Arc::new(tempfile::tempfile_in(&self.folder)?),
        };
        let mut writer = BufWriter::with_capacity(256 << 10, &*file);
        let start = writer.stream_position()?;
        self.in_memory.sort();
        for index in 0..self.in_memory.keys.len() {
            self.in_memory.get(index).map_or(Ok(()), |record| record.write(&mut writer))?;
        }
        self.in_memory.keys.clear();
        self.in_memory.packed.clear();
        self.runs.push(Run { file: file.clone(), unread: start..writer.stream_position()? });
        Ok(())
    }
}

pub struct Sorted<const N: usize>(Origin<N>);

enum Origin<const N: usize> {
    /// The records, and the index of the first unread one.
    Memory(MemoryRun<N>, usize),
    Disk(Merge<N>),
}

impl<const N: usize> Sorted<N> {
    pub fn first(&self) -> Option<Record<'_, N>> {
        match &self.0 {
            Origin::Memory(in_memory, index) => in_memory.get(*index),
            Origin::Disk(merge) => merge
                .heads
                .peek()
                .map(|Reverse((key, run))| Record { key: *key, packed: &merge.runs[*run].1 }),
        }
    }

    pub fn drop_first(&mut self) -> Result<()> {
        match &mut self.0 {
            Origin::Memory(_, index) => *index += 1,
            Origin::Disk(merge) => merge.advance().map_err(disk_error)?,
        }
        Ok(())
    }
}

/// A sorted stretch of the sorter's file.
struct Run {
    file: Arc<File>,
    unread: Range<u64>,
}

impl Read for Run {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.unread.start))?;
        let count = file.take(self.unread.end - self.unread.start).read(buffer)?;
        self.unread.start += count as u64;
        Ok(count)
    }
}

struct Merge<const N: usize> {
    /// Each run's reader, with the value of its next record.
    runs: Vec<(BufReader<Run>, Vec<u8>)>,
    /// The key of the next record of each run that has one.
    heads: BinaryHeap<Reverse<([u64; N], usize)>>,
}

impl<const N: usize> Merge<N> {
    fn new(runs: Vec<Run>) -> io::Result<Self> {
        let mut runs: Vec<_> = runs.into_iter().map(|run| (BufReader::new(run), Vec::new())).collect();
        let mut heads = BinaryHeap::new();
        for (index, (run, value)) in runs.iter_mut().enumerate() {
            heads.extend(Record::read(run, value)?.map(|record| Reverse((record.key, index))));
        }
        Ok(Self { runs, heads })
    }

    fn advance(&mut self) -> io::Result<()> {
        let Some(mut head) = self.heads.peek_mut() else { return Ok(()) };
        let (run, value) = &mut self.runs[head.0.1];
        match Record::read(run, value)? {
            Some(next) => head.0.0 = next.key,
            None => drop(PeekMut::pop(head)),
        }
        Ok(())
    }
}

pub fn disk_error(error: io::Error) -> Error {
    Error::unavailable(format!("cannot use the import's temporary folder: {error}"))
}
