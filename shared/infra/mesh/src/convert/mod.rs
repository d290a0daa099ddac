//! Converts between the types that services use and the messages that cross the network.

#[macro_use]
mod macros;

mod catalog;
mod collector;
mod common;
mod export;
mod feeds;
mod ingest;
mod listings;
mod maintenance;
mod profile;
mod ranking;
mod shopify;
mod stock;

use tonic::Status;
use vitrine_domain::{Error, Result};
use vitrine_records::Convert;

use crate::pb::MeshMessage;
use crate::protocol::to_status;

/// A type that a field of the generated type `P` can hold.
///
/// It extends [`Convert`] to the cases that the orphan rule keeps this crate from implementing. `Case` only
/// keeps the implementations apart, and is always inferred.
pub trait Field<P, Case>: Sized {
    fn to_field(&self) -> P;

    fn from_field(field: P) -> Result<Self>;
}

pub enum Converted {}
pub enum Required {}
pub enum Enumerated {}
pub enum Array {}

impl<T: Convert<P>, P> Field<P, Converted> for T {
    fn to_field(&self) -> P {
        self.to_proto()
    }

    fn from_field(field: P) -> Result<Self> {
        Self::from_proto(field)
    }
}

/// Protobuf makes every message field optional. One that is left out is read as an empty message.
impl<T: Convert<P>, P: MeshMessage> Field<Option<P>, Required> for T {
    fn to_field(&self) -> Option<P> {
        Some(self.to_proto())
    }

    fn from_field(field: Option<P>) -> Result<Self> {
        Self::from_proto(field.unwrap_or_default())
    }
}

/// A later release may send a longer list, and an earlier one a shorter list.
impl<T: Copy + Default, const N: usize> Field<Vec<T>, Array> for [T; N] {
    fn to_field(&self) -> Vec<T> {
        self.to_vec()
    }

    fn from_field(field: Vec<T>) -> Result<Self> {
        Ok(std::array::from_fn(|index| field.get(index).copied().unwrap_or_default()))
    }
}

pub fn write<T: Field<P, Case>, P, Case>(value: &T) -> P {
    value.to_field()
}

pub fn read<T: Field<P, Case>, P, Case>(field: P) -> Result<T> {
    T::from_field(field)
}

/// Reads a field of a request. A value that cannot be read is the caller's mistake.
pub fn argument<T: Field<P, Case>, P, Case>(field: P) -> Result<T, Status> {
    read(field).map_err(|error| to_status(Error::invalid(error)))
}

fn unknown_kind(what: &str) -> Error {
    Error::invalid(format!("the {what} is missing, or of a kind that needs a later release"))
}
