//! The backup file: a signature, then frames. Each is a length, a checksum and an LZ4 block.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use vitrine_domain::shopper::message::EventRecord;
use vitrine_domain::{ShopId, ShopperKey, Time};
use vitrine_log::{Decoded, Positions, Topic};
use vitrine_profile::bulk::Profiles;
use vitrine_records::{Durable, durable, message, oneof, wrapped};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Its last byte is the version of this layout.
pub const SIGNATURE: &[u8; 16] = b"Vitrine backup\n\x02";
const MAX_FRAME_BYTES: usize = 128 << 20;

pub enum Frame {
    Profiles(ShopId, Profiles),
    Erasures(ShopId, Vec<(ShopperKey, Time)>),
    /// A piece of ranking's encoded state.
    Counts(Vec<u8>),
    /// Events come after all profiles.
    Events(Vec<Decoded<EventRecord>>),
    /// Keys and payloads of a compacted topic.
    Records(Topic, Vec<KeyedRecord>),
    End(Manifest),
}

pub struct Manifest {
    pub id: u64,
    /// The directory's fingerprint.
    pub deployment: [u8; 32],
    pub begun_at: Time,
    pub shops: Vec<ShopId>,
    /// Profiles and counts hold the events before this position. A file of erasures alone has no cut.
    pub cut: Option<Positions>,
    /// Where a restore looks for later erasures. It is empty if the profiles were in Aerospike.
    pub data_folder: String,
}

pub struct KeyedRecord {
    pub key: Vec<u8>,
    pub payload: Vec<u8>,
}

durable!(Frame => BackupFrame);
wrapped!(Frame => BackupFrame { kind });
oneof!(Frame => backup_frame::Kind {
    Profiles(shop, profiles) in BackupProfiles,
    Erasures(shop, erasures) in BackupErasures,
    Counts(piece),
    Events(records) in BackupEvents,
    Records(topic, records) in BackupRecords,
    End(manifest),
});
message!(KeyedRecord => KeyedRecord { key, payload });
message!(Manifest => Manifest { id, deployment, begun_at, shops, cut, data_folder });

pub fn ledger(profiles: &Profiles) -> Vec<(ShopperKey, Time)> {
    profiles.iter().filter_map(|(shopper, profile)| Some((*shopper, profile.erased_at?))).collect()
}

/// The checksum covers the frame's index, so that one that is lost or out of place shows too.
pub fn encode_frame(frame: &Frame, index: u64) -> Vec<u8> {
    let block = lz4_flex::block::compress_prepend_size(&frame.encode());
    let length = block.len() as u32;
    let checksum = xxh3_64_with_seed(&block, index);
    [&length.to_le_bytes()[..], &checksum.to_le_bytes(), &block].concat()
}

/// A file that has been read through, and is whole.
pub struct BackupFile {
    file: File,
    pub manifest: Manifest,
    pub format: u8,
    profiles: usize,
    erasures: usize,
}

impl BackupFile {
    pub fn open(path: &Path) -> Result<Self> {
        let checked = File::open(path).map_err(Into::into).and_then(Self::check);
        checked.with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn check(file: File) -> Result<Self> {
        let mut frames = Frames::of(&file)?;
        let mut profiles = 0;
        let mut erasures = 0;
        let manifest = loop {
            match frames.read()? {
                Frame::Profiles(_, part) => {
                    profiles += part.iter().filter(|(_, profile)| profile.order.is_none()).count();
                    erasures += ledger(&part).len();
                }
                Frame::Erasures(_, ledger) => erasures += ledger.len(),
                Frame::End(manifest) => break manifest,
                _ => {}
            }
        };
        ensure!(frames.input.fill_buf()?.is_empty(), "it is damaged: there is more after its end");
        let format = frames.format;
        Ok(Self { file, manifest, format, profiles, erasures })
    }

    /// Reads the frames from the start, up to the end frame.
    pub fn frames(&mut self) -> Result<impl Iterator<Item = Result<Frame>>> {
        let mut frames = Frames::of(&self.file)?;
        Ok(std::iter::repeat_with(move || frames.read())
            .take_while(|frame| !matches!(frame, Ok(Frame::End(_)))))
    }
}

impl fmt::Display for BackupFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { manifest: Manifest { begun_at, shops, .. }, profiles, erasures, .. } = self;
        write!(f, "shops: {}, profiles: {profiles}, erasures: {erasures}, as of {begun_at}", shops.len())
    }
}

struct Frames<'a> {
    input: BufReader<&'a File>,
    index: u64,
    format: u8,
}

impl<'a> Frames<'a> {
    fn of(mut file: &'a File) -> Result<Self> {
        file.rewind()?;
        let mut frames = Self { input: BufReader::new(file), index: 0, format: 0 };
        let [name @ .., version] = frames.array::<16>()?;
        let [ours @ .., our_version] = *SIGNATURE;
        ensure!(name == ours, "it is not a backup of Vitrine");
        ensure!(
            (1..=our_version).contains(&version),
            "its format is {version}, and this release reads up to {our_version}"
        );
        Ok(Self { format: version, ..frames })
    }

    fn read(&mut self) -> Result<Frame> {
        let length = u32::from_le_bytes(self.array()?) as usize;
        let checksum = u64::from_le_bytes(self.array()?);
        let damaged = format!("it is damaged in frame {}", self.index);
        ensure!(length <= MAX_FRAME_BYTES, damaged);
        let mut block = vec![0; length];
        self.fill(&mut block)?;
        ensure!(xxh3_64_with_seed(&block, self.index) == checksum, damaged);
        self.index += 1;
        Ok(Frame::decode(&lz4_flex::block::decompress_size_prepended(&block).context(damaged)?)?)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        match self.input.read_exact(bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => bail!("it is cut short"),
            result => Ok(result?),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn sample() -> [Vec<u8>; 4] {
        let manifest = Manifest {
            id: 1,
            deployment: [2; 32],
            begun_at: Time(3),
            shops: Vec::new(),
            cut: None,
            data_folder: String::new(),
        };
        let piece = |index| encode_frame(&Frame::Counts("counts".into()), index);
        [SIGNATURE.into(), piece(0), piece(1), encode_frame(&Frame::End(manifest), 2)]
    }

    fn refusal(bytes: &[u8]) -> Option<String> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        BackupFile::check(file).err().map(|error| error.to_string())
    }

    #[test]
    fn a_file_cut_or_changed_at_any_byte_is_refused() {
        let whole = sample().concat();
        assert_eq!(refusal(&whole), None);
        for offset in 0..whole.len() {
            assert_eq!(refusal(&whole[..offset]).unwrap(), "it is cut short");
            let mut changed = whole.clone();
            changed[offset] ^= 0x10;
            assert!(refusal(&changed).is_some(), "byte {offset}");
        }
    }

    #[test]
    fn a_lost_frame_a_second_file_and_a_newer_format_are_refused() {
        let [signature, first, _, end] = sample();
        assert!(refusal(&[signature, first, end].concat()).unwrap().contains("damaged in frame 1"));
        assert!(refusal(&sample().concat().repeat(2)).unwrap().contains("more after its end"));
        let mut newer = sample().concat();
        newer[15] += 1;
        assert!(refusal(&newer).unwrap().contains("its format is 3"));
    }
}
