//! Training the model's trees on what shoppers did next.

mod boost;
mod examples;

pub use self::examples::{Examples, TrainedModel};
