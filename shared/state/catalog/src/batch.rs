//! The entries of one flush, in three segments, so that a pass over one part reads none of the others.

use memchr::memmem;
use serde::{Deserialize, Serialize};
use vitrine_domain::{ProductNo, Result, prefetch};

use crate::Entry;
use crate::packed::Packed;
use crate::segment::{Folder, Segment};

/// A head is stored after its product's number and the offset of its body.
type Prefix = (ProductNo, u64);
/// Most heads are no longer than this.
const PREFETCHED_BYTES: usize = 128;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Batch {
    heads: Segment,
    bodies: Segment,
    /// Each line has a product's title and brand in lower case, a tab, and its number.
    titles: Segment,
    pub entries: usize,
    /// How many of the entries have not been replaced.
    pub live: usize,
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
            (no, bodies.length as u64).pack(&mut prefix);
            heads.put(&prefix)?;
            heads.put(entry.head())?;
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
        };
        Ok((batch, offsets))
    }

    /// Returns the bytes from an entry's head on, and those from its body on.
    #[inline(always)]
    pub fn at(&self, offset: usize) -> (&[u8], &[u8]) {
        let mut head = &self.heads.bytes[offset..];
        let (_, body) = Prefix::unpack(&mut head);
        (head, &self.bodies.bytes[body as usize..])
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
            let mut head = &self.heads.bytes[offset..];
            let (no, _) = Prefix::unpack(&mut head);
            let end = offset + Prefix::BYTES + Entry::read(head, Some(&[]), &[]).head().len();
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
