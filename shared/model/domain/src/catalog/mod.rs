//! What a shop sells, and how its products are grouped.

pub mod collect;
pub mod interest;
pub mod landing;
pub mod poll;
pub mod product;
pub mod sellable;
pub mod summary;
pub mod theme;
