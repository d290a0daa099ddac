//! Reads the folders of fjall's keyspaces. The file `current` names a manifest, which lists the tables.
//! Each gives the checksum of the next, but fjall compares none of them when it opens a store.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::damage::{Damage, Remedy};
use crate::files::{if_found, names_in, read_array};

/// The id of the keyspace that holds the names and options of the others.
pub const META: u64 = 0;
const CURRENT: &str = "current";
const TABLES: &str = "tables";

pub struct Keyspace {
    pub id: u64,
    folder: PathBuf,
}

#[derive(Clone, Copy)]
struct Table {
    id: u64,
    checksum: u128,
    global_seqno: u64,
}

/// Each level has runs of tables.
type Levels = Vec<Vec<Vec<Table>>>;

struct Manifest {
    version: u64,
    bytes: Vec<u8>,
}

pub fn list(store: &Path) -> io::Result<BTreeSet<u64>> {
    Ok(names_in(&store.join("keyspaces"))?.iter().filter_map(|name| name.parse().ok()).collect())
}

/// Returns the version of each keyspace's manifest, which every flush raises.
pub fn versions(store: &Path) -> io::Result<BTreeMap<u64, u64>> {
    let version = |id| {
        let mut current = File::open(Keyspace::new(store, id).folder.join(CURRENT)).ok()?;
        Some((id, u64::from_le_bytes(read_array(&mut current).ok()?)))
    };
    Ok(list(store)?.into_iter().filter_map(version).collect())
}

impl Keyspace {
    pub fn new(store: &Path, id: u64) -> Self {
        Self { id, folder: store.join("keyspaces").join(id.to_string()) }
    }

    pub fn table_path(&self, table: u64) -> PathBuf {
        self.folder.join(TABLES).join(table.to_string())
    }

    pub fn is_created(&self) -> bool {
        self.folder.join(CURRENT).exists()
    }

    pub fn has_tables(&self) -> bool {
        fs::read_dir(self.folder.join(TABLES)).is_ok_and(|mut tables| tables.next().is_some())
    }

    /// Verifies every byte of the keyspace's tables. Files that the manifest does not list are unfinished or
    /// replaced, and are not checked.
    pub fn check(&self) -> io::Result<Vec<Damage>> {
        let manifest = match self.manifest()? {
            Ok(manifest) => manifest,
            Err(path) => return Ok(vec![Damage::of_file(path, Remedy::Restore)]),
        };
        let mut damage = Vec::new();
        for table in manifest.levels()?.into_iter().flatten().flatten() {
            let path = self.table_path(table.id);
            if if_found(checksum_of(&path))? != Some(table.checksum) {
                let without = Remedy::DropTable { keyspace: self.id, table: table.id };
                damage.push(Damage::of_file(path, if self.id == META { Remedy::Restore } else { without }));
            }
        }
        Ok(damage)
    }

    /// Reads the current manifest. The inner error is the path of the file that is damaged or missing.
    fn manifest(&self) -> io::Result<Result<Manifest, PathBuf>> {
        let current = self.folder.join(CURRENT);
        let pointer = if_found(fs::read(&current))?.unwrap_or_default();
        let Some((version, checksum)) = pointer.split_first_chunk() else { return Ok(Err(current)) };
        let version = u64::from_le_bytes(*version);
        let path = self.folder.join(format!("v{version}"));
        let bytes = if_found(fs::read(&path))?.unwrap_or_default();
        let is_intact = checksum.starts_with(&xxh3_128(&bytes).to_le_bytes());
        Ok(if is_intact { Ok(Manifest { version, bytes }) } else { Err(path) })
    }

