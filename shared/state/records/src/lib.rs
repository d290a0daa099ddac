//! How primary data is stored: a byte that gives the format, and then a message of `vitrine.store.v1`.
//!
//! To add a field, add it to the type, to its message, and to the [`message!`] that joins the two.

mod convert;
mod format1;
mod profile;
mod rebuildable;
#[cfg(test)]
mod tests;
mod unknown_fields;

use std::fmt::Display;
use std::io;

use prost::Message;
use vitrine_domain::ErrorKind;
pub use vitrine_domain::{Error, Result};

pub use crate::convert::{Convert, from_protos, unknown_kind};
pub use crate::format1::Format1;
pub use crate::profile::{decode_history, history_length};

#[allow(clippy::all, reason = "generated")]
pub mod pb {
    include!(concat!(env!("OUT_DIR"), "/vitrine.store.v1.rs"));
}

/// The format that is written. A new field does not change it.
pub const FORMAT: u8 = 2;
/// Text starts at this byte, so such a record is damage rather than a later format.
const FIRST_PRINTABLE: u8 = 0x20;

/// A value that can be the whole of a stored record.
pub trait Durable: Sized {
    /// Whether a stored value that this release cannot read may be dropped and made again.
    const IS_REBUILDABLE: bool = false;

    fn encode(&self) -> Vec<u8>;

    /// Fails with `Damaged`, or with `NewerFormat` if only a later release can read the record.
    fn decode(record: &[u8]) -> Result<Self>;

    /// Writes the same bytes. A value that is too large to hold twice does so a piece at a time.
    fn write(&self, to: &mut dyn io::Write) -> io::Result<()> {
        to.write_all(&self.encode())
    }
}

/// Makes a type [`Durable`] as the message that it converts to. Add `since format 2` for one that format 1 lacked.
#[macro_export]
macro_rules! durable {
    ($type:ty => $message:ident) => {
        $crate::durable!(@with decode_message, $type => $message);
    };
    ($type:ty => $message:ident since format 2) => {
        $crate::durable!(@with decode_current, $type => $message);
    };
    (@with $decode:ident, $type:ty => $message:ident) => {
        impl $crate::Durable for $type {
            fn encode(&self) -> Vec<u8> {
                $crate::encode_message::<$crate::pb::$message>(&$crate::Convert::to_proto(self))
            }

            fn decode(record: &[u8]) -> $crate::Result<Self> {
                $crate::Convert::from_proto($crate::$decode::<$crate::pb::$message>(record)?)
            }
        }
    };
}

/// Decodes a message that format 1 did not have.
pub fn decode_current<M: Message + Default>(record: &[u8]) -> Result<M> {
    match body(record)? {
        Body::Current(body) => M::decode(body).map_err(damaged),
        Body::Format1(_) => Err(damaged("format 1 has no such record")),
    }
}

pub fn encode_message<M: Message>(message: &M) -> Vec<u8> {
    // Most profiles fit. Asking for the exact length would be another pass over the whole message.
    let mut record = Vec::with_capacity(1 << 10);
    record.push(FORMAT);
    message.encode(&mut record).expect("a Vec takes any size");
    record
}

pub fn decode_message<M: Message + Default + Format1>(record: &[u8]) -> Result<M> {
    match body(record)? {
        Body::Current(body) => M::decode(body).map_err(damaged),
        Body::Format1(mut body) => M::read(&mut body),
    }
}

/// Writes ranking's snapshot, a part at a time.
pub struct CountsWriter<'a>(&'a mut dyn io::Write);

impl<'a> CountsWriter<'a> {
    pub fn new(to: &'a mut dyn io::Write) -> io::Result<Self> {
        to.write_all(&[FORMAT]).map(|()| Self(to))
    }

    pub fn write(&mut self, part: pb::CountsPart) -> io::Result<()> {
        self.0.write_all(&part.encode_length_delimited_to_vec())
    }
}

/// Passes each part of ranking's snapshot to `take`.
pub fn read_counts(record: &[u8], take: &mut dyn FnMut(pb::CountsPart) -> Result<()>) -> Result<()> {
    match body(record)? {
        Body::Current(mut body) => {
            while !body.is_empty() {
                take(pb::CountsPart::decode_length_delimited(&mut body).map_err(damaged)?)?;
            }
            Ok(())
        }
        Body::Format1(mut body) => format1::read_counts(&mut body, take),
    }
}

enum Body<'a> {
    Current(&'a [u8]),
    Format1(&'a [u8]),
}

fn body(record: &[u8]) -> Result<Body<'_>> {
    match record.split_first() {
        Some((&FORMAT, body)) => Ok(Body::Current(body)),
        Some((1, body)) => Ok(Body::Format1(body)),
        Some((&format, _)) if format > FORMAT && format < FIRST_PRINTABLE => Err(Error::new(
            ErrorKind::NewerFormat,
            format!("data of format {format} needs a later release; this one reads up to format {FORMAT}"),
        )),
        _ => Err(damaged("no format version")),
    }
}

pub fn damaged(why: impl Display) -> Error {
    Error::new(ErrorKind::Damaged, format!("damaged data: {why}"))
}
