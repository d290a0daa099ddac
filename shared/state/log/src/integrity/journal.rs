//! Reads fjall's journals without changing them. fjall's own reader cuts a journal at the first bad byte.
//!
//! A journal is a run of batches, and may end in zeros. A batch is a header, its items, and their checksum.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

use crate::files::{names_in, read_array};

/// fjall starts a new journal only once the current one is longer than this.
pub const JOURNAL_BYTES: u64 = 64_000_000;
/// These bytes end each batch, and are also all that the store's `version` file holds.
pub const MAGIC: &[u8; 4] = b"FJL\x03";
/// No store's sequence numbers reach this limit.
pub const SEQNO_LIMIT: u64 = 1 << 62;
/// These bytes of a batch hold its sequence number, which its checksum leaves out.
pub const SEQNO_BYTES: Range<usize> = 5..13;

const START: u8 = 1;
const ITEM: u8 = 2;
const END: u8 = 3;
const CLEAR: u8 = 4;
const BUFFER_BYTES: usize = 16 << 10;

pub fn path(store: &Path, id: u64) -> PathBuf {
    store.join(format!("{id}.jnl"))
}

pub fn list(store: &Path) -> io::Result<BTreeSet<u64>> {
    Ok(names_in(store)?.iter().filter_map(|name| name.strip_suffix(".jnl")?.parse().ok()).collect())
}

pub struct Batch {
    pub seqno: u64,
    pub bytes: u64,
    pub keyspaces: Vec<u64>,
}

/// A position in a journal, up to which the journal is intact.
pub struct Cursor {
    file: BufReader<File>,
    pub length: u64,
    pub last_seqno: Option<u64>,
}

impl Cursor {
    /// `last_seqno` is the last sequence number of the previous journal.
    pub fn open(path: &Path, last_seqno: Option<u64>) -> io::Result<Self> {
        Ok(Self { file: BufReader::with_capacity(BUFFER_BYTES, File::open(path)?), length: 0, last_seqno })
    }

    /// Moves past the batches that are intact and in order.
    pub fn advance(&mut self, mut each: impl FnMut(Batch)) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.length))?;
        while let Some(batch) = read_batch(&mut self.file)? {
            if Some(batch.seqno) <= self.last_seqno || batch.seqno >= SEQNO_LIMIT {
                break;
            }
            self.length += batch.bytes;
            self.last_seqno = Some(batch.seqno);
            each(batch);
        }
        Ok(())
    }

    /// Returns the bytes after the cursor, without most of the zeros that fill a new journal. The result is
    /// empty if all are zeros.
    pub fn rest(&mut self) -> io::Result<Vec<u8>> {
        self.file.seek(SeekFrom::Start(self.length))?;
        let mut rest = Vec::new();
        let mut skipped = 0;
        loop {
            let chunk = self.file.fill_buf()?;
            let bytes = chunk.len();
            if bytes == 0 {
                return Ok(rest);
            }
            if *chunk == [0; BUFFER_BYTES][..bytes] {
                skipped += bytes;
            } else {
                rest.resize(rest.len() + std::mem::take(&mut skipped), 0);
                rest.extend_from_slice(chunk);
            }
            self.file.consume(bytes);
        }
    }
}

/// Finds the byte range and sequence number of each intact batch, whatever lies between them.
pub fn find_batches(bytes: &[u8]) -> impl Iterator<Item = (Range<usize>, u64)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + memchr::memchr(START, &bytes[from..])?;
            from = start + 1;
            if let Ok(Some(batch)) = read_batch(&mut &bytes[start..]) {
                from = start + batch.bytes as usize;
                return Some((start..from, batch.seqno));
            }
        }
    })
}

/// Returns `None` unless an intact batch comes next.
fn read_batch(from: &mut impl BufRead) -> io::Result<Option<Batch>> {
    match parse_batch(from) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        parsed => parsed,
    }
}

fn parse_batch(from: &mut impl BufRead) -> io::Result<Option<Batch>> {
    if read_array(from)? != [START] {
        return Ok(None);
    }
    let count = u32::from_le_bytes(read_array(from)?);
    let seqno = u64::from_le_bytes(read_array(from)?);
    let mut items = HashingReader { from, hasher: Xxh3Default::new(), bytes: 0 };
    let mut keyspaces = Vec::new();
    for _ in 0..count {
        let Some(keyspace) = items.item()? else { return Ok(None) };
        if !keyspaces.contains(&keyspace) {
            keyspaces.push(keyspace);
        }
    }
    let HashingReader { from, hasher, bytes } = items;
    let trailer: [u8; 13] = read_array(from)?;
    let is_intact =
        trailer[0] == END && trailer[1..9] == hasher.digest().to_le_bytes() && trailer.ends_with(MAGIC);
    let bytes = bytes + (SEQNO_BYTES.end + trailer.len()) as u64;
    Ok(is_intact.then_some(Batch { seqno, bytes, keyspaces }))
}

struct HashingReader<'a, R> {
    from: &'a mut R,
    hasher: Xxh3Default,
    bytes: u64,
}

impl<R: BufRead> HashingReader<'_, R> {
    /// Reads an item, and returns the id of its keyspace.
    fn item(&mut self) -> io::Result<Option<u64>> {
        match read_array(self)? {
            [ITEM] => {}
            [CLEAR] => return Ok(Some(u64::from_le_bytes(read_array(self)?))),
            _ => return Ok(None),
        }
        let [_value_type, _compression] = read_array(self)?;
        let keyspace = u64::from_le_bytes(read_array(self)?);
        let key_bytes = u16::from_le_bytes(read_array(self)?);
        let value_bytes = u32::from_le_bytes(read_array(self)?);
        // The store compresses no journal, so the size on disk is the same.
        if value_bytes != u32::from_le_bytes(read_array(self)?) {
            return Ok(None);
        }
        self.skip(usize::from(key_bytes) + value_bytes as usize)?;
        Ok(Some(keyspace))
    }

    fn skip(&mut self, mut bytes: usize) -> io::Result<()> {
        self.bytes += bytes as u64;
        while bytes > 0 {
            let buffered = self.from.fill_buf()?;
            let taken = buffered.len().min(bytes);
            if taken == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            self.hasher.update(&buffered[..taken]);
            self.from.consume(taken);
            bytes -= taken;
        }
        Ok(())
    }
}

impl<R: BufRead> Read for HashingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.from.read(buffer)?;
        self.hasher.update(&buffer[..bytes]);
        self.bytes += bytes as u64;
        Ok(bytes)
    }
}
