//! Reads format 1 into today's messages. Nothing else knows its layout.
//!
//! Format 1 is postcard: a struct is its fields in order, with no names, and an enum is its variant's
//! index and then its data. Each record is converted as it is read, so no store is ever rewritten.
//! The lists here give each message's fields in that order, and must never change.

mod backup;
mod catalog;
mod counts;
mod settings;
mod shoppers;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use self::counts::read_counts;
use crate::{Result, damaged};

type Input<'a, 'b> = &'a mut &'b [u8];

/// A message, or a field of one, that format 1 held.
pub trait Format1: Sized {
    /// Takes the value off the front of `input`.
    fn read(input: &mut &[u8]) -> Result<Self>;
}

fn take<'b, T: Deserialize<'b>>(input: Input<'_, 'b>) -> Result<T> {
    let (value, rest) = postcard::take_from_bytes(input).map_err(damaged)?;
    *input = rest;
    Ok(value)
}

macro_rules! as_postcard {
    ($($type:ty),*) => {$(
        impl Format1 for $type {
            fn read(input: Input) -> Result<Self> {
                take(input)
            }
        }
    )*};
}

as_postcard!(bool, u32, u64, i32, i64, f32, f64, String);

impl<T: Format1> Format1 for Option<T> {
    fn read(input: Input) -> Result<Self> {
        optional(T::read)(input)
    }
}

impl<T: Format1> Format1 for Vec<T> {
    fn read(input: Input) -> Result<Self> {
        list(T::read)(input)
    }
}

impl<K: Format1 + Ord, V: Format1> Format1 for BTreeMap<K, V> {
    fn read(input: Input) -> Result<Self> {
        map(K::read)(input)
    }
}

fn optional<T>(read: impl Fn(Input) -> Result<T>) -> impl Fn(Input) -> Result<Option<T>> {
    move |input| take::<bool>(input)?.then(|| read(input)).transpose()
}

fn list<T>(read: impl Fn(Input) -> Result<T>) -> impl Fn(Input) -> Result<Vec<T>> {
    move |input| (0..take::<usize>(input)?).map(|_| read(input)).collect()
}

fn map<K: Ord, V: Format1>(key: impl Fn(Input) -> Result<K>) -> impl Fn(Input) -> Result<BTreeMap<K, V>> {
    move |input| (0..take::<usize>(input)?).map(|_| Ok((key(input)?, V::read(input)?))).collect()
}

/// Reads a message that was not optional.
fn present<T: Format1>(input: Input) -> Result<Option<T>> {
    T::read(input).map(Some)
}

/// Reads 8 little-endian bytes. Other numbers are varints.
fn hash(input: Input) -> Result<u64> {
    take(input).map(u64::from_le_bytes)
}

fn byte(input: Input) -> Result<u32> {
    take::<u8>(input).map(u32::from)
}

fn bytes(input: Input) -> Result<Vec<u8>> {
    take::<&[u8]>(input).map(Vec::from)
}

fn bytes32(input: Input) -> Result<Vec<u8>> {
    take::<[u8; 32]>(input).map(Vec::from)
}

/// Reads an enum without data. Today's values are in the same order, after the unspecified one.
fn variant(input: Input) -> Result<i32> {
    take::<u16>(input).map(|index| i32::from(index) + 1)
}

/// Lists a message's fields. One that its type does not say how to read is followed by `= function`.
/// Fields that format 1 lacked keep their defaults.
macro_rules! fields {
    ($($message:ident { $($field:ident $(= $read:expr)?),* $(,)? })*) => {$(
        impl super::Format1 for crate::pb::$message {
            #[allow(clippy::needless_update, reason = "a message may gain fields")]
            fn read(input: super::Input) -> crate::Result<Self> {
                Ok(Self { $($field: super::reader!($($read)?)(input)?,)* ..Self::default() })
            }
        }
    )*};
}

/// Lists a oneof's members by their index. A member that needs its own reader is followed by `= function`.
macro_rules! members {
    ($($module:ident::$oneof:ident { $($index:literal: $member:ident $(= $read:expr)?),* $(,)? })*) => {$(
        impl super::Format1 for crate::pb::$module::$oneof {
            fn read(input: super::Input) -> crate::Result<Self> {
                match super::take::<u32>(input)? {
                    $($index => super::reader!($($read)?)(input).map(Self::$member),)*
                    _ => Err(crate::damaged(concat!("no such kind of ", stringify!($module)))),
                }
            }
        }
    )*};
}

macro_rules! reader {
    () => {
        super::Format1::read
    };
    ($read:expr) => {
        $read
    };
}

use {fields, members, reader};

impl Format1 for crate::pb::Empty {
    fn read(_: Input) -> Result<Self> {
        Ok(Self {})
    }
}
