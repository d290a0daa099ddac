//! Conversions between the types that the code uses and the messages that are stored.

mod basics;
mod catalog;
mod integrations;
mod macros;
mod orders;
mod settings;
mod shoppers;
mod traits;

use vitrine_domain::ErrorKind;

use crate::{Error, Result};

/// A type that a field of the generated type `P` can hold.
pub trait Convert<P>: Sized {
    fn to_proto(&self) -> P;

    fn from_proto(proto: P) -> Result<Self>;
}

pub fn from_protos<T: Convert<P>, P>(protos: Vec<P>) -> Result<Vec<T>> {
    // Collecting results would not allocate the exact room, and some of these lists are kept for long.
    let mut values = Vec::with_capacity(protos.len());
    for proto in protos {
        values.push(T::from_proto(proto)?);
    }
    Ok(values)
}

/// The error for an enum value or a member of a oneof that a later release has added.
pub fn unknown_kind(what: &str) -> Error {
    Error::new(ErrorKind::NewerFormat, format!("the data has a kind of {what} that needs a later release"))
}
