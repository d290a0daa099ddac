//! What training has learned from a shop's own history.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::snapshot::neighbours::NeighbourLists;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// With no trees, the default scores apply as they are.
    pub trees: Vec<Tree>,
    /// Collaborative filtering: for each product, the products that the same shoppers went on to.
    pub alike: NeighbourLists,
    /// When training last ran, and how many facts and products the shop had then.
    pub trained_at: Time,
    pub facts: u64,
    pub products: u32,
}

/// An oblivious tree: each level asks all candidates the same question, so a page's candidates go
/// through it side by side.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub splits: [Split; Tree::DEPTH],
    /// Each leaf is added to the log of a score, in [`Tree::STEP`]s. The splits' answers are the bits of its
    /// index, the first one highest. The leaves fit in one vector register, and are in halves since serde's
    /// arrays end at 32.
    pub leaves: [[i8; 32]; 2],
}

impl Tree {
    pub const DEPTH: usize = 6;
    pub const STEP: f32 = 0.75 / i8::MAX as f32;
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub feature: u8,
    pub above: i16,
}
