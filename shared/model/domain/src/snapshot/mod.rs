//! The immutable values that pages are made from.

pub mod articles;
pub mod learned;
pub mod shelf;
pub mod signals;
