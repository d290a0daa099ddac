//! Packed values: a version byte, then postcard. They cannot gain a field, so primary data does not use them.

use std::io;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

/// The version of values that have none of their own. Some stored hashes and tokens are made from such bytes.
pub const VERSION: u8 = 1;

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    encode_as(VERSION, value)
}

pub fn encode_as<T: Serialize + ?Sized>(version: u8, value: &T) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    bytes.push(version);
    postcard::to_extend(value, bytes).expect("packed types have known lengths, and a Vec takes any size")
}

/// Streams the bytes that [`encode_as`] would return, for a value too large to hold twice.
pub fn write_as<T: Serialize + ?Sized>(version: u8, value: &T, mut to: impl io::Write) -> io::Result<()> {
    to.write_all(&[version])?;
    postcard::to_io(value, to).map(drop).map_err(io::Error::other)
}

/// Decodes a value and ignores trailing bytes, so a struct's first field can be read without the rest.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    decode_as(VERSION, bytes)
}

/// Fails with `NewerFormat` for a value of any other version.
pub fn decode_as<'a, T: Deserialize<'a>>(version: u8, bytes: &'a [u8]) -> Result<T> {
    let damaged =
        |why: &dyn std::fmt::Display| Error::new(ErrorKind::Damaged, format!("damaged data: {why}"));
    match bytes.split_first() {
        Some((&found, body)) if found == version => {
            postcard::from_bytes(body).map_err(|error| damaged(&error))
        }
        Some((found @ 1..0x20, _)) => Err(Error::new(
            ErrorKind::NewerFormat,
            format!("data of version {found} is another release's; this one reads version {version}"),
        )),
        _ => Err(damaged(&"no format version")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_packed_as_its_eight_bytes() {
        for hash in [0, 1 << 63, 0x7ff0_0000_0000_0001, u64::MAX] {
            let bytes = encode(&crate::ProductKey(hash));
            assert_eq!((&bytes[1..], decode(&bytes)), (&hash.to_le_bytes()[..], Ok(crate::ProductKey(hash))));
        }
    }

    #[test]
    fn tells_a_newer_format_from_damage() {
        let mut bytes = encode(&("shoes", 7u32));
        assert_eq!(decode::<(String, u32)>(&bytes), Ok(("shoes".into(), 7)));
        assert_eq!(decode::<(String, u32)>(&bytes[..3]).unwrap_err().kind, ErrorKind::Damaged);
        assert_eq!(decode::<String>(b"{\"text\": 1}").unwrap_err().kind, ErrorKind::Damaged);
        bytes[0] = VERSION + 1;
        assert_eq!(decode::<(String, u32)>(&bytes).unwrap_err().kind, ErrorKind::NewerFormat);
    }
}
