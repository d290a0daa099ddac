//! The entries of one flush, in three segments, so that a pass over one part reads none of the others.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use vitrine_domain::{ProductNo, Result, prefetch};
use xxhash_rust::xxh3::xxh3_64;

use crate::Entry;
use crate::packed::Packed;
use crate::segment::{Folder, Segment};

/// A head is stored after its checksum, and then these, which the checksum covers too: its own length, its
/// product's number, and its body's offset and checksum.
type Prefix = ((u32, ProductNo), (u64, u32));
const HEAD_START: usize = u32::BYTES + Prefix::BYTES;
/// Most heads are no longer than this.
const PREFETCHED_BYTES: usize = 160;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Batch {
    heads: Segment,
    bodies: Segment,
    /// Each line has a product's title and brand in lower case, a tab, and its number.
    titles: Segment,
    pub entries: usize,
    /// How many of the entries have not been replaced.
    pub live: usize,
    /// Every copy of the batch shares it, so damage that a page or a harvest finds is known to the catalogue.
    #[serde(skip)]
    is_damaged: Arc<AtomicBool>,
}

/// Stored bytes that are checked only if they are read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StoredBody<'a> {
    batch: &'a Batch,
    offset: usize,
    checksum: u32,
}

fn checksum(bytes: &[u8]) -> u32 {
    xxh3_64(bytes) as u32
}

impl<'a> StoredBody<'a> {
    pub fn read(self, length: usize) -> Option<&'a [u8]> {
        self.batch.checked(self.batch.bodies.bytes.get(self.offset..self.offset + length), self.checksum)
    }
}

impl Batch {
    /// Also returns the offset of each entry. None counts as live yet.
    pub fn write<'a>(
        folder: &Folder,
        entries: impl Iterator<Item = (ProductNo, Entry<'a>)>,
    ) -> Result<(Self, Vec<usize>)> {
        let mut heads = folder.create()?;
        let mut bodies = folder.create()?;
        let mut titles = folder.create()?;
        let mut offsets = Vec::new();
        let mut prefix = Vec::new();
        for (no, entry) in entries {
            offsets.push(heads.length);
            prefix.clear();
            ((entry.head().len() as u32, no), (bodies.length as u64, checksum(entry.body())))
                .pack(&mut prefix);
            prefix.extend_from_slice(entry.head());
            heads.put(&checksum(&prefix).to_le_bytes())?;
            heads.put(&prefix)?;
            bodies.put(entry.body())?;
            let words = entry.title_and_brand().to_lowercase().replace('\n', " ");
            titles.put(format!("{words}\t{}\n", no.0).as_bytes())?;
        }
        let batch = Self {
            heads: heads.finish()?,
            bodies: bodies.finish()?,
            titles: titles.finish()?,
            entries: offsets.len(),
            live: 0,
            is_damaged: Arc::default(),
        };
        Ok((batch, offsets))
    }

    /// Returns an entry's head and body, unless the head is damaged.
    #[inline(always)]
    pub fn at(&self, offset: usize) -> Option<(&[u8], StoredBody<'_>)> {
        let stored = &self.heads.bytes[offset..];
        let (expected, ((length, _), (body, checksum))) = <(u32, Prefix)>::unpack(&mut &*stored);
        let checked = self.checked(stored.get(u32::BYTES..HEAD_START + length as usize), expected)?;
        Some((&checked[Prefix::BYTES..], StoredBody { batch: self, offset: body as usize, checksum }))
    }

    #[inline]
    fn checked<'a>(&self, bytes: Option<&'a [u8]>, expected: u32) -> Option<&'a [u8]> {
        let intact = bytes.filter(|bytes| checksum(bytes) == expected);
        if intact.is_none() {
            self.is_damaged.store(true, Relaxed);
        }
        intact
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    #[inline]
    pub fn prefetch(&self, offset: usize) {
        let head = &self.heads.bytes[offset..];
        prefetch(&head[..head.len().min(PREFETCHED_BYTES)]);
    }

    /// Returns each entry's number and offset, unless the batch is damaged.
    pub fn contents(&self) -> Result<Vec<(ProductNo, usize)>> {
        self.heads.check()?;
        self.bodies.check()?;
        let mut offset = 0;
        let next = |_| {
            let (_, ((length, no), _)) = <(u32, Prefix)>::unpack(&mut &self.heads.bytes[offset..]);
            let end = offset + HEAD_START + length as usize;
            (no, std::mem::replace(&mut offset, end))
        };
        Ok((0..self.entries).map(next).collect())
    }

    /// Returns the products whose line has all the words.
    pub fn with_words<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = ProductNo> {
        let text: &[u8] = &self.titles.bytes;
        let longest = words.iter().max_by_key(|word| word.len());
        longest.into_iter().flat_map(move |word| memmem::find_iter(text, word)).filter_map(move |at| {
            let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
            let end = at + memchr::memchr(b'\n', &text[at..])?;
            let (line, number) = str::from_utf8(&text[start..end]).ok()?.rsplit_once('\t')?;
            words.iter().all(|word| line.contains(word)).then(|| number.parse().ok().map(ProductNo))?
        })
    }

    pub fn segments(&mut self) -> [&mut Segment; 3] {
        [&mut self.heads, &mut self.bodies, &mut self.titles]
    }
}