    /// Makes `copy` the same keyspace without some tables. The others are linked, since they never change.
    pub fn copy_without(&self, copy: &Self, is_dropped: impl Fn(u64) -> bool) -> io::Result<()> {
        let manifest = self.manifest()?.map_err(|_| io::Error::other("a manifest is damaged"))?;
        let mut levels = manifest.levels()?;
        for level in &mut levels {
            level.iter_mut().for_each(|run| run.retain(|table| !is_dropped(table.id)));
            level.retain(|run| !run.is_empty());
        }
        fs::create_dir_all(copy.folder.join(TABLES))?;
        for table in levels.iter().flatten().flatten() {
            let from = self.table_path(table.id);
            let to = copy.table_path(table.id);
            fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
        }
        let bytes = manifest.with_levels(&levels)?;
        let pointer = [&manifest.version.to_le_bytes()[..], &xxh3_128(&bytes).to_le_bytes(), &[0]].concat();
        fs::write(copy.folder.join(format!("v{}", manifest.version)), bytes)?;
        fs::write(copy.folder.join(CURRENT), pointer)
    }

    /// Finds the keyspace's name, for messages. The tables of [`META`] are not compressed, and have each name
    /// after `n`, the id and a length.
    pub fn name(&self, store: &Path) -> Option<String> {
        let key = [&b"n"[..], &self.id.to_be_bytes()].concat();
        fs::read_dir(Self::new(store, META).folder.join(TABLES)).ok()?.flatten().find_map(|table| {
            let bytes = fs::read(table.path()).ok()?;
            let (length, rest) = bytes[memchr::memmem::find(&bytes, &key)? + key.len()..].split_first()?;
            String::from_utf8(rest.get(..usize::from(*length))?.to_vec()).ok()
        })
    }
}

impl Manifest {
    fn sections(&self) -> io::Result<Vec<(Vec<u8>, &[u8])>> {
        let archive = sfa::Reader::from_reader(&mut Cursor::new(&self.bytes)).map_err(io::Error::other)?;
        let content = |entry: &sfa::TocEntry| &self.bytes[entry.pos() as usize..][..entry.len() as usize];
        Ok(archive.toc().iter().map(|entry| (entry.name().to_vec(), content(entry))).collect())
    }

    fn levels(&self) -> io::Result<Levels> {
        let section = self.sections()?.into_iter().find(|(name, _)| name == TABLES.as_bytes());
        let (_, mut from) = section.ok_or_else(|| io::Error::other("a manifest lists no tables"))?;
        let run = |from: &mut &[u8]| {
            (0..u32::from_le_bytes(read_array(from)?)).map(|_| Table::read(from)).collect()
        };
        let level = |from: &mut &[u8]| (0..u8::from_le_bytes(read_array(from)?)).map(|_| run(from)).collect();
        (0..u8::from_le_bytes(read_array(&mut from)?)).map(|_| level(&mut from)).collect()
    }

    fn with_levels(&self, levels: &Levels) -> io::Result<Vec<u8>> {
        let mut tables = vec![levels.len() as u8];
        for level in levels {
            tables.push(level.len() as u8);
            for run in level {
                tables.extend((run.len() as u32).to_le_bytes());
                run.iter().for_each(|table| table.write(&mut tables));
            }
        }
        let mut archive = sfa::Writer::from_writer(Cursor::new(Vec::new()));
        for (name, content) in self.sections()? {
            let content = if name == TABLES.as_bytes() { &tables } else { content };
            archive.start(name)?;
            archive.write_all(content)?;
        }
        Ok(archive.into_inner().map_err(io::Error::other)?.into_inner())
    }
}

impl Table {
    fn read(from: &mut impl Read) -> io::Result<Self> {
        let id = u64::from_le_bytes(read_array(from)?);
        let [_checksum_type] = read_array(from)?;
        Ok(Self {
            id,
            checksum: u128::from_le_bytes(read_array(from)?),
            global_seqno: u64::from_le_bytes(read_array(from)?),
        })
    }

    fn write(&self, to: &mut Vec<u8>) {
        to.extend(self.id.to_le_bytes());
        to.push(0);
        to.extend(self.checksum.to_le_bytes());
        to.extend(self.global_seqno.to_le_bytes());
    }
}

fn checksum_of(path: &Path) -> io::Result<u128> {
    let mut file = File::open(path)?;
    let mut hasher = Xxh3Default::new();
    let mut buffer = vec![0; 256 << 10];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest128()),
            bytes => hasher.update(&buffer[..bytes]),
        }
    }
}
