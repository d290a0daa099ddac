//! The ranking model: a candidate's features, the trees that score them, and explanations of a score.

pub mod explain;
pub mod features;
pub mod forest;
mod rank;

pub use self::rank::Ranked;
