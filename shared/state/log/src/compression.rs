//! Encodes large values as LZ4 frames with a checksum.

use std::io::{self, BufWriter, Read, Write};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_records::Durable;

pub fn compress<W: Write>(value: &impl Durable, to: W) -> io::Result<W> {
    let frame = FrameInfo::new().content_checksum(true).block_size(BlockSize::Max256KB);
    let mut encoder = BufWriter::new(FrameEncoder::with_frame_info(frame, to));
    value.write(&mut encoder)?;
    Ok(encoder.into_inner()?.finish()?)
}

/// Takes ownership of the compressed bytes, to free them before the value is built.
pub fn decompress<T: Durable>(compressed: impl AsRef<[u8]>) -> Result<T> {
    let mut encoded = Vec::with_capacity(2 * compressed.as_ref().len());
    let read = FrameDecoder::new(compressed.as_ref()).read_to_end(&mut encoded);
    drop(compressed);
    read.map_err(|error| Error::new(ErrorKind::Damaged, format!("damaged data: {error}")))?;
    T::decode(&encoded)
}

/// Verifies the checksum without decoding the value.
pub(crate) fn is_intact(compressed: &[u8]) -> bool {
    // The decoder takes a frame that is cut between two blocks for one that has ended.
    let has_end_mark = compressed.last_chunk::<8>().is_some_and(|end| end.starts_with(&[0; 4]));
    has_end_mark && io::copy(&mut FrameDecoder::new(compressed), &mut io::sink()).is_ok_and(|bytes| bytes > 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::Numbers;

    #[test]
    fn no_changed_or_missing_byte_gives_another_value() {
        let value = Numbers((0..300).map(|n| n * n % 1_000).collect());
        let compressed = compress(&value, Vec::new()).unwrap();
        assert_eq!(decompress(&compressed), Ok(value.clone()));
        assert!(is_intact(&compressed));
        for place in 0..compressed.len() {
            let mut changed = compressed.clone();
            changed[place] ^= 2;
            for damaged in [&changed[..], &compressed[..place]] {
                match decompress::<Numbers>(damaged) {
                    Ok(read) => assert_eq!(read, value),
                    Err(error) => assert_eq!((error.kind, is_intact(damaged)), (ErrorKind::Damaged, false)),
                }
            }
        }
    }
}
