//! The immutable values that pages are made from.

pub mod articles;
pub mod learned;
pub mod neighbours;
pub mod product_map;
pub mod shelf;
pub mod signals;
pub mod similarity;
