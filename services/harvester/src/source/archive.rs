//! Reads the files of a ZIP archive as streams.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::read::DeflateDecoder;
use indicatif::ProgressBar;
use rawzip::{CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder};
use vitrine_domain::{Error, Result, limits};

use super::bytes::buffered;
use super::errors::unreadable;
use super::limits::check_compression_ratio;
use super::lines::Text;

const MAX_FILES: usize = 50_000;

pub struct Archive {
    path: PathBuf,
    zip: ZipArchive<FileReader>,
    /// Each file by its name in lower case. One that has a password has no method.
    files: HashMap<String, (ZipArchiveEntryWayfinder, Option<CompressionMethod>)>,
    bar: ProgressBar,
}

impl Archive {
    pub fn open(path: &Path, bar: ProgressBar) -> Result<Self> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let zip =
            ZipArchive::from_file(File::open(path).map_err(unreadable)?, &mut buffer).map_err(damaged)?;
        let mut files = HashMap::new();
        let mut entries = zip.entries(&mut buffer);
        while let Some(entry) = entries.next_entry().map_err(damaged)? {
            let name = String::from_utf8_lossy(entry.file_path().as_bytes()).to_lowercase();
            // macOS adds a folder of its own to what it packs.
            if !entry.is_dir() && !name.starts_with("__macosx/") {
                let method = (!entry.flags().is_encrypted()).then(|| entry.compression_method());
                files.insert(name, (entry.wayfinder(), method));
            }
            limits::at_most("the archive's list of files", files.len(), MAX_FILES)?;
        }
        Ok(Self { path: path.into(), zip, files, bar })
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(&name.to_lowercase())
    }

    pub fn only_file(&self) -> Result<Text> {
        match Vec::from_iter(self.files.keys())[..] {
            [name] => self.read(name),
            _ => Err(Error::invalid(
                "this ZIP archive is no .xlsx workbook, and has several files; unpack it, or save it as .xlsx or CSV",
            )),
        }
    }

    pub fn read(&self, name: &str) -> Result<Text> {
        let missing = || Error::invalid(format!("the workbook is damaged: it lacks {name:.60?}"));
        let &(wayfinder, method) = self.files.get(&name.to_lowercase()).ok_or_else(missing)?;
        let entry = self.zip.get_entry(wayfinder).map_err(damaged)?;
        let (start, end) = entry.compressed_data_range();
        let mut file = File::open(&self.path).map_err(unreadable)?;
        // The verifying reader holds a file to the size that it declares.
        let packed = end.min(file.metadata().map_err(unreadable)?.len()).saturating_sub(start);
        check_compression_ratio(packed, wayfinder.uncompressed_size_hint()).map_err(unreadable)?;
        file.seek(SeekFrom::Start(start)).map_err(unreadable)?;
        let bytes = self.bar.wrap_read(file.take(packed));
        match method {
            Some(CompressionMethod::STORE) => Ok(buffered(entry.verifying_reader(bytes))),
            Some(CompressionMethod::DEFLATE) => {
                Ok(buffered(entry.verifying_reader(DeflateDecoder::new(bytes))))
            }
            _ => Err(Error::invalid("the archive has a password or an unusual compression; unpack it")),
        }
    }
}

fn damaged(error: rawzip::Error) -> Error {
    Error::invalid(format!("the workbook or ZIP archive is damaged or cut short ({error})"))
}
