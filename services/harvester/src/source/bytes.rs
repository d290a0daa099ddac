//! Opens a file as UTF-8 text, however it is compressed and encoded.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use indicatif::ProgressBar;
use quick_xml::events::Event;
use vitrine_domain::{Error, Result};

use super::archive::Archive;
use super::errors::unreadable;
use super::limits::check_compression_ratio;
use super::lines::Text;
use super::parquet::ParquetLines;
use super::workbook::WORKBOOK;
use crate::progress;

const BUFFER_BYTES: usize = 64 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const PARQUET_MAGIC: &[u8] = b"PAR1";
const OLD_WORKBOOK_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub enum Content {
    Text(Text),
    Workbook(Archive),
}

/// Opens a file. A byte-order mark wins over `encoding`, and that over what an XML file declares.
pub fn open(path: &Path, mut encoding: Option<&'static Encoding>, activity: &str) -> Result<Content> {
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::invalid("this is a folder or a pipe, not a file"));
    }
    let bar = progress::bytes(format!("{activity} {}", path.display()), metadata.len());
    let open = || File::open(path).map_err(unreadable);
    let mut file = buffered(bar.wrap_read(open()?));
    let mut bytes = match file.fill_buf().map_err(unreadable)? {
        start if start.starts_with(PARQUET_MAGIC) => {
            encoding = None;
            buffered(ParquetLines::new(open()?, bar)?)
        }
        start if start.starts_with(OLD_WORKBOOK_MAGIC) => {
            return Err(Error::invalid(
                "this workbook is an .xls file or has a password; save it as .xlsx or CSV",
            ));
        }
        start if start.starts_with(ZIP_MAGIC) => match Archive::open(path, bar)? {
            archive if archive.has(WORKBOOK) => return Ok(Content::Workbook(archive)),
            archive => archive.only_file()?,
        },
        start if start.starts_with(&GZIP_MAGIC) => {
            buffered(Unzipped { decoder: MultiGzDecoder::new(file), packed: bar, unpacked: 0 })
        }
        _ => file,
    };
    let declared = declared_encoding(bytes.fill_buf().map_err(unreadable)?);
    let has_mark = Encoding::for_bom(bytes.fill_buf().map_err(unreadable)?).is_some();
    // Decoding UTF-8 would replace its faults, which must be refused.
    let encoding = encoding.or(declared).filter(|encoding| *encoding != UTF_8 && !has_mark);
    let mut decoding = DecodeReaderBytesBuilder::new();
    decoding.encoding(encoding).utf8_passthru(true).strip_bom(true);
    Ok(Content::Text(buffered(decoding.build(bytes))))
}

pub fn buffered(reader: impl Read + 'static) -> Text {
    BufReader::with_capacity(BUFFER_BYTES, Box::new(reader))
}

/// Returns the encoding that an XML declaration names, unless it is a form of Unicode.
fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(start).read_event() else {
        return None;
    };
    let named = Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    Some(named).filter(|named| named.output_encoding() != UTF_8)
}

struct Unzipped {
    decoder: MultiGzDecoder<Text>,
    packed: ProgressBar,
    unpacked: u64,
}

impl Read for Unzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.unpacked += count as u64;
        let read_ahead = self.decoder.get_ref().buffer().len() as u64;
        check_compression_ratio(self.packed.position() - read_ahead, self.unpacked).map(|()| count)
    }
}
