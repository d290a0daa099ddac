//! Records on disk, and sorting more of them than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use vitrine_domain::{Error, Result};

const BYTES_IN_MEMORY: usize = if cfg!(test) { 32 << 10 } else { 32 << 20 };

pub type Records<const N: usize> = Box<dyn Iterator<Item = Result<Record<N>>> + Send>;

/// A key of `N` words, and a value that stays packed while it is sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Record<const N: usize> {
    pub key: [u64; N],
    pub packed: Vec<u8>,
}

impl<const N: usize> Record<N> {
    pub fn new(key: [u64; N], value: &impl Serialize) -> Result<Self> {
        let size = postcard::experimental::serialized_size(value).map_err(Error::internal)?;
        let packed = postcard::to_extend(value, Vec::with_capacity(size)).map_err(Error::internal)?;
        Ok(Self { key, packed })
    }

    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        postcard::from_bytes(&self.packed).map_err(Error::internal)
    }

    pub fn encode(&self, writer: &mut impl Write) -> io::Result<()> {
        writer.write_all(self.key.map(u64::to_le_bytes).as_flattened())?;
        writer.write_all(&(self.packed.len() as u32).to_le_bytes())?;
        writer.write_all(&self.packed)
    }

    pub fn decode(reader: &mut impl Read) -> io::Result<Self> {
        let (mut key, mut size) = ([[0; 8]; N], [0; 4]);
        reader.read_exact(key.as_flattened_mut())?;
        reader.read_exact(&mut size)?;
        let mut packed = vec![0; u32::from_le_bytes(size) as usize];
        reader.read_exact(&mut packed)?;
        Ok(Self { key: key.map(u64::from_le_bytes), packed })
    }
}

/// A merge sort whose runs share one file, so that no input is too large for the limit on open files.
/// It is unstable, so keys include the row's place.
pub struct Sorter<const N: usize> {
    folder: PathBuf,
    unsorted: Vec<Record<N>>,
    unsorted_bytes: usize,
    file: Option<Arc<File>>,
    runs: Vec<Run>,
}

impl<const N: usize> Sorter<N> {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), unsorted: Vec::new(), unsorted_bytes: 0, file: None, runs: Vec::new() }
    }

    pub fn push(&mut self, record: Record<N>) -> Result<()> {
        self.unsorted_bytes += size_of::<Record<N>>() + record.packed.len();
        self.unsorted.push(record);
        if self.unsorted_bytes < BYTES_IN_MEMORY { Ok(()) } else { self.write_run().map_err(disk_error) }
    }

    pub fn sorted(mut self) -> Result<Records<N>> {
        self.write_run().map_err(disk_error)?;
        let mut merge = Merge::new(self.runs).map_err(disk_error)?;
        Ok(Box::new(std::iter::from_fn(move || merge.least().map_err(disk_error).transpose())))
    }

    fn write_run(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Arc::new(tempfile::tempfile_in(&self.folder)?)),
        };
        let mut writer = BufWriter::with_capacity(64 << 10, &**file);
        let start = writer.stream_position()?;
        self.unsorted.sort_unstable();
        self.unsorted.drain(..).try_for_each(|record| record.encode(&mut writer))?;
        self.unsorted_bytes = 0;
        writer.flush()?;
        self.runs.push(Run { file: file.clone(), unread: start..writer.stream_position()? });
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
    runs: Vec<BufReader<Run>>,
    /// The next record of each run that has one.
    heads: BinaryHeap<Reverse<(Record<N>, usize)>>,
}

impl<const N: usize> Merge<N> {
    fn new(runs: Vec<Run>) -> io::Result<Self> {
        let mut runs: Vec<_> = runs.into_iter().map(BufReader::new).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(Self::next_of(run)?.map(|record| Reverse((record, index))));
        }
        Ok(Self { runs, heads })
    }

    fn least(&mut self) -> io::Result<Option<Record<N>>> {
        let Some(mut head) = self.heads.peek_mut() else { return Ok(None) };
        let Reverse((record, run)) = &mut *head;
        Ok(Some(match Self::next_of(&mut self.runs[*run])? {
            Some(next) => std::mem::replace(record, next),
            None => PeekMut::pop(head).0.0,
        }))
    }

    fn next_of(run: &mut BufReader<Run>) -> io::Result<Option<Record<N>>> {
        if run.fill_buf()?.is_empty() { Ok(None) } else { Record::decode(run).map(Some) }
    }
}

pub fn disk_error(error: io::Error) -> Error {
    Error::unavailable(format!("cannot use the import's temporary folder: {error}"))
}
