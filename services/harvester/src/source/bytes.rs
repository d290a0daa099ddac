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

use super::errors::unreadable;
use super::limits::check_compression_ratio;
use super::lines::Text;
use super::parquet::ParquetLines;
use crate::progress;

const BUFFER_BYTES: usize = 64 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const PARQUET_MAGIC: &[u8] = b"PAR1";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub fn open(path: &Path, activity: &str) -> Result<Text> {
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::invalid("this is a folder or a pipe, not a file"));
    }
    let bar = progress::bytes(format!("{activity} {}", path.display()), metadata.len());
    let open = || File::open(path).map_err(unreadable);
    let mut file = buffered(bar.wrap_read(open()?));
    let mut bytes = match file.fill_buf().map_err(unreadable)? {
        start if start.starts_with(PARQUET_MAGIC) => return Ok(buffered(ParquetLines::new(open()?, bar)?)),
        start if start.starts_with(ZIP_MAGIC) => {
            return Err(Error::invalid("this is a workbook or a ZIP archive; save or unpack it as CSV"));
        }
        start if start.starts_with(&GZIP_MAGIC) => {
            buffered(Unzipped { decoder: MultiGzDecoder::new(file), packed: bar, unpacked: 0 })
        }
        _ => file,
    };
    let declared = declared_encoding(bytes.fill_buf().map_err(unreadable)?);
    let mut decoding = DecodeReaderBytesBuilder::new();
    Ok(buffered(decoding.encoding(declared).utf8_passthru(true).strip_bom(true).build(bytes)))
}

fn buffered(reader: impl Read + 'static) -> Text {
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
