//! What a shop sells, and how its products are grouped.

pub mod attribute;
pub mod collect;
pub mod colour;
pub mod department;
pub mod descriptors;
pub mod facet_key;
pub mod interest;
pub mod landing;
pub mod poll;
pub mod product;
pub mod sellable;
pub mod size;
pub mod style;
pub mod summary;
pub mod theme;
