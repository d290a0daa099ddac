//! What became of a batch, in which one bad element does not fail the others.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub accepted: usize,
    pub refused: Vec<Refusal>,
    /// The product id of each accepted order line that the catalogue lacks.
    pub unknown_products: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// The element's place in the batch, from 0.
    pub index: usize,
    pub reason: String,
}

impl Outcome {
    pub fn note(&mut self, index: usize, result: vitrine_domain::Result<()>) {
        match result {
            Ok(()) => self.accepted += 1,
            Err(error) => self.refused.push(Refusal { index, reason: error.message }),
        }
    }
}
