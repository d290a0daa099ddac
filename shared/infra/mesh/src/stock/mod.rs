//! Keeps a copy of every shop's stock in the roles that serve pages.

mod mirror;
pub mod updates;

pub use mirror::Mirror;
